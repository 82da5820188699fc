import { createServer } from 'vite';
import { launchChrome } from '../../src/cli/chrome.ts';

/** Lets jax-js use threads for Wasm in the benchmark. */
const ISOLATION = { 'Cross-Origin-Opener-Policy': 'same-origin', 'Cross-Origin-Embedder-Policy': 'require-corp' };

/** Whether WebGPU comes from Dawn in this process, for a machine that has a GPU and no browser. */
export const USES_DAWN = process.env.WEBGPU === 'dawn';

/** Runs the script of a page in this process. Values cross as JSON, as they do with a browser. */
async function openInDawn(path) {
  const { create, globals } = await import('webgpu');
  // Dawn crashes if what `create` returns is collected.
  Object.defineProperty(globalThis, 'navigator', { value: { gpu: create([]) }, configurable: true });
  Object.assign(globalThis, globals, { window: globalThis });
  const server = await createServer({
    configFile: false,
    logLevel: 'error',
    server: { middlewareMode: true, ws: false, watch: null },
  });
  await server.ssrLoadModule(path.replace('.html', '.ts'));
  const ready = await window.ready;
  const copy = (value) => JSON.parse(JSON.stringify(value) ?? 'null');
  return { call: async (action, ...args) => copy(await action(ready, ...copy(args))), close: () => server.close() };
}

/** Opens a page of the source tree in headless Chrome. */
export async function openSourcePage(path = 'test/support/harness.html') {
  if (USES_DAWN) return openInDawn(path);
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
