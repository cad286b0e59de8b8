<script lang="ts">
  import { Virtualizer } from 'virtua/svelte';

  import type { Key, Stats } from '../generated/engine';
  import Choice from '../parts/Choice.svelte';
  import { dotted, say, t } from '../text';

  let { stats, author = $bindable() }: { stats: Stats; author: Key | null } = $props();
  let rank: 'videos' | 'bytes' = $state('videos');

  const ranked = $derived([...stats.authors].sort((one, other) => other[rank] - one[rank]));
  const most = $derived(ranked[0]?.[rank] || 1);
  const figures = $derived([
    [t('library.videos'), say().number(stats.videos)],
    [t('library.size'), say().bytes(stats.bytes)],
    [t('library.requests_made'), say().number(stats.requests_made)],
    [t('library.requests_saved'), say().number(stats.requests_saved)],
  ]);
</script>

<section aria-label={t('library.authors')}>
  <dl>
    {#each figures as [name, figure] (name)}
      <div>
        <dt class="note">{name}</dt>
        <dd>{figure}</dd>
      </div>
    {/each}
  </dl>
  <div class="rank">
    <Choice
      label={t('library.rank')}
      options={['videos', 'bytes'] as const}
      name={(rank) => t(rank === 'videos' ? 'library.by_videos' : 'library.by_size')}
      bind:value={rank}
    />
  </div>
  <div class="scroller">
    <Virtualizer data={ranked} getKey={(share) => share.key}>
      {#snippet children(share)}
        <button
          aria-pressed={author === share.key}
          onclick={() => (author = author === share.key ? null : share.key)}
        >
          <span class="clip">{share.name}</span>
          <span class="note clip">
            {dotted(t('common.videos', { count: share.videos }), say().bytes(share.bytes))}
          </span>
          <span class="share" style:width="{(100 * share[rank]) / most}%"></span>
        </button>
      {/snippet}
    </Virtualizer>
  </div>
</section>

<style>
  section {
    display: flex;
    flex: none;
    flex-direction: column;
    width: clamp(248px, 24vw, 290px);
    border-left: 1px solid var(--line);
  }

  dl {
    display: grid;
    grid-template-columns: 1fr 1fr;
    gap: 10px 12px;
    padding: 16px;
  }

  dl div {
    display: flex;
    flex-direction: column-reverse;
    justify-content: flex-end;
  }

  dd {
    font-size: 19px;
    font-weight: 600;
    line-height: 1.3;
  }

  .rank {
    --control: 30px;
    padding: 0 16px 8px;
    font-size: var(--small);
  }

  .scroller {
    padding: 0 8px;
  }

  button {
    display: grid;
    width: 100%;
    padding: 7px 8px 10px;
    border-radius: var(--radius);
    outline-offset: -2px;
  }

  button:hover {
    background: var(--well);
  }

  button[aria-pressed='true'] {
    background: var(--accent-soft);
  }

  .share {
    min-width: 3px;
    height: 3px;
    margin-top: 4px;
    border-radius: 2px;
    background: var(--accent);
  }
</style>
