import type { Key } from '../generated/engine';

/**
 * The videos that are picked. It holds keys, so it outlives filtering, sorting and arriving pages.
 * `shown` is always every key that matches, in order, drawn or not.
 */
export class Selection {
  constructor(
    readonly keys: ReadonlySet<Key> = new Set(),
    /** Where a range starts: the last one toggled alone. */
    private readonly anchor?: Key,
  ) {}

  has(key: Key): boolean {
    return this.keys.has(key);
  }

  toggle(key: Key): Selection {
    return this.#with([key], !this.has(key), key);
  }

  /** Makes all from the anchor to `key` as the anchor is. */
  extendTo(key: Key, shown: readonly Key[]): Selection {
    const from = this.anchor === undefined ? -1 : shown.indexOf(this.anchor);
    if (this.anchor === undefined || from < 0) return this.toggle(key);
    const to = shown.indexOf(key);
    const range = shown.slice(Math.min(from, to), Math.max(from, to) + 1);
    return this.#with(range, this.has(this.anchor));
  }

  add(keys: readonly Key[]): Selection {
    return this.#with(keys, true);
  }

  remove(keys: readonly Key[]): Selection {
    return this.#with(keys, false);
  }

  invert(shown: readonly Key[]): Selection {
    return this.remove(shown).add(shown.filter((key) => !this.has(key)));
  }

  #with(changed: readonly Key[], picked: boolean, anchor = this.anchor): Selection {
    const keys = new Set(this.keys);
    for (const key of changed) {
      if (picked) keys.add(key);
      else keys.delete(key);
    }
    return new Selection(keys, anchor);
  }
}
