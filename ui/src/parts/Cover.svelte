<script lang="ts">
  import Film from '@lucide/svelte/icons/film';
  import type { Snippet } from 'svelte';

  import Picture from './Picture.svelte';

  let { url, children }: { url: string | null | undefined; children?: Snippet } = $props();
</script>

<div class="cover">
  <Picture {url}>
    {#if !url}<Film size={22} strokeWidth={1.5} />{/if}
  </Picture>
  {@render children?.()}
</div>

<style>
  .cover {
    position: relative;
    aspect-ratio: 16 / 9;
    border-radius: var(--radius);
    background: var(--hover);
    color: var(--strong-edge);
  }
</style>
