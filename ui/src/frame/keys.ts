const isMac = navigator.userAgent.includes('Macintosh');

export const PASTE_KEYS = isMac ? '⌘V' : 'Ctrl+V';

/** The key that was pressed with Ctrl, or with ⌘ on a Mac. None while a dialog is open. */
export function shortcut(event: KeyboardEvent): string | undefined {
  const held = (isMac ? event.metaKey : event.ctrlKey) && !event.altKey && !event.shiftKey;
  return held && !document.querySelector('dialog[open]') ? event.key.toLowerCase() : undefined;
}

/** Whether an event belongs to a field that takes text. */
export function isTyping({ target }: Event): boolean {
  return target instanceof HTMLInputElement && !['checkbox', 'radio'].includes(target.type);
}
