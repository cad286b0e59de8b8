import type { Error } from '../generated/engine';
import en from './en.json';
import zh from './zh.json';

export type TextKey = keyof typeof en;
export type Locale = 'en' | 'zh';

/** Each language must have every key of the other, and one for each of the engine's errors. */
type Catalogue = Record<TextKey | keyof typeof zh | `error.${Error['code']}`, string>;

export const catalogues: Record<Locale, Catalogue> = { en, zh };

export const isTextKey = (key: string): key is TextKey => Object.hasOwn(en, key);
