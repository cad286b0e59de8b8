<!-- One of a few, side by side. -->
<script lang="ts" generics="T extends string">
  interface Props {
    label: string;
    value: T;
    options: readonly T[];
    name: (option: T) => string;
    disabled?: boolean;
    onchange?: (value: T) => void;
  }

  let { label, value = $bindable(), options, name, disabled, onchange }: Props = $props();
  const group = $props.id();
</script>

<div role="radiogroup" aria-label={label}>
  {#each options as option (option)}
    <label>
      <input
        type="radio"
        name={group}
        value={option}
        {disabled}
        bind:group={value}
        onchange={() => onchange?.(option)}
      />
      {name(option)}
    </label>
  {/each}
</div>

<style>
  div {
    display: flex;
    flex: none;
    height: var(--control);
    padding: 3px;
    border-radius: var(--radius);
    background: var(--hover);
  }

  label {
    position: relative;
    display: grid;
    flex: 1 0 auto;
    place-items: center;
    padding: 0 12px;
    border-radius: 6px;
    color: var(--muted);
    white-space: nowrap;
  }

  label:has(:checked) {
    background: var(--thumb);
    box-shadow: 0 1px 2px rgb(0 0 0 / 0.12);
    color: var(--text);
  }

  input {
    position: absolute;
    inset: 0;
    width: 100%;
    height: 100%;
    border-radius: inherit;
    outline-offset: 0;
    appearance: none;
    background: none;
    cursor: pointer;
  }
</style>
