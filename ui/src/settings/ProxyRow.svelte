<script lang="ts">
  import Choice from '../parts/Choice.svelte';
  import { t } from '../text';
  import { Field } from './field.svelte';
  import Row from './Row.svelte';
  import TextInput from './TextInput.svelte';

  const MODES = ['system', 'none', 'own'] as const;
  const NAMES = {
    system: 'settings.system',
    none: 'settings.no_proxy',
    own: 'settings.own_proxy',
  } as const;

  const field = new Field('proxy');
  const saved = $derived(MODES.find((mode) => mode === field.value) ?? 'own');
  let mode = $derived(saved);
</script>

<Row about={field}>
  <Choice
    label={field.label}
    options={MODES}
    name={(mode) => t(NAMES[mode])}
    disabled={field.isOverridden}
    bind:value={mode}
    onchange={(mode) => mode !== 'own' && field.save(mode)}
  />
  {#snippet below()}
    {#if mode === 'own'}
      <TextInput
        {field}
        aria-label={t('settings.proxy_address')}
        placeholder="http://127.0.0.1:7890"
        value={saved === 'own' ? field.value : ''}
      />
    {/if}
  {/snippet}
</Row>
