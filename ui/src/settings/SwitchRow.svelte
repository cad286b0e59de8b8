<script lang="ts">
  import { untrack } from 'svelte';

  import { Field, type NameOf } from './field.svelte';
  import Row from './Row.svelte';

  let { name }: { name: NameOf<boolean> } = $props();
  const field = new Field(untrack(() => name));

  async function onchange({ currentTarget: input }: { currentTarget: HTMLInputElement }) {
    await field.save(String(input.checked));
    input.checked = field.value;
  }
</script>

<Row about={field}>
  <input
    type="checkbox"
    role="switch"
    class="switch"
    aria-label={field.label}
    disabled={field.isOverridden}
    checked={field.value}
    {onchange}
  />
</Row>
