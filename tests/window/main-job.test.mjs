import assert from 'node:assert/strict';

import { scenario, VIDEO } from './support/scene.mjs';
import { until } from './support/system.mjs';

const MEDIA_SIZE = 400_000;

scenario(
  'a pasted link leads to three whole files and one notification',
  { site: { 'media-size': MEDIA_SIZE } },
  async (scene) => {
    const { site, desktop } = scene;
    const videos = (await site.videos()).slice(0, 3);
    const page = await scene.launch();
    await page.sees('Keep the videos you care about');

    await scene.paste(`看这个：${site.author.link}，很好`);
    await page.sees(site.author.name, 'h1');
    await page.sees('60 videos');
    await until(() => page.run(() => document.querySelector('[role=option] img')?.naturalWidth));
    for (const video of videos) await page.clickOn(VIDEO, video.title);
    await page.sees('3 selected');

    await site.behave({ stall_after: MEDIA_SIZE / 4 });
    await page.click('Download');
    await page.go('Downloads');
    const percent = () =>
      page.run(() => Number(document.querySelector('[role=progressbar]').ariaValueNow));
    await until(async () => (await percent()) === 25);
    await site.behave({ stall_after: (MEDIA_SIZE * 3) / 4 });
    await until(async () => (await percent()) === 75);
    assert.deepEqual(await desktop.notifications(), []);

    await site.behave({ stall_after: null });
    await page.sees('3 saved');
    await scene.holds(videos);

    await desktop.notified(1);
    await scene.quit();
    assert.deepEqual(await desktop.notifications(), [
      { summary: 'Download finished', body: `${site.author.name}\n3 saved, 0 skipped, 0 failed` },
    ]);
  },
);
