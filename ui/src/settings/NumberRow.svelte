<script lang="ts">
  import { untrack } from 'svelte';

  import { t } from '../text';
  import { Field, type NameOf } from './field.svelte';
  import Row from './Row.svelte';

  /** In the seconds or bytes that the engine counts in. */
  const UNITS = { seconds: 1, minutes: 60, hours: 3600, megabytes: 1 << 20, speed: 1 << 20 };

  interface Props {
    name: NameOf<number | null>;
    /** Without one, it is a count. */
    unit?: keyof typeof UNITS;
    min: number;
    max: number;
    /** What an empty field means. Otherwise it brings back the default. */
    empty?: string;
    warning?: string;
  }

  let { name, unit, min, max, empty, warning }: Props = $props();
  const field = new Field(untrack(() => name));
  const scale = $derived(unit ? UNITS[unit] : 1);
  const shown = $derived(field.value === null ? '' : String(+(field.value / scale).toFixed(3)));

  async function onchange({ currentTarget: input }: { currentTarget: HTMLInputElement }) {
    const typed = input.value.normalize('NFKC').trim();
    const number = Number(typed.replace('。', '.'));
    if (typed && !(number >= min && number <= max && (unit || Number.isInteger(number)))) {
      field.problem = t(unit ? 'settings.range' : 'settings.whole_range', { min, max });
      return;
    }
    await field.save(typed ? String(scale === 1 ? number : Math.round(number * scale)) : null);
    if (!field.problem) input.value = shown;
  }
</script>

<Row about={field} {warning}>
  <input
    class="field"
    inputmode="decimal"
    aria-label={field.label}
    aria-invalid={Boolean(field.problem)}
    placeholder={empty}
    disabled={field.isOverridden}
    value={shown}
    {onchange}
  />
  <span class="note">{unit && t(`unit.${unit}`)}</span>
</Row>

<style>
  input {
    width: 92px;
    text-align: right;
  }

  span {
    width: 38px;
  }
</style>
