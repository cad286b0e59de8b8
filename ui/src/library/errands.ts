// What the library does with a folder or file that the person chooses.

import { ask, choosePath } from '../engine/shell';
import { attempt, toaster } from '../frame/toast.svelte';
import type { ExchangeFormat, Key, Request } from '../generated/engine';
import { t } from '../text';
import type { TextKey } from '../text/catalogue';

const FOLDER = { kind: 'folder' } as const;
const EXPORT_NAMES = { backup: 'reelkeep-backup.jsonl', archive: 'archive.txt' };

async function run(
  [title, outcome]: [TextKey, TextKey],
  wanted: Parameters<typeof choosePath>[1],
  request: (path: string) => Request,
): Promise<void> {
  const path = await choosePath(t(title).replace('…', ''), wanted);
  const tally = path && (await attempt(ask('tally', request(path))));
  if (tally) toaster.tally(outcome, tally);
}

export const copyTo = (videos: Key[]) =>
  run(['library.copy', 'library.copied'], FOLDER, (folder) => ({
    kind: 'copy_to',
    videos,
    folder,
  }));

export const savePlaylist = (videos: Key[]) =>
  run(
    ['library.playlist', 'library.playlist_saved'],
    { kind: 'new_file', name: 'playlist.m3u8' },
    (path) => ({ kind: 'write_playlist', videos, path }),
  );

export const locate = () =>
  run(['library.locate', 'library.located'], FOLDER, (folder) => ({ kind: 'relink', folder }));

export const adopt = () =>
  run(['library.adopt', 'library.adopted'], FOLDER, (folder) => ({ kind: 'adopt', folder }));

export const exportAs = (format: ExchangeFormat) =>
  run(
    [`library.export_${format}`, 'library.exported'],
    { kind: 'new_file', name: EXPORT_NAMES[format] },
    (path) => ({ kind: 'export', path, format }),
  );

export const importAs = (format: ExchangeFormat) =>
  run([`library.import_${format}`, 'library.imported'], { kind: 'file' }, (path) => ({
    kind: 'import',
    path,
    format,
  }));
