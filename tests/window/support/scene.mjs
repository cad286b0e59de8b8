// One person's computer for one test: a desktop, the stand-in site, a home, and the built app.

import assert from 'node:assert/strict';
import { mkdir, mkdtemp, readdir, readFile, rm, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join, relative } from 'node:path';
import { test } from 'node:test';

import { Desktop } from './desktop.mjs';
import { Page } from './page.mjs';
import { Site } from './site.mjs';
import { freePort, program, run, until } from './system.mjs';

export const TITLE = '(Reelkeep|拾影)';
export const VIDEO = '[role=option]';

/** A test with a scene. If it fails, it leaves a picture of the screen. */
export function scenario(name, options, play) {
  test(name, { timeout: 300_000 }, async (context) => {
    const scene = new Scene();
    context.after(() => scene.end());
    await scene.begin(options);
    try {
      await play(scene);
    } catch (error) {
      const picture = `${scene.folder}.png`;
      await scene.desktop.photograph(picture).catch(String);
      context.diagnostic(`See ${picture}. The app said: ${scene.app?.errors}`);
      throw error;
    }
  });
}

export class Scene {
  #driver;

  async begin({ site = {}, settings = {}, ...desktop }) {
    this.folder = await mkdtemp(join(tmpdir(), 'reelkeep-window-'));
    this.home = join(this.folder, 'home');
    this.output = join(this.folder, 'Reelkeep');
    this.desktop = await Desktop.start(this.folder, desktop);
    this.site = await Site.start(this.desktop, site);
    this.env = { REELKEEP_HOME: this.home, REELKEEP_HAOKAN_URL: this.site.url };
    await this.writeSettings({ delay: 0, output: this.output, ...settings });
  }

  async end() {
    await this.desktop?.stop();
    await rm(this.folder, { recursive: true, force: true, maxRetries: 5 });
  }

  async writeSettings(settings) {
    const line = ([name, value]) => `${name} = ${JSON.stringify(value)}\n`;
    await mkdir(this.home, { recursive: true });
    await writeFile(join(this.home, 'settings.toml'), Object.entries(settings).map(line).join(''));
  }

  /** Starts the program, and nothing else. */
  start(args, env) {
    return this.desktop.start(program('reelkeep-desktop'), args, { ...this.env, ...env });
  }

  /** Starts the program, and gives its page once that is drawn. */
  async launch(args = [], env = {}) {
    await this.#driver?.stop();
    const [target, port] = [`127.0.0.1:${await freePort()}`, await freePort()];
    const automation = { TAURI_WEBVIEW_AUTOMATION: 'true', WEBKIT_INSPECTOR_SERVER: target };
    this.app = this.start(args, { ...automation, ...env });
    this.#driver = this.desktop.start('WebKitWebDriver', [`--port=${port}`, `--target=${target}`]);
    this.page = await Page.connect(port);
    await this.page.sees(/./, 'main');
    return this.page;
  }

  /** Launches on the first author, and waits until all of the list is there. */
  async browse() {
    const page = await this.launch([this.site.author.link]);
    await page.sees('Refresh', 'main button:has(.lucide-refresh-cw)');
    return page;
  }

  /** Picks videos that are in view, downloads them, and goes to their batch. */
  async download(videos) {
    for (const video of videos) await this.page.clickOn(VIDEO, video.title);
    await this.page.click('Download');
    await this.page.go('Downloads');
  }

  async quit() {
    assert.equal(await this.app.stop(), 0);
  }

  async paste(text) {
    await this.desktop.copy(text);
    await this.desktop.focus(TITLE);
    await this.desktop.press('ctrl+v');
  }

  /** Answers the file dialog that has just been asked for. */
  async choose(title, path) {
    // A Return too many must not press the button that opened the dialog.
    await this.page.run(() => document.activeElement.blur());
    await this.desktop.choose(title, path);
  }

  async drop(...addresses) {
    const isOver = async () => (await this.page.texts('main')).join().includes('Drop a link');
    const source = await this.desktop.drag(addresses, isOver);
    await until(async () => !(await isOver()));
    await source.stop();
  }

  async resize(width, height) {
    await this.desktop.run('xdotool', 'windowsize', await this.desktop.focus(TITLE), width, height);
  }

  /** Runs the command line on the same home. */
  command(...args) {
    const env = { ...this.desktop.env, ...this.env };
    return run(program('reelkeep'), args, { env, maxBuffer: Infinity });
  }

  /** The visible files in and below a folder, by name. */
  async files(folder = this.output) {
    const entries = await readdir(folder, { recursive: true, withFileTypes: true });
    return entries
      .filter((entry) => entry.isFile() && !entry.name.startsWith('.'))
      .map((entry) => relative(folder, join(entry.parentPath, entry.name)))
      .sort();
  }

  /** Asserts that a folder holds these videos, as the site serves them, and nothing else. */
  async holds(videos, { folder = this.output, quality } = {}) {
    const files = await this.files(folder);
    assert.equal(files.length, videos.length, files.join('\n'));
    for (const video of videos) {
      const file = files.find((file) => file.endsWith(`[${video.id}].mp4`));
      assert(file, `${video.title} is not among:\n${files.join('\n')}`);
      const served = await this.site.media(video, quality);
      assert(served.equals(await readFile(join(folder, file))), `${file} differs`);
    }
  }
}
