<script lang="ts">
  import Copy from '@lucide/svelte/icons/copy';
  import Ellipsis from '@lucide/svelte/icons/ellipsis';
  import FileDown from '@lucide/svelte/icons/file-down';
  import FileUp from '@lucide/svelte/icons/file-up';
  import FolderInput from '@lucide/svelte/icons/folder-input';
  import FolderSearch from '@lucide/svelte/icons/folder-search';
  import LibraryBig from '@lucide/svelte/icons/library-big';
  import ListVideo from '@lucide/svelte/icons/list-video';
  import Loader from '@lucide/svelte/icons/loader';
  import SearchX from '@lucide/svelte/icons/search-x';
  import Sheet from '@lucide/svelte/icons/sheet';
  import { onMount } from 'svelte';
  import { Virtualizer, type VirtualizerHandle } from 'virtua/svelte';

  import { browser } from '../browse/browser.svelte';
  import { listen } from '../engine/events';
  import { isTyping, shortcut } from '../frame/keys';
  import type { Key } from '../generated/engine';
  import Empty from '../parts/Empty.svelte';
  import Popover from '../parts/Popover.svelte';
  import Search from '../parts/Search.svelte';
  import { Selection } from '../parts/selection';
  import { say, t } from '../text';
  import { copier } from './copier.svelte';
  import Entry from './Entry.svelte';
  import { adopt, copyTo, exportAs, importAs, locate, savePlaylist, saveSheet } from './errands';
  import { Shelf } from './shelf.svelte';
  import Totals from './Totals.svelte';

  const REFRESH_AFTER_MS = 1000;

  const shelf = new Shelf();
  let list: VirtualizerHandle | undefined = $state();
  let busy = $state(false);

  const count = $derived(shelf.selection.keys.size);
  const hasAll = $derived(
    count >= shelf.total && count > 0 && shelf.keys.every((key) => shelf.selection.has(key)),
  );

  async function run(errand: () => Promise<void>) {
    busy = true;
    await errand();
    busy = false;
    await Promise.all([shelf.refresh(), browser.reload()]);
  }

  function pick(key: Key, asRange: boolean) {
    const { selection, keys } = shelf;
    shelf.selection = asRange ? selection.extendTo(key, keys) : selection.toggle(key);
  }

  function onkeydown(event: KeyboardEvent) {
    if (isTyping(event) || shortcut(event) !== 'a') return;
    event.preventDefault();
    void shelf.selectAll();
  }

  // It reads the search and the author, so it runs again when they change.
  $effect(() => void shelf.startOver().then(() => list?.scrollTo(0)));

  onMount(() => {
    void shelf.refresh();
    let timer: ReturnType<typeof setTimeout> | undefined;
    const stop = listen((event) => {
      if (event.kind !== 'marks' || event.mark !== 'downloaded') return;
      timer ??= setTimeout(() => shelf.refresh().then(() => (timer = undefined)), REFRESH_AFTER_MS);
    });
    return () => {
      stop();
      clearTimeout(timer);
    };
  });
</script>

<svelte:window {onkeydown} />

<div class="view-head">
  <h1 class="grow">{t('nav.library')}</h1>
  {#if busy}<Loader size={18} class="spin" role="img" aria-label={t('common.loading')} />{/if}
  {#if shelf.stats?.videos}<Search label={t('library.search')} bind:value={shelf.search} />{/if}
  <Popover icon={Ellipsis} label={t('action.more')}>
    <button class="menu-item" onclick={() => run(adopt)}>
      <FolderInput size={16} />{t('library.adopt')}
    </button>
    <button class="menu-item" onclick={() => run(locate)}>
      <FolderSearch size={16} />{t('library.locate')}
    </button>
    {#each ['backup', 'archive'] as const as format (format)}
      <hr />
      <button class="menu-item" onclick={() => run(() => exportAs(format))}>
        <FileUp size={16} />{t(`library.export_${format}`)}
      </button>
      <button class="menu-item" onclick={() => run(() => importAs(format))}>
        <FileDown size={16} />{t(`library.import_${format}`)}
      </button>
    {/each}
  </Popover>
</div>

{#if shelf.failure}
  <Empty icon="failed" title={t('library.failed')} detail={say().error(shelf.failure)}>
    <button class="button" onclick={() => shelf.refresh()}>{t('action.retry')}</button>
  </Empty>
{:else if !shelf.stats}
  <Empty icon="loading" title={t('common.loading')} />
{:else if !shelf.stats.videos}
  <Empty icon={LibraryBig} title={t('library.empty')} detail={t('library.empty_detail')}>
    <button class="button" onclick={() => run(adopt)}>
      <FolderInput size={16} />{t('library.adopt')}
    </button>
  </Empty>
{:else}
  <div class="columns">
    {#if shelf.entries.length}
      <div class="scroller">
        <Virtualizer
          bind:this={list}
          data={shelf.entries}
          getKey={(entry) => entry.saved.key}
          onscroll={(offset) => shelf.reach(list?.findItemIndex(offset) ?? 0)}
        >
          {#snippet children(entry)}
            <Entry
              {entry}
              picked={shelf.selection.has(entry.saved.key)}
              onpick={(asRange) => pick(entry.saved.key, asRange)}
              onlocate={() => run(locate)}
            />
          {/snippet}
        </Virtualizer>
      </div>
    {:else}
      <Empty icon={SearchX} title={t('picker.no_match')} detail={t('picker.no_match_detail')} />
    {/if}
    <Totals stats={shelf.stats} bind:author={shelf.author} />
  </div>

  <div class="row bar">
    <label class="row">
      <input
        type="checkbox"
        class="tick"
        checked={hasAll}
        indeterminate={count > 0 && !hasAll}
        onchange={() => (hasAll ? (shelf.selection = new Selection()) : shelf.selectAll())}
      />
      {t('picker.select_all')}
      <span class="note">{say().number(shelf.total)}</span>
    </label>
    <strong class="grow clip count" aria-live="polite">
      {count ? t('order.selected', { count }) : ''}
    </strong>
    <button
      class="button"
      disabled={busy || !count}
      onclick={() => run(() => saveSheet(shelf.picked))}
    >
      <Sheet size={16} />{t('library.sheet')}
    </button>
    <button
      class="button"
      disabled={busy || !count}
      onclick={() => run(() => savePlaylist(shelf.picked))}
    >
      <ListVideo size={16} />{t('library.playlist')}
    </button>
    <button
      class="button primary"
      disabled={busy || !count || Boolean(copier.progress)}
      onclick={() => run(() => copyTo(shelf.picked))}
    >
      <Copy size={16} />{t('library.copy')}
    </button>
  </div>
{/if}

<style>
  hr {
    margin: 5px 8px;
    border: 0;
    border-top: 1px solid var(--line);
  }

  .columns {
    display: flex;
    flex: 1;
    min-height: 0;
    border-block: 1px solid var(--line);
  }

  .scroller {
    padding: 6px 0 6px calc(var(--gutter) - 8px);
    overflow-y: scroll;
  }

  .bar {
    padding: 12px var(--gutter);
  }

  .count {
    margin-left: 12px;
  }
</style>
