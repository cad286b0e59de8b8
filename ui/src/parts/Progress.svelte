<script lang="ts">
  let { label, fraction, idle }: { label: string; fraction: number; idle?: boolean } = $props();
</script>

<div role="progressbar" aria-label={label} aria-valuenow={Math.floor(fraction * 100)}>
  <span class={{ idle }} style:width="{fraction * 100}%"></span>
</div>

<style>
  div {
    height: var(--thickness, 4px);
    overflow: hidden;
    border-radius: 3px;
    background: var(--line);
  }

  span {
    display: block;
    height: 100%;
    border-radius: inherit;
    background: var(--accent);
  }

  .idle {
    background: var(--strong-edge);
  }
</style>
