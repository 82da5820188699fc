import { spawn } from 'node:child_process';
import { createInterface } from 'node:readline';
import { createServer } from 'vite';
import { launchChrome } from '../../src/cli/chrome.ts';

/** Lets jax-js use threads for Wasm in the benchmark. */
const ISOLATION = { 'Cross-Origin-Opener-Policy': 'same-origin', 'Cross-Origin-Embedder-Policy': 'require-corp' };

/** Where WebGPU comes from. `dawn` suits a machine with a GPU and no browser. `deno` compiles WGSL as Firefox does. */
export const WEBGPU = process.env.WEBGPU ?? 'chrome';

const scriptOf = (path) => path.replace('.html', '.ts');
const codeFor = (action, args) => `window.ready.then((ready) => (${action})(ready, ...${JSON.stringify(args)}))`;

async function serveSource() {
  const server = await createServer({
    configFile: false,
    logLevel: 'error',
    server: { host: '127.0.0.1', port: 0, hmr: false, watch: null, headers: ISOLATION },
    // Finding a dependency late would reload the page in the middle of a test.
    optimizeDeps: { noDiscovery: true, include: ['papaparse'] },
  });
  await server.listen();
  return { url: server.resolvedUrls.local[0], close: () => server.close() };
}

async function openInChrome(path) {
  const [server, browser] = await Promise.all([serveSource(), launchChrome()]);
  const page = await browser.newPage();
  await page.goto(`${server.url}${path}`);
  return {
    page,
    call: (action, ...args) => page.evaluate(codeFor(action, args)),
    close: () => browser.close().then(server.close),
  };
}

/** Runs in this process. Values cross as JSON, as they do with a browser. */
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
  await server.ssrLoadModule(scriptOf(path));
  const ready = await window.ready;
  const copy = (value) => JSON.parse(JSON.stringify(value) ?? 'null');
  return { call: async (action, ...args) => copy(await action(ready, ...copy(args))), close: () => server.close() };
}

async function openInDeno(path) {
  const server = await serveSource();
  const flags = ['--allow-all', '--quiet', '--reload', '--no-config', '--no-lock', '--unstable-webgpu'];
  const deno = spawn('deno', ['run', ...flags, 'test/support/deno-host.ts', `${server.url}${scriptOf(path)}`], {
    stdio: ['pipe', 'pipe', 'inherit'],
  });
  const answers = createInterface(deno.stdout)[Symbol.asyncIterator]();
  return {
    async call(action, ...args) {
      deno.stdin.write(`${JSON.stringify(codeFor(action, args))}\n`);
      const { value, failure } = JSON.parse((await answers.next()).value ?? '{ "failure": "Deno stopped." }');
      if (failure !== undefined) throw new Error(failure);
      return value;
    },
    close: () => deno.kill() && server.close(),
  };
}

/** Opens a page of the source tree. `call(action, ...args)` calls `action(await window.ready, ...args)` in it. */
export function openSourcePage(path = 'test/support/harness.html') {
  return { chrome: openInChrome, dawn: openInDawn, deno: openInDeno }[WEBGPU](path);
}
