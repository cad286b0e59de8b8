<script lang="ts">
  import type { Author } from '../generated/engine';
  import Picture from './Picture.svelte';

  let { author, size = 44 }: { author: Author; size?: number } = $props();
</script>

<span style:--size="{size}px">
  <Picture url={author.avatar}>{[...author.name][0]}</Picture>
</span>

<style>
  span {
    position: relative;
    flex: none;
    width: var(--size);
    height: var(--size);
    border-radius: 50%;
    background: var(--accent-soft);
    color: var(--accent);
    font-size: calc(var(--size) * 0.42);
    font-weight: 600;
  }
</style>
