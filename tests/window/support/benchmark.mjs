// See scripts/benches/window.

import { existsSync } from 'node:fs';
import { readdir, readFile, rm } from 'node:fs/promises';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';

import { Scene, TITLE, VIDEO } from './scene.mjs';
import { program, until } from './system.mjs';

const VIDEOS = 10_000;
const RUNS = 5;
const SETTLE_MS = 5000;
const IDLE_SECONDS = 20;
const TICKS_A_SECOND = 100;
const LARGEST_SCREEN = [3840, 2160];

const sum = (values) => values.reduce((all, value) => all + value, 0);
const report = (...cells) => console.log(`| ${cells.join(' | ')} |`);

function times(values) {
  const sorted = values.map(Math.round).sort((one, other) => one - other);
  return `${sorted[sorted.length >> 1]} ms (${sorted[0]} to ${sorted.at(-1)})`;
}

/** A process, and the web view's processes under it. */
async function family(pid) {
  const read = (task) => readFile(`/proc/${pid}/task/${task}/children`, 'utf8').catch(() => '');
  const lists = await Promise.all((await readdir(`/proc/${pid}/task`)).map(read));
  const children = lists.join(' ').split(' ').filter(Boolean);
  return [pid, ...(await Promise.all(children.map(family))).flat()];
}

async function total(pid, file, parse) {
  const read = async (pid) => parse(await readFile(`/proc/${pid}/${file}`, 'utf8'));
  return sum(await Promise.all((await family(pid)).map(read)));
}

const megabytes = (pid) =>
  total(pid, 'smaps_rollup', (text) => text.match(/^Pss: +(\d+)/m)[1] / 1024);
const ticks = (pid) =>
  total(pid, 'stat', (text) => sum(text.split(') ')[1].split(' ').slice(11, 13).map(Number)));

/** With no driver attached. The site hears of a drawn row when its cover is asked for. */
async function launchToRows(scene) {
  await rm(join(scene.home, 'cache'), { recursive: true, force: true });
  await scene.site.forgetRequests();
  const started = Date.now();
  const app = scene.start([scene.site.author.link]);
  const cover = await until(async () =>
    (await scene.site.requests('picture')).find(({ path }) => path.includes('cover')),
  );
  return { app, milliseconds: Date.parse(cover.at) - started };
}

async function launchAndIdle(scene) {
  // Drawn as the app draws on this machine.
  const graphics = existsSync('/dev/dri') ? {} : { WEBKIT_DISABLE_COMPOSITING_MODE: '1' };
  const empty = scene.desktop.start(program('empty-window'), [], graphics);
  await scene.desktop.focus('Empty');
  await sleep(SETTLE_MS);
  const base = await megabytes(empty.pid);
  await empty.stop();

  const welcome = scene.start([]);
  await scene.desktop.focus(TITLE);
  await sleep(SETTLE_MS);
  const atStart = await megabytes(welcome.pid);
  await welcome.stop();

  const launches = [];
  while (launches.length < RUNS) {
    await launches.at(-1)?.app.stop();
    launches.push(await launchToRows(scene));
  }
  const { app } = launches.at(-1);
  await sleep(SETTLE_MS);
  const before = await ticks(app.pid);
  await sleep(IDLE_SECONDS * 1000);
  const busy = ((await ticks(app.pid)) - before) / TICKS_A_SECOND / IDLE_SECONDS;
  const withRows = await megabytes(app.pid);
  await app.stop();

  const over = (used) => `${Math.round(used - base)} MB over ${Math.round(base)} MB`;
  report('Launch to the rows', 'under 1.5 s', times(launches.map((one) => one.milliseconds)));
  report('Idle CPU, rows shown', 'under 1 %', `${(busy * 100).toFixed(2)} % of a core`);
  report('Memory, first screen', 'within 80 MB of an empty window', over(atStart));
  report('Memory, rows shown', 'within 80 MB of an empty window', over(withRows));
}

/** Runs in the page: from an input to the end of the frame that shows its effect. */
async function answerTime(selector, value) {
  const frame = () => new Promise((drawn) => requestAnimationFrame(() => setTimeout(drawn)));
  await new Promise((rested) => setTimeout(rested, 400));
  const control = document.querySelector(selector);
  const started = performance.now();
  if (value === null) control.click();
  else control.value = value;
  if (value !== null) {
    control.dispatchEvent(new Event(control.options ? 'change' : 'input', { bubbles: true }));
  }
  await frame();
  return performance.now() - started;
}

async function answers({ page }) {
  for (const [name, selector, values] of [
    ['Filter', '[type=search]', ['1', '12', '', '战术 官子', '死活', '弃子', '']],
    ['Sort', '[aria-label=Order]', ['title', 'plays', 'oldest', 'length', 'newest']],
    ['Select all, or none', '.toolbar .tick', Array(6).fill(null)],
  ]) {
    const taken = [];
    for (const value of values) taken.push(await page.run(answerTime, selector, value));
    report(name, 'under 100 ms', times(taken));
  }
}

async function elements(scene) {
  const { page } = scene;
  const count = async (name, shown) => {
    await page.sees(/./, shown);
    await sleep(2000);
    const found = (await page.countElements()).toLocaleString('en');
    report(`Elements at ${LARGEST_SCREEN.join('×')}, ${name}`, 'under 3,000', found);
  };
  await scene.resize(...LARGEST_SCREEN);
  await count('covers', VIDEO);
  await page.click('Table');
  await count('table', VIDEO);
  await page.click('Select all');
  await page.click('Download');
  await page.go('Downloads');
  await count('10,000 queued jobs', '.job');
  await scene.resize(1180, 780);
  await page.go('Browse');
  await page.click('Covers');
  await scene.quit();
}

async function inScene(options, measure) {
  const scene = new Scene();
  const site = { videos: VIDEOS, shorts: 0, throttle: 0 };
  await scene.begin({ site, settings: { listing_ttl: '1 day' }, ...options });
  try {
    await scene.command('list', scene.site.author.link);
    await measure(scene);
  } finally {
    await scene.end();
  }
}

console.log('| With a cached author of 10,000 videos | Target | Measured |\n|---|---|---|');
await inScene({}, async (scene) => {
  await launchAndIdle(scene);
  await scene.browse();
  await answers(scene);
});
await inScene({ screen: LARGEST_SCREEN }, async (scene) => {
  await scene.browse();
  await elements(scene);
  const { milliseconds } = await launchToRows(scene);
  report('Launch to the rows, 10,000 jobs queued', '', `${milliseconds} ms`);
});
