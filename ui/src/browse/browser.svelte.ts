import { withMissed } from '../engine/events';
import { ask } from '../engine/shell';
import { place } from '../frame/place.svelte';
import { attempt } from '../frame/toast.svelte';
import type { Event, Freshness, Links, Row } from '../generated/engine';
import { isEngineError } from '../text/wording';
import { Picker } from './picker.svelte';

type Page =
  | { kind: 'home' }
  | { kind: 'opening'; link: string }
  | { kind: 'failed'; error: unknown; link?: string }
  | { kind: 'author'; picker: Picker }
  | { kind: 'video'; row: Row }
  | { kind: 'links'; links: Links };

async function pageOf(link: string): Promise<Page> {
  const asked = ask('opened', { kind: 'open', link, freshness: 'cached' });
  const [opened, missed] = await withMissed(asked);
  if (opened.kind === 'video') return { kind: 'video', row: opened.row };
  const picker = new Picker(opened.listing);
  for (const event of missed) picker.apply(event);
  return { kind: 'author', picker };
}

/** What Browse shows. It is kept while other views are open. */
class Browser {
  page: Page = $state.raw({ kind: 'home' });
  lastLink: string | undefined = $state();
  /** The list that the present page was opened from. */
  #list: Page | undefined;

  /** Opens the link in some text, or lists the links if there are several. */
  take(text: string): Promise<void> {
    return this.#takeLinks(ask('links', { kind: 'find_links', text }), text);
  }

  takeFile(path: string): Promise<void> {
    return this.#takeLinks(ask('links', { kind: 'read_links', path }));
  }

  open(link: string): Promise<void> {
    if (this.page.kind === 'links') this.#list = this.page;
    this.lastLink = link;
    place.view = 'browse';
    return this.#load(link);
  }

  async reread(picker: Picker, freshness: Freshness): Promise<void> {
    const asked = ask('opened', { kind: 'open', link: picker.view.author.url, freshness });
    const [opened, missed] = await withMissed(attempt(asked));
    if (opened?.kind !== 'author') return;
    picker.take(opened.listing);
    for (const event of missed) picker.apply(event);
  }

  /** Takes the open author's rows from the store again, as after an import. It sends no request. */
  async reload(): Promise<void> {
    if (this.page.kind !== 'author') return;
    const { picker } = this.page;
    const asked = ask('listing', { kind: 'listing', author: picker.view.author.key });
    const [listing, missed] = await withMissed(asked.catch(() => undefined));
    if (listing) picker.take(listing);
    // With the cache cleared, the engine no longer knows the rows that would be picked.
    else this.back();
    for (const event of missed) picker.apply(event);
  }

  back(): void {
    this.page = this.#list ?? { kind: 'home' };
    this.#list = undefined;
  }

  apply(event: Event): void {
    const { page } = this;
    if (page.kind === 'author') {
      page.picker.apply(event);
      if (event.kind === 'reconnected') void this.reread(page.picker, 'cached');
    }
    if (page.kind === 'failed' && page.link && event.kind === 'status') {
      const wasResting = isEngineError(page.error) && page.error.code === 'resting';
      if (wasResting && event.status.holds.length === 0) void this.#load(page.link);
    }
    if (page.kind === 'video' && event.kind === 'marks') {
      if (!event.videos.includes(page.row.video.key)) return;
      this.page = { kind: 'video', row: { ...page.row, mark: event.mark } };
    }
  }

  async #takeLinks(found: Promise<Links>, text?: string): Promise<void> {
    this.#list = undefined;
    place.view = 'browse';
    // Failing here leaves the page as it is, so that a stray paste costs no selection.
    const links = await attempt(found);
    if (!links) return;
    const [first, second] = links.links;
    const isList = second || (text === undefined && links.bad_lines.length > 0);
    if (first && isList) this.page = { kind: 'links', links };
    else if (first) await this.open(first);
    else if (this.page.kind === 'author') await attempt(Promise.reject({ code: 'no_link' }));
    else this.page = { kind: 'failed', error: { code: 'no_link' } };
  }

  async #load(link: string): Promise<void> {
    const opening: Page = { kind: 'opening', link };
    this.page = opening;
    const page = await pageOf(link).catch((error: unknown): Page => ({
      kind: 'failed',
      error,
      link,
    }));
    // The person may have gone on to something else meanwhile.
    if (this.page === opening) this.page = page;
  }
}

export const browser = new Browser();
