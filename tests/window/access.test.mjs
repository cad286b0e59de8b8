import assert from 'node:assert/strict';

import { scenario } from './support/scene.mjs';
import { require } from './support/system.mjs';
import { tour, tourOptions } from './support/tour.mjs';

const axe = require('axe-core');

async function violations() {
  const { violations } = await window.axe.run({ resultTypes: ['violations'] });
  return violations.flatMap(({ id, nodes }) => nodes.map(({ html }) => `${id}: ${html}`));
}

/** What sticks out of the window sideways. */
function overflowing() {
  const isOut = ({ left, right, width }) => width > 1 && (left < 0 || right > innerWidth);
  return [...document.querySelectorAll('button, input, select, h1, p')]
    .filter((element) => isOut(element.getBoundingClientRect()))
    .map((element) => `out of view: ${element.outerHTML}`);
}

for (const [language, theme] of [
  ['en', 'light'],
  ['zh', 'dark'],
]) {
  scenario(
    `every view passes axe-core and fits the smallest window: ${language}, ${theme}`,
    tourOptions({ language, theme }),
    async (scene) => {
      const page = await scene.launch();
      await scene.resize(800, 560);
      await page.send('/execute/sync', { script: axe.source, args: [] });
      const found = [];
      await tour(scene, language, async (stop) => {
        const faults = [...(await page.run(violations)), ...(await page.run(overflowing))];
        found.push(...faults.map((fault) => `${stop}: ${fault}`));
      });
      assert.deepEqual(found, []);
    },
  );
}
