import assert from 'node:assert/strict';
import { readFile, writeFile } from 'node:fs/promises';
import { join } from 'node:path';

import { Panel } from './support/panel.mjs';
import { scenario, TITLE } from './support/scene.mjs';
import { eventually, program, until } from './support/system.mjs';

const stalled = { site: { throttle: 0 } };

scenario('the tray shows the status, keeps a closed window, and quits', stalled, async (scene) => {
  const { site, desktop } = scene;
  const panel = await Panel.start(desktop);
  const hasMenu = (...labels) =>
    eventually(async () => assert.deepEqual(await panel.labels(), labels));
  const menu = (status, pause) => [
    status,
    'Show Reelkeep',
    pause,
    'Open the download folder',
    'Quit',
  ];
  const page = await scene.browse();
  await hasMenu(...menu('Nothing to download', 'Pause all'));
  await scene.download((await site.videos()).slice(0, 2));
  await hasMenu(...menu('Downloading, 2 to go', 'Pause all'));

  await desktop.close(TITLE);
  await until(async () => !(await desktop.window(TITLE)));
  await panel.choose('Pause all');
  await hasMenu(...menu('Paused, 2 to go', 'Resume all'));
  await panel.clickIcon();
  await until(() => desktop.window(TITLE));
  await page.sees('Paused, 2 to go', 'footer');

  await site.behave({ throttle: null });
  await panel.choose('Resume all');
  await page.sees('2 saved');
  await panel.choose('Open the download folder');
  await eventually(async () => assert.deepEqual(await desktop.opened(), [scene.output]));

  await page.go('Settings');
  await page.click('简体中文');
  await hasMenu('没有下载任务', '显示拾影', '全部暂停', '打开下载文件夹', '退出');
  await panel.choose('退出');
  assert.equal(await scene.app.ended, 0);
});

scenario(
  'with no tray and no notification service, closing during work asks, and the work goes on later',
  { ...stalled, notifications: false },
  async (scene) => {
    const { site, desktop } = scene;
    const videos = (await site.videos()).slice(0, 1);
    const page = await scene.browse();
    await scene.download(videos);
    await desktop.close(TITLE);
    await page.click('Keep downloading', 'dialog');
    await page.lacks('dialog');
    await desktop.close(TITLE);
    await page.sees('Quit while downloading?');
    await desktop.press('Tab', 'Return');
    assert.equal(await scene.app.ended, 0);

    await site.behave({ throttle: null });
    await (await scene.launch()).go('Downloads');
    await scene.page.sees('1 saved');
    await scene.holds(videos);
    await desktop.close(TITLE);
    assert.equal(await scene.app.ended, 0);
  },
);

scenario('a second launch hands over its link, unless it has another home', {}, async (scene) => {
  const page = await scene.launch();
  assert.equal(await scene.start([scene.site.author.link]).ended, 0);
  await page.sees(scene.site.author.name, 'h1');

  const home = join(scene.folder, 'other home');
  const other = scene.start([], { REELKEEP_HOME: home, LANG: 'zh_CN.UTF-8' });
  await until(() => scene.desktop.window('拾影'));
  assert(other.isRunning && scene.app.isRunning);
});

scenario('clicking a notification shows its batch, a command’s too', {}, async (scene) => {
  const [video] = await scene.site.videos();
  const page = await scene.launch();
  await scene.command('get', video.link);
  await scene.desktop.clickNotification();
  await page.sees('Downloads', 'h1');
  await page.sees(video.title, '.job');
});

scenario(
  'a window opened during a command shows its work, and outlives it',
  stalled,
  async (scene) => {
    const { site, desktop } = scene;
    const [theirs, mine] = await site.videos();
    const command = desktop.start(program('reelkeep'), ['get', theirs.link], scene.env);
    await until(async () => (await site.requests('media')).length);
    const page = await scene.browse();
    await page.sees('Downloading, 1 to go', 'footer');
    await scene.download([mine]);
    await command.stop('SIGKILL');
    await site.behave({ throttle: null });
    await page.sees(/(Finished.*){2}/s);
    await scene.holds([theirs, mine]);
  },
);

scenario(
  'started with the system, it keeps to the tray until it is launched again',
  {},
  async (scene) => {
    const panel = await Panel.start(scene.desktop);
    scene.start(['--hidden']);
    await panel.labels();
    assert(!(await scene.desktop.window(TITLE)));
    await scene.start([]).ended;
    await until(() => scene.desktop.window(TITLE));
  },
);

scenario('the window keeps its size', {}, async (scene) => {
  const hasSize = (size) =>
    eventually(async () =>
      assert.deepEqual(await scene.page.run(() => [innerWidth, innerHeight]), size),
    );
  await scene.launch();
  await scene.resize(300, 300);
  await hasSize([800, 560]);
  await scene.resize(900, 640);
  await hasSize([900, 640]);
  await scene.desktop.press('ctrl+q');
  assert.equal(await scene.app.ended, 0);
  await scene.launch();
  await hasSize([900, 640]);
});

scenario('a start that fails says why, and can be tried again', {}, async (scene) => {
  await writeFile(join(scene.home, 'settings.toml'), 'jobs = "many"\n');
  const page = await scene.launch();
  await page.sees(/Reelkeep could not start.*jobs/s);
  await scene.writeSettings({ jobs: 2 });
  await page.click('Try again');
  await page.sees('Keep the videos you care about');
});

// The crash itself needs a key to move in the last millisecond, so this looks for its cause.
scenario('quitting leaves Xlib standing for the thread that reads keys', {}, async (scene) => {
  const trace = join(scene.folder, 'loader');
  await scene.launch([], { LD_DEBUG: 'files', LD_DEBUG_OUTPUT: trace });
  await scene.quit();
  const steps = await readFile(`${trace}.${scene.app.pid}`, 'utf8');
  assert.deepEqual(steps.match(/(?<=calling )\w+(?=: .*libX11\.so)/g), ['init']);
});

scenario('the choice of table or grid outlives the app', {}, async (scene) => {
  await (await scene.browse()).click('Table');
  await scene.quit();
  await (await scene.browse()).sees('Plays', '.table .head');
});
