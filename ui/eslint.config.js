import js from '@eslint/js';
import { defineConfig, globalIgnores } from 'eslint/config';
import svelte from 'eslint-plugin-svelte';
import globals from 'globals';
import ts from 'typescript-eslint';

// Run from the repository's root, so that it reaches the window's tests too.
export default defineConfig(
  globalIgnores(['ui/dist', 'ui/src/generated']),
  js.configs.recommended,
  ts.configs.strict,
  svelte.configs.recommended,
  { files: ['ui/src/**'], languageOptions: { globals: globals.browser } },
  {
    files: ['**/*.svelte', '**/*.svelte.ts'],
    languageOptions: { parserOptions: { parser: ts.parser } },
  },
  {
    // Functions that a test passes to the page run in the browser.
    files: ['tests/window/**'],
    languageOptions: { globals: { ...globals.node, ...globals.browser } },
  },
);
