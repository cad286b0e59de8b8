<!-- Turns picked videos, or a list of links, into a download. -->
<script lang="ts">
  import Download from '@lucide/svelte/icons/download';
  import Server from '@lucide/svelte/icons/server';
  import X from '@lucide/svelte/icons/x';

  import { live } from '../engine/live.svelte';
  import { ask } from '../engine/shell';
  import { shortcut } from '../frame/keys';
  import { showDownloads } from '../frame/place.svelte';
  import { attempt, toaster } from '../frame/toast.svelte';
  import type { Key, Order, Row, Sort } from '../generated/engine';
  import FolderButton from '../parts/FolderButton.svelte';
  import IconButton from '../parts/IconButton.svelte';
  import QualitySelect from '../parts/QualitySelect.svelte';
  import { dotted, say, t } from '../text';
  import { choices } from './choices.svelte';
  import { estimate } from './estimate';
  import { orderOf } from './order';

  interface Props {
    rows?: Row[];
    links?: string[];
    author?: Key | null;
    /** How many of `rows` the filters hide. */
    hidden?: number;
    /** Offered when numbering would put the last lesson first. */
    sortByTitle?: () => void;
    /** The author has videos that have not been read yet. */
    unread?: boolean;
    /** Offered while the author has videos that are not among `rows` only for being unread. */
    whole?: { link: string; sort: Sort };
    onclear?: () => void;
    onordered?: () => void;
  }

  let {
    rows = [],
    links = [],
    author = null,
    hidden,
    sortByTitle,
    unread,
    whole,
    onclear,
    onordered,
  }: Props = $props();
  let takesRest = $state(false);
  let number = $state(false);
  let again = $state(false);
  let busy = $state(false);
  let free: number | undefined = $state();

  const folder = $derived(choices.folder ?? live.settings.output);
  const quality = $derived(choices.quality ?? live.settings.quality);
  const count = $derived(rows.length + links.length);
  const hasAny = $derived(count > 0);
  const missing = $derived(rows.filter((row) => row.mark !== 'downloaded'));
  const had = $derived(rows.length - missing.length);
  const wanted = $derived((again ? rows : missing).map((row) => row.video));
  const guess = $derived(estimate(wanted, quality, live.settings, live.topSpeed));
  const isTooLarge = $derived(free !== undefined && guess.bytes > free - live.settings.reserve);

  const detail = $derived(
    dotted(
      wanted.length &&
        t('order.estimate', { size: say().bytes(guess.bytes), time: say().span(guess.seconds) }),
      free !== undefined &&
        t(isTooLarge ? 'order.too_large' : 'order.free', { size: say().bytes(free) }),
    ),
  );

  $effect(() => {
    if (!hasAny) return;
    ask('bytes', { kind: 'free_space', folder }).then(
      (bytes) => (free = bytes),
      () => (free = undefined),
    );
  });

  function subject(): Partial<Order> {
    if (!whole || !takesRest) return { videos: rows.map((row) => row.video.key), links, author };
    // Pages arrive newest first. Any other order makes the downloads wait for the last page.
    const needsSort = number || whole.sort !== 'newest';
    return { links: [whole.link], sort: needsSort ? whole.sort : null };
  }

  async function place(send: (order: Order) => Promise<void>) {
    if (busy || !hasAny) return;
    busy = true;
    const options = { number, again: again && had > 0, folder, quality };
    const sent = send(orderOf({ ...subject(), ...options })).then(() => {
      again = false;
      onordered?.();
    });
    await attempt(sent);
    busy = false;
  }

  async function download(order: Order) {
    const { id } = await ask('batch', { kind: 'download', order });
    toaster.tell({ text: t('order.added'), show: () => showDownloads(id) });
  }

  async function handOff(order: Order) {
    toaster.tally('order.handed_off', await ask('tally', { kind: 'hand_off', order }));
  }

  function onkeydown(event: KeyboardEvent) {
    if (shortcut(event) === 'enter') void place(download);
  }
</script>

<svelte:window {onkeydown} />

<section aria-label={t('order.label')}>
  {#if number && sortByTitle}
    <p class="row note hint">
      {t('order.number_hint')}
      <button class="text-button" onclick={sortByTitle}>{t('order.number_fix')}</button>
    </p>
  {/if}
  {#if unread && hasAny}
    <p class="row note hint">
      {t(number && !(whole && takesRest) ? 'order.unread_numbers' : 'order.unread')}
      {#if whole}
        <label class="row">
          <input type="checkbox" class="tick" bind:checked={takesRest} />{t('order.rest')}
        </label>
      {/if}
    </p>
  {/if}
  {#if had}
    <p class="row note hint">
      {t(again ? 'order.had_again' : 'order.had', { count: had })}
      <label class="row">
        <input type="checkbox" class="tick" bind:checked={again} />{t('order.again')}
      </label>
    </p>
  {/if}

  <div class="row bar">
    <div class="grow summary">
      <p class="row count" aria-live="polite">
        {#if hasAny}
          <strong class="clip">{t('order.selected', { count })}</strong>
          {#if hidden}<span class="note clip">{t('order.hidden', { count: hidden })}</span>{/if}
          {#if onclear}<IconButton icon={X} label={t('picker.clear')} onclick={onclear} />{/if}
        {:else}
          <span class="clip">{t('order.none')}</span>
        {/if}
      </p>
      <p
        class={['note clip', { danger: hasAny && isTooLarge }]}
        title={hasAny ? detail : undefined}
      >
        {hasAny ? detail : t('order.range_hint')}
      </p>
    </div>
    {#if author || links.length}
      <label class="row number">
        <input type="checkbox" class="tick" bind:checked={number} />{t('order.number')}
      </label>
    {/if}
    <QualitySelect bind:value={() => quality, (chosen) => (choices.quality = chosen)} />
    <FolderButton {folder} onchange={(chosen) => (choices.folder = chosen)} />
    {#if live.settings.redis}
      <button
        class="button"
        title={t('order.hand_off_note')}
        disabled={busy || !hasAny}
        onclick={() => place(handOff)}
      >
        <Server size={16} />{t('order.hand_off')}
      </button>
    {/if}
    <button class="button primary" disabled={busy || !hasAny} onclick={() => place(download)}>
      <Download size={16} />{t('order.download')}
    </button>
  </div>
</section>

<style>
  section {
    --widest: 170px;
    flex: none;
    border-top: 1px solid var(--line);
  }

  .hint {
    gap: 14px;
    padding: 6px var(--gutter);
    background: var(--well);
  }

  .bar {
    padding: calc(var(--gutter) / 2) var(--gutter);
  }

  .count {
    --control: 24px;
    gap: 6px;
    height: 24px;
  }

  .number {
    gap: 6px;
    margin-right: 6px;
  }

  /* The summary takes a line of its own. */
  @media (max-width: 1040px) {
    .bar {
      flex-wrap: wrap;
      justify-content: end;
      row-gap: 4px;
      padding-block: 5px 9px;
    }

    .summary {
      display: flex;
      flex-basis: 100%;
      align-items: center;
      justify-content: space-between;
      gap: 12px;
    }

    .number {
      margin-right: auto;
    }
  }
</style>
