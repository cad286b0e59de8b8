// See ../screenshots.

import { mkdir } from 'node:fs/promises';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';

import { Scene, TITLE } from './scene.mjs';
import { ROOT, run, until } from './system.mjs';
import { tour, tourOptions } from './tour.mjs';

/** Longer than a cover waits before it is asked for. */
const SETTLE_MS = 400;
const SIZES = { usual: [1180, 780], smallest: [800, 560] };

/** Takes the tour, and saves a picture at each stop for which `fileFor` gives a path. */
async function photograph(language, theme, size, fileFor) {
  const scene = new Scene();
  await scene.begin(tourOptions({ language, theme }));
  try {
    const page = await scene.launch();
    await scene.resize(...SIZES[size]);
    await tour(scene, language, async (stop) => {
      const file = fileFor(stop);
      if (!file) return;
      // The tour is hurried, but the pictures show the pace that people have.
      await scene.command('config', 'set', 'delay', '3');
      await scene.desktop.run('xdotool', 'mousemove', 0, 0);
      await sleep(SETTLE_MS);
      await until(() => page.run(() => [...document.images].every((image) => image.complete)));
      await scene.desktop.photograph(file, await scene.desktop.window(TITLE));
      await run('pngquant', ['--force', '--strip', '--speed=1', '--output', file, file]);
      await scene.command('config', 'set', 'delay', '0');
    });
  } finally {
    await scene.end();
  }
}

const [folder] = process.argv.slice(2);
for (const language of ['en', 'zh']) {
  if (!folder) {
    const wanted = language === 'en' ? ['browse', 'downloads'] : ['browse'];
    const fileFor = (stop) =>
      wanted.includes(stop) && join(ROOT, `docs/images/${stop}-${language}.png`);
    await photograph(language, 'light', 'usual', fileFor);
    continue;
  }
  await mkdir(folder, { recursive: true });
  for (const theme of ['light', 'dark']) {
    for (const size of Object.keys(SIZES)) {
      const fileFor = (stop) => join(folder, `${language}-${theme}-${size}-${stop}.png`);
      await photograph(language, theme, size, fileFor);
    }
  }
}
