// Opens the built page afresh several times, and reports what a visitor waits for. Build it first.
import { gzipSync } from 'node:zlib';
import { launchChrome } from '../../src/cli/chrome.ts';
import { startServer } from '../support/command.ts';

const ROUNDS = Number(process.env.BENCH_ROUNDS ?? 7);
const watch = `
  window.tasks = [];
  new PerformanceObserver((list) => tasks.push(...list.getEntries())).observe({ type: 'longtask' });
  new MutationObserver(() => {
    if (document.querySelector('table.slopes tbody tr')) window.firstCurve ??= performance.now();
    if (document.querySelector('main[data-status="running"] lab-chart svg')) window.started ??= performance.now();
    if (document.querySelector('main[data-status="finished"]')) window.finished ??= performance.now();
  }).observe(document, { subtree: true, childList: true, attributes: true });`;

const server = await startServer();
const rounds = [];
for (let round = 0; round < ROUNDS; round++) {
  const browser = await launchChrome();
  const page = await browser.newPage();
  const scripts = new Set();
  page.on('request', (request) => request.url().endsWith('.js') && scripts.add(request.url()));
  await page.evaluateOnNewDocument(watch);
  await page.goto(server.url);
  await page.waitForFunction('window.finished');
  const times = await page.evaluate(
    '[firstCurve, finished, Math.max(0, ...tasks.filter((task) => task.startTime > started).map((task) => task.duration))]',
  );
  await browser.close();
  const sizes = await Promise.all(
    [...scripts].map(async (url) => gzipSync(await (await fetch(url)).arrayBuffer()).length),
  );
  rounds.push([...times, sizes.reduce((total, size) => total + size) / 1000]);
}
server.stop();
const names = [
  'ms to the first curve',
  'ms to the end',
  'longest task of the run in ms (0 if under 50)',
  'kB of gzipped script, workers included',
];
console.table(
  Object.fromEntries(
    names.map((name, n) => {
      const values = rounds.map((row) => Math.round(row[n])).sort((a, b) => a - b);
      return [name, { median: values[Math.floor(ROUNDS / 2)], least: values[0], most: values.at(-1) }];
    }),
  ),
);
