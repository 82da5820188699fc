import { afterAll, afterEach, beforeAll, expect } from 'vitest';
import { launchChrome } from '../../src/cli/chrome.ts';
import { startServer } from './command.ts';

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
    async copyLink() {
      await page.click('.copy');
      await page.waitForFunction(() => document.querySelector('.copy').textContent === 'Copied');
      return page.evaluate(() => navigator.clipboard.readText());
    },
  };
}

/** Serves the built site. Any error in a page, or request to another origin, fails the test. */
export function usePage(launch = launchChrome) {
  let browser: Awaited<ReturnType<typeof launchChrome>>;
  let server: Awaited<ReturnType<typeof startServer>>;
  const faults = [];
  const pages = [];
  beforeAll(async () => {
    [browser, server] = await Promise.all([launch(), startServer()]);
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
    page.on('request', (request) => request.url().startsWith(server.url) || faults.push(request.url()));
    await page.setViewport({ width: 1280, height: 900 });
    await page.goto(new URL(link, server.url).href);
    return drive(page);
  };
}
