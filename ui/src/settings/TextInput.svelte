<script lang="ts">
  import type { HTMLInputAttributes } from 'svelte/elements';

  import type { Field, NameOf } from './field.svelte';

  let { field, ...rest }: { field: Field<NameOf<string | null>> } & HTMLInputAttributes = $props();

  async function onchange({ currentTarget: input }: { currentTarget: HTMLInputElement }) {
    await field.save(input.value.trim() || null);
    if (!field.problem) input.value = field.value ?? '';
  }
</script>

<input
  class="field"
  spellcheck="false"
  autocomplete="off"
  size="34"
  aria-label={field.label}
  aria-invalid={Boolean(field.problem)}
  disabled={field.isOverridden}
  value={field.value}
  {onchange}
  {...rest}
/>
