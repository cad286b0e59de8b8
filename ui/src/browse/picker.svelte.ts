import { ask } from '../engine/shell';
import type { Event, Listing, ListingView, Row, Sort } from '../generated/engine';
import { Selection } from '../parts/selection';
import { merged, remarked, renewed, unseen } from './changes';
import { ANYTHING, matching, sorted, type Criteria } from './rows';
import { Titles } from './titles';

const among = (rows: Row[], { keys }: Selection) =>
  keys.size ? rows.filter((row) => keys.has(row.video.key)) : [];

/** One author's videos, and what the person has narrowed them to and picked. */
export class Picker {
  view: ListingView;
  criteria: Criteria = $state({ ...ANYTHING });
  sort: Sort = $state('newest');
  selection = $state.raw(new Selection());
  /** The first video in view, so that coming back finds the same place. */
  topIndex = 0;
  readonly titles: Titles;

  /** What "Select all" stood for each time, so that it also takes what is read later. */
  #standing: Criteria[] = [];
  #rows: Row[] = $state.raw([]);
  readonly #sorted = $derived(sorted(this.#rows, this.sort));
  readonly shown = $derived(matching(this.#sorted, this.criteria));
  readonly shownKeys = $derived(this.shown.map((row) => row.video.key));
  /** In the order shown, with those that the filters now hide. */
  readonly picked = $derived(among(this.#sorted, this.selection));
  readonly pickedAndShown = $derived(among(this.shown, this.selection).length);

  constructor({ view, rows }: Listing) {
    this.view = $state.raw(view);
    this.#rows = rows;
    const author = view.author.key;
    this.titles = new Titles(async (video) => {
      this.#merge([await ask('row', { kind: 'describe', author, video })]);
    });
  }

  get isEmpty(): boolean {
    return this.#rows.length === 0;
  }

  get isReading(): boolean {
    return ['reading', 'waiting'].includes(this.view.state.kind);
  }

  get isWhole(): boolean {
    return this.view.state.kind === 'complete';
  }

  /** The person has picked all that is there, and there is more to come. */
  get wantsMore(): boolean {
    return !this.isWhole && !this.isEmpty && this.picked.length === this.#rows.length;
  }

  selectAll(): void {
    this.selection = this.selection.add(this.shownKeys);
    if (!this.isWhole) this.#standing.push({ ...this.criteria });
  }

  selectNone(): void {
    this.#startOver(this.selection.remove(this.shownKeys));
  }

  invert(): void {
    this.#startOver(this.selection.invert(this.shownKeys));
  }

  clear(): void {
    this.#startOver(new Selection());
  }

  take({ view, rows }: Listing): void {
    if (this.#standing.length) this.#selectArrivals(rows);
    this.view = view;
    this.#merge(rows);
    if (this.isWhole) this.#standing = [];
  }

  apply(event: Event): void {
    if (event.kind === 'listing' && event.listing.view.author.key === this.view.author.key) {
      this.take(event.listing);
    }
    if (event.kind === 'marks') this.#merge(remarked(this.#rows, event.videos, event.mark));
    if (event.kind === 'follows') {
      const follow = event.follows.find(({ author }) => author.key === this.view.author.key);
      this.#merge(renewed(this.#rows, follow?.new ?? []));
    }
  }

  #startOver(selection: Selection): void {
    this.selection = selection;
    this.#standing = [];
  }

  #selectArrivals(rows: Row[]): void {
    const arrived = unseen(this.#rows, rows);
    const wanted = this.#standing.flatMap((criteria) => matching(arrived, criteria));
    this.selection = this.selection.add(wanted.map((row) => row.video.key));
  }

  #merge(changed: Row[]): void {
    if (changed.length) this.#rows = merged(this.#rows, changed);
  }
}
