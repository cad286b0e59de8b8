<script lang="ts">
  import Link from '@lucide/svelte/icons/link';

  import { browser } from '../browse/browser.svelte';
  import { t } from '../text';
  import { PASTE_KEYS, shortcut } from './keys';

  let text = $state('');
  let input: HTMLInputElement;

  function take(typed: string) {
    text = '';
    input.blur();
    void browser.take(typed);
  }

  function onsubmit(event: SubmitEvent) {
    event.preventDefault();
    if (text.trim()) take(text);
  }

  /** Pasting over everything opens at once, and keeps the lines of a list, which a field drops. */
  function onpaste(event: ClipboardEvent) {
    const pasted = event.clipboardData?.getData('text/plain');
    const replacesAll = input.selectionStart === 0 && input.selectionEnd === text.length;
    if (!pasted?.trim() || !replacesAll) return;
    event.preventDefault();
    take(pasted);
  }

  function onkeydown(event: KeyboardEvent) {
    if (shortcut(event) !== 'l') return;
    event.preventDefault();
    input.focus();
    input.select();
  }
</script>

<svelte:window {onkeydown} />

<header>
  <form class="row" {onsubmit}>
    <Link size={16} />
    <input
      class="grow"
      spellcheck="false"
      autocomplete="off"
      aria-label={t('link.label')}
      placeholder={t('link.placeholder')}
      bind:this={input}
      bind:value={text}
      {onpaste}
    />
    {#if text.trim()}
      <button class="button primary">{t('action.open')}</button>
    {:else}
      <kbd>{PASTE_KEYS}</kbd>
    {/if}
  </form>
</header>

<style>
  header {
    grid-area: link;
    padding: 9px 0;
  }

  form {
    --control: 28px;
    max-width: 620px;
    height: 38px;
    margin: auto;
    padding: 0 4px 0 14px;
    border: 1px solid var(--edge);
    border-radius: 19px;
    background: var(--surface);
    color: var(--muted);
  }

  form:has(input:focus) {
    outline: 2px solid var(--accent);
    outline-offset: -1px;
  }

  input {
    height: 100%;
    border: 0;
    outline: 0;
    background: none;
    color: var(--text);
  }

  .button {
    border-radius: 14px;
  }

  kbd {
    margin-right: 8px;
    padding: 1px 7px;
    border-radius: 5px;
    background: var(--well);
    font: inherit;
    font-size: 12px;
  }
</style>
