<script lang="ts">
  import type { Quality } from '../generated/engine';
  import { say, t } from '../text';
  import Select from './Select.svelte';

  interface Props {
    value: Quality;
    disabled?: boolean;
    onchange?: (value: Quality) => void;
  }

  const USUAL = ['best', '1080', '720', '480', '360', 'smallest'];

  let { value = $bindable(), ...rest }: Props = $props();
</script>

<Select
  label={t('quality.label')}
  options={USUAL.includes(value) ? USUAL : [...USUAL, value]}
  name={(quality) => say().quality(quality)}
  bind:value
  {...rest}
/>
