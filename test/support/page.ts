import { setTimeout } from 'node:timers/promises';
import { afterAll, afterEach, beforeAll, expect } from 'vitest';
import { launchChrome } from '../../src/cli/chrome.ts';
import { createLink, parseExperiment } from '../../src/index.ts';
import { startServer } from './command.ts';

export const fragmentOf = (experiment) => createLink({ experiment: parseExperiment(experiment) }, '');

/** What a test does with one tab of the built page. */
function drive(page) {
  const until = (status) => page.waitForSelector(`main[data-status="${status}"]`, { timeout: 120_000 });
  const text = (selector) => page.$eval(selector, (element) => element.textContent.replace(/\s+/g, ' ').trim());
  return {
    page,
    until,
    text,
    /** The text of each cell of a table, row by row. */
    cells: (name) =>
      page.$$eval(`table.${name} tbody tr`, (rows) =>
        rows.map((row) => [...row.cells].map((cell) => cell.textContent.trim())),
      ),
    async type(name, value) {
      await page.click(`[name="${name}"]`, { count: 3 });
      await page.keyboard.type(value);
      await page.keyboard.press('Tab');
    },
    drop: (name, contents) =>
      page.evaluate(
        (name, contents) => {
          const dataTransfer = new DataTransfer();
          dataTransfer.items.add(new File([typeof contents === 'string' ? contents : Uint8Array.from(contents)], name));
          document.body.dispatchEvent(new DragEvent('drop', { dataTransfer, bubbles: true, cancelable: true }));
        },
        name,
        contents,
      ),
    async drag(selector, right, down) {
      const { x, y } = await (await page.$(selector)).clickablePoint();
      await page.mouse.move(x, y);
      await page.mouse.down();
      await page.mouse.move(x + right, y + down, { steps: 4 });
      await page.mouse.up();
    },
    /** Waits until the run has finished and the address bar has stopped changing. */
    async settled() {
      for (let before = ''; before !== page.url(); await setTimeout(650)) {
        await until('finished');
        before = page.url();
      }
    },
    /** The bytes that an entry of the Export menu saves. */
    async save(kind) {
      await page.evaluate(() => {
        window.saved = new Promise((resolve) => {
          const create = URL.createObjectURL;
          let blob: Blob;
          URL.createObjectURL = (made) => {
            blob = made;
            return create(made);
          };
          HTMLAnchorElement.prototype.click = async () => resolve([...new Uint8Array(await blob.arrayBuffer())]);
        });
      });
      await page.click('.export');
      await page.click(`#exports [name="${kind}"]`);
      return Buffer.from(await page.evaluate('saved'));
    },
    async copyLink() {
      await page.click('.copy');
      await page.waitForFunction(() => document.querySelector('.copy').textContent === 'Copied');
      return page.evaluate(() => navigator.clipboard.readText());
    },
  };
}

/** Serves the built site. Any error in a page, or request to another origin, fails the test. */
export function usePage(chrome = {}) {
  let browser: Awaited<ReturnType<typeof launchChrome>>;
  let server: Awaited<ReturnType<typeof startServer>>;
  const faults = [];
  const pages = [];
  beforeAll(async () => {
    [browser, server] = await Promise.all([launchChrome(chrome), startServer()]);
    await browser
      .defaultBrowserContext()
      .overridePermissions(server.url, ['clipboard-read', 'clipboard-sanitized-write']);
  });
  afterEach(async () => {
    await Promise.all(pages.splice(0).map((page) => page.close()));
    expect(faults.splice(0)).toEqual([]);
  });
  afterAll(async () => {
    server?.stop();
    await browser?.close();
  });
  return async (link = '') => {
    const page = await browser.newPage();
    pages.push(page);
    page.on('pageerror', (error) => faults.push(error.message));
    page.on('console', (message) => message.type() === 'error' && faults.push(message.text()));
    const address = new URL(link, server.url);
    page.on('request', (request) => new URL(request.url()).origin === address.origin || faults.push(request.url()));
    await page.setViewport({ width: 1280, height: 900 });
    await page.goto(address.href);
    return drive(page);
  };
}
