<script lang="ts" generics="T extends string">
  import ChevronDown from '@lucide/svelte/icons/chevron-down';

  interface Props {
    label: string;
    value: T;
    options: readonly T[];
    name: (option: T) => string;
    disabled?: boolean;
    onchange?: (value: T) => void;
  }

  let { label, value = $bindable(), options, name, disabled, onchange }: Props = $props();
</script>

<span>
  <select class="field" aria-label={label} {disabled} bind:value onchange={() => onchange?.(value)}>
    {#each options as option (option)}
      <option value={option}>{name(option)}</option>
    {/each}
  </select>
  <ChevronDown size={15} />
</span>

<style>
  span {
    position: relative;
    display: inline-flex;
    flex: none;
    align-items: center;
  }

  select {
    width: 100%;
    padding-right: 28px;
    cursor: pointer;
  }

  span :global(svg) {
    position: absolute;
    right: 9px;
    color: var(--muted);
    pointer-events: none;
  }
</style>
