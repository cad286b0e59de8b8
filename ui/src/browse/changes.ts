// What the engine's events do to rows.

import type { Key, Mark, Row } from '../generated/engine';

/** Each video once, as it was last seen. */
export function merged(rows: readonly Row[], changed: readonly Row[]): Row[] {
  return [...new Map([...rows, ...changed].map((row) => [row.video.key, row])).values()];
}

/** Those of `changed` that are not among `rows` yet. */
export function unseen(rows: readonly Row[], changed: readonly Row[]): Row[] {
  const keys = new Set(rows.map((row) => row.video.key));
  return changed.filter((row) => !keys.has(row.video.key));
}

/** The rows that change when some videos get a mark. */
export function remarked(rows: readonly Row[], videos: readonly Key[], mark: Mark): Row[] {
  const keys = new Set(videos);
  return rows.filter((row) => keys.has(row.video.key)).map((row) => ({ ...row, mark }));
}

/** The rows that change when just these videos are new. */
export function renewed(rows: readonly Row[], videos: readonly Key[]): Row[] {
  const keys = new Set(videos);
  const stale = rows.filter((row) => row.new !== keys.has(row.video.key));
  return stale.map((row) => ({ ...row, new: !row.new }));
}
