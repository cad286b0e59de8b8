import { listen } from '../engine/events';
import { copyVideos } from '../engine/shell';
import { attempt, toaster } from '../frame/toast.svelte';
import type { CopyProgress, Key } from '../generated/engine';
import { t } from '../text';

/** The one copy to a stick or folder. It goes on whichever view is open. */
class Copier {
  progress = $state.raw<CopyProgress>();

  async copy(videos: Key[], folder: string): Promise<void> {
    this.progress = { folder, done: 0, total: videos.length };
    const stopListening = listen((event) => {
      if (event.kind === 'copying' && event.progress.folder === folder) {
        this.progress = event.progress;
      }
    });
    const tally = await attempt(copyVideos(videos, folder));
    stopListening();
    this.progress = undefined;
    // It stays: after a long copy, nobody may be looking.
    if (tally) toaster.tally('library.copied', tally, { stays: true });
    else if (tally === null) toaster.tell({ text: t('library.copy_stopped') });
  }
}

export const copier = new Copier();
