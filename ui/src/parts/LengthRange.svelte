<script lang="ts">
  import { t } from '../text';

  /** In seconds, and shown in minutes. */
  let { min = $bindable(), max = $bindable() }: Record<'min' | 'max', number | null> = $props();

  const minutes = (seconds: number | null) => seconds && Math.round(seconds / 0.6) / 100;
  const seconds = (minutes: number | null) => minutes && Math.max(0, Math.round(minutes * 60));
</script>

<div class="stack" role="group" aria-label={t('filter.length')}>
  <span class="note">{t('filter.length')}</span>
  <div class="row">
    <input
      class="field grow"
      type="number"
      min="0"
      step="any"
      aria-label={t('filter.min')}
      placeholder={t('filter.min')}
      bind:value={() => minutes(min), (value) => (min = seconds(value))}
    />
    –
    <input
      class="field grow"
      type="number"
      min="0"
      step="any"
      aria-label={t('filter.max')}
      placeholder={t('filter.max')}
      bind:value={() => minutes(max), (value) => (max = seconds(value))}
    />
  </div>
</div>

<style>
  input {
    width: 0;
  }
</style>
