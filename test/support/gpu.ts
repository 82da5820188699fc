import { createServer } from 'vite';
import { launchChrome } from '../../src/cli/chrome.ts';

/** Lets jax-js use threads for Wasm in the benchmark. */
const ISOLATION = { 'Cross-Origin-Opener-Policy': 'same-origin', 'Cross-Origin-Embedder-Policy': 'require-corp' };

/** Opens a page of the source tree in headless Chrome. */
export async function openSourcePage(path = 'test/support/harness.html') {
  const server = await createServer({
    configFile: false,
    logLevel: 'error',
    server: { host: '127.0.0.1', port: 0, hmr: false, watch: null, headers: ISOLATION },
    // Finding a dependency late would reload the page in the middle of a test.
    optimizeDeps: { noDiscovery: true, include: ['papaparse'] },
  });
  await server.listen();
  const browser = await launchChrome();
  const page = await browser.newPage();
  await page.goto(`${server.resolvedUrls.local[0]}${path}`);
  return {
    page,
    /** Calls `action(await window.ready, ...args)` in the page. */
    call: (action, ...args) =>
      page.evaluate(`window.ready.then((ready) => (${action})(ready, ...${JSON.stringify(args)}))`),
    async close() {
      await browser.close();
      await server.close();
    },
  };
}
