<script lang="ts">
  import Folder from '@lucide/svelte/icons/folder';

  import { choosePath } from '../engine/shell';
  import { t } from '../text';

  let { folder, onchange }: { folder: string; onchange: (folder: string) => void } = $props();

  async function choose() {
    const chosen = await choosePath(t('order.choose_folder'), { kind: 'folder', start: folder });
    if (chosen) onchange(chosen);
  }
</script>

<button
  type="button"
  class="button"
  title={folder}
  aria-label={t('order.folder', { folder })}
  onclick={choose}
>
  <Folder size={16} />
  <span class="clip">{folder.split(/[\\/]/).findLast(Boolean) ?? folder}</span>
</button>

<style>
  .button {
    justify-content: start;
    min-width: 0;
    max-width: var(--widest, none);
  }
</style>
