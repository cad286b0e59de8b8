<script lang="ts">
  import ListFilter from '@lucide/svelte/icons/list-filter';

  import Choice from '../parts/Choice.svelte';
  import LengthRange from '../parts/LengthRange.svelte';
  import Popover from '../parts/Popover.svelte';
  import Select from '../parts/Select.svelte';
  import { dayOf, dotted, t } from '../text';
  import { ANYTHING, filterCount, KINDS, type Criteria } from './rows';

  const PERIODS = ['any_time', 'week', 'month', 'year', 'between'] as const;
  type Period = (typeof PERIODS)[number];
  const DAYS = { any_time: 0, week: 7, month: 31, year: 365, between: 365 };

  let { criteria = $bindable() }: { criteria: Criteria } = $props();
  let chosen: Period = $state('between');

  const count = $derived(filterCount(criteria));
  const period = $derived(criteria.since || criteria.until ? chosen : 'any_time');

  function choose(period: Period) {
    chosen = period;
    const days = DAYS[period];
    criteria.since = days ? dayOf(new Date(Date.now() - days * 86_400_000)) : null;
    criteria.until = period === 'between' ? dayOf(new Date()) : null;
  }
</script>

<Popover
  icon={ListFilter}
  label={t('filter.label')}
  text={dotted(t('filter.label'), count && String(count))}
  on={count > 0}
>
  <div class="filters">
    <Choice
      label={t('filter.kind')}
      options={KINDS}
      name={(kind) => t(`filter.${kind}`)}
      bind:value={criteria.kind}
    />
    <div class="stack">
      <span class="note">{t('filter.published')}</span>
      <Select
        label={t('filter.published')}
        options={PERIODS}
        name={(period) => t(`filter.${period}`)}
        bind:value={() => period, choose}
      />
      {#if period === 'between'}
        <div class="row">
          {#each ['since', 'until'] as const as end (end)}
            {#if end === 'until'}–{/if}
            <input
              class="field grow"
              type="date"
              aria-label={t(`filter.${end}`)}
              bind:value={() => criteria[end], (day) => (criteria[end] = day || null)}
            />
          {/each}
        </div>
      {/if}
    </div>
    <LengthRange bind:min={criteria.min_duration} bind:max={criteria.max_duration} />
    <label class="row">
      <input type="checkbox" class="tick" bind:checked={criteria.onlyMissing} />
      {t('filter.missing')}
    </label>
    <button
      class="button"
      disabled={!count}
      onclick={() => (criteria = { ...ANYTHING, search: criteria.search })}
    >
      {t('filter.reset')}
    </button>
  </div>
</Popover>

<style>
  .filters {
    display: grid;
    gap: 12px;
    width: 310px;
    padding: 8px;
  }
</style>
