import assert from 'node:assert/strict';
import { join } from 'node:path';

import { ENTER } from './support/page.mjs';
import { scenario, VIDEO } from './support/scene.mjs';
import { freePort, until } from './support/system.mjs';

scenario('picked videos can be sent to a worker once Redis is set', {}, async (scene) => {
  const { site, desktop } = scene;
  const port = await freePort();
  const redis = `redis://127.0.0.1:${port}`;
  desktop.start('redis-server', ['--bind', '127.0.0.1', '--port', port, '--save', '']);
  await until(() => desktop.run('redis-cli', '-p', port, 'ping'));
  const videos = (await site.videos()).slice(0, 2);
  const page = await scene.browse();
  for (const video of videos) await page.clickOn(VIDEO, video.title);
  assert(!(await page.texts('button')).includes('Send to workers'));

  await page.go('Settings');
  await page.type('Redis server', redis + ENTER);
  await page.sees('Key prefix');
  await page.go('Browse');
  await page.click('Send to workers');
  await page.sees('Sent to the workers: 2');

  const folder = join(scene.folder, 'worker');
  const own = ['--home', join(scene.folder, 'worker home'), '--delay', '0', '-o', folder];
  await scene.command('worker', '--redis', redis, '--until-empty', ...own);
  await scene.holds(videos, { folder });
  await page.sees('Nothing to download', 'footer');
});
