import { live } from '../engine/live.svelte';
import { Wording } from './wording';

export { dayOf, dotted } from './wording';

const wordings = { en: new Wording('en'), zh: new Wording('zh') };

/** The wording of the language in force. Whatever calls this follows a change of language. */
export const say = (): Wording => wordings[live.locale];

export const t: Wording['text'] = (key, values) => say().text(key, values);
