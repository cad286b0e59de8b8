<script lang="ts">
  import { onMount } from 'svelte';

  import { habits, setAutostart } from '../engine/shell';
  import { attempt } from '../frame/toast.svelte';
  import { t } from '../text';
  import Row from './Row.svelte';

  let on = $state(false);

  async function read() {
    on = (await habits()).autostart;
  }

  onMount(read);
</script>

<Row about={{ label: t('settings.autostart'), hint: t('settings.autostart_hint') }}>
  <input
    type="checkbox"
    role="switch"
    class="switch"
    aria-label={t('settings.autostart')}
    bind:checked={on}
    onchange={() => attempt(setAutostart(on)).then(read)}
  />
</Row>
