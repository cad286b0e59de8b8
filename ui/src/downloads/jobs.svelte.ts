import { SvelteMap } from 'svelte/reactivity';

import { withMissed } from '../engine/events';
import { ask } from '../engine/shell';
import { attempt } from '../frame/toast.svelte';
import type { Action, Event, JobView, Target } from '../generated/engine';

const ALL = 2 ** 31 - 1;

/** In a longer batch, what has ended goes last, or it would push what is running out of sight. */
const MOST_KEPT_IN_PLACE = 20;

const hasEnded = (job?: JobView) =>
  ['saved', 'skipped', 'failed', 'cancelled'].includes(job?.state.kind ?? '');

export const control = (target: Target, action: Action) =>
  attempt(ask('batches', { kind: 'control', target, action }));

/** The jobs of a batch that is open. Progress changes one entry, and leaves the order alone. */
export class Jobs {
  onlyFailed = $state(false);
  readonly #byId = new SvelteMap<number, JobView>();
  #ids: number[] = $state.raw([]);
  #failed: number[] = $state.raw([]);
  readonly shown = $derived(this.onlyFailed && this.#failed.length ? this.#failed : this.#ids);

  constructor(readonly batch: number) {}

  get(id: number): JobView | undefined {
    return this.#byId.get(id);
  }

  async load(): Promise<void> {
    const asked = ask('jobs', { kind: 'jobs', batch: this.batch, offset: 0, limit: ALL });
    const [jobs, missed] = await withMissed(attempt(asked));
    this.#take(jobs ?? []);
    for (const event of missed) this.apply(event);
  }

  apply(event: Event): void {
    if (event.kind === 'queue') this.#take(event.jobs.filter((job) => job.batch === this.batch));
    if (event.kind === 'reconnected') void this.load();
  }

  #take(jobs: JobView[]): void {
    const isFailed = (job?: JobView) => job?.state.kind === 'failed';
    const changesLists = jobs.some((job) => {
      const known = this.#byId.get(job.id);
      return !known || isFailed(known) !== isFailed(job) || hasEnded(known) !== hasEnded(job);
    });
    for (const job of jobs) this.#byId.set(job.id, job);
    if (!changesLists) return;
    const all = [...this.#byId.values()].sort((one, other) => one.id - other.id);
    const isLong = all.length > MOST_KEPT_IN_PLACE;
    const shown = isLong ? [...all.filter((job) => !hasEnded(job)), ...all.filter(hasEnded)] : all;
    this.#ids = shown.map((job) => job.id);
    this.#failed = all.filter(isFailed).map((job) => job.id);
  }
}
