<!-- A cover or an avatar, fetched by the engine. What it wraps shows until then, or instead. -->
<script lang="ts" module>
  import { SvelteSet } from 'svelte/reactivity';

  /** A request cannot be taken back, so none is made for a row that only scrolls past. */
  const LINGER_MS = 120;
  const fetched = new SvelteSet<string>();
</script>

<script lang="ts">
  import type { Snippet } from 'svelte';

  import { pictureAddress } from '../engine/shell';

  let { url, children }: { url: string | null | undefined; children?: Snippet } = $props();
  let lingered = $state<string>();
  let failed = $state<string>();

  $effect(() => {
    const wanted = url ?? undefined;
    const timer = setTimeout(() => (lingered = wanted), LINGER_MS);
    return () => clearTimeout(timer);
  });
</script>

<span aria-hidden="true">
  {#if !url || !fetched.has(url) || failed === url}{@render children?.()}{/if}
  {#if url && failed !== url && (lingered === url || fetched.has(url))}
    <!-- Made anew, or the last video's cover would stay until this one has loaded. -->
    {#key url}
      <img
        src={pictureAddress(url)}
        alt=""
        draggable="false"
        onload={() => url && fetched.add(url)}
        onerror={() => (failed = url ?? undefined)}
      />
    {/key}
  {/if}
</span>

<style>
  span,
  img {
    position: absolute;
    inset: 0;
    border-radius: inherit;
  }

  span {
    display: grid;
    place-items: center;
  }

  img {
    width: 100%;
    height: 100%;
    object-fit: cover;
  }
</style>
