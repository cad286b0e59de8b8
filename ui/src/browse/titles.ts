import type { Key } from '../generated/engine';

/**
 * Fills in the titles that a listing left out. Each costs a site request, so they are asked for one
 * at a time, once each, and only while their rows are still in view.
 */
export class Titles {
  readonly #inView = new Set<Key>();
  readonly #asked = new Set<Key>();
  #busy = false;

  constructor(private readonly describe: (video: Key) => Promise<void>) {}

  /** Gives the function to call when the row leaves the view. */
  want(video: Key): () => void {
    if (!this.#asked.has(video)) this.#inView.add(video);
    void this.#work();
    return () => this.#inView.delete(video);
  }

  async #work(): Promise<void> {
    if (this.#busy) return;
    this.#busy = true;
    // A set's iterator sees what is added and removed along the way.
    for (const video of this.#inView) {
      this.#inView.delete(video);
      this.#asked.add(video);
      // The row keeps showing its id, and can still be downloaded.
      await this.describe(video).catch(() => undefined);
    }
    this.#busy = false;
  }
}
