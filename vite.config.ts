import { chmod, readFile } from 'node:fs/promises';
import { fileURLToPath } from 'node:url';
import type { Plugin } from 'vite';
import { defineConfig, type ViteUserConfig } from 'vitest/config';

const fromRoot = (path: string): string => fileURLToPath(new URL(path, import.meta.url));

/** The page itself never evaluates text. Only its worker runs generated code, and a worker has its own policy. */
const contentSecurityPolicy: Plugin = {
  name: 'content-security-policy',
  apply: 'build',
  transformIndexHtml: (_, { path }) => {
    const scripts = path === '/headless.html' ? "; script-src 'self' 'unsafe-eval'" : '';
    // Chrome's own text editing sets style attributes.
    const content = `default-src 'self'; img-src 'self' blob:; style-src-attr 'unsafe-inline'; base-uri 'none'; form-action 'none'${scripts}`;
    return [{ tag: 'meta', attrs: { 'http-equiv': 'Content-Security-Policy', content }, injectTo: 'head-prepend' }];
  },
};

/** The first view has to load the main worker's shaders, and nobody reads them there. The editor's keep their comments. */
function withoutShaderComments(): Plugin {
  let isMainWorker = false;
  return {
    name: 'without-shader-comments',
    enforce: 'pre',
    buildStart({ input }) {
      isMainWorker = Object.values(input).some((path) => path.endsWith('worker.ts'));
    },
    async load(id) {
      if (!isMainWorker || !id.endsWith('.wgsl?raw')) return undefined;
      const code = await readFile(id.replace('?raw', ''), 'utf8');
      return `export default ${JSON.stringify(code.replace(/ *\/\/.*/g, ''))};`;
    },
  };
}

const site: ViteUserConfig = {
  root: fromRoot('web'),
  base: './',
  plugins: [contentSecurityPolicy],
  worker: { format: 'es', plugins: () => [withoutShaderComments()], rolldownOptions: { output: { comments: false } } },
  build: {
    outDir: fromRoot('dist/site'),
    emptyOutDir: true,
    // The images are one large chunk, which only their study loads.
    chunkSizeWarningLimit: 1_500,
    rolldownOptions: { input: [fromRoot('web/index.html'), fromRoot('web/headless.html')] },
  },
};

/** The library and the command, for Node and for bundlers. Dependencies stay imports. */
const packageBuild: ViteUserConfig = {
  // npm marks a bin as executable only when it first links it.
  plugins: [{ name: 'executable-bin', writeBundle: () => chmod(fromRoot('dist/cli.js'), 0o755) }],
  build: {
    ssr: true,
    target: 'node20',
    outDir: fromRoot('dist'),
    rolldownOptions: {
      input: {
        index: fromRoot('src/index.ts'),
        cli: fromRoot('src/cli/main.ts'),
        thread: fromRoot('src/cli/thread.ts'),
      },
      output: { chunkFileNames: '[name]-[hash].js' },
    },
  },
};

const tests: ViteUserConfig = {
  test: {
    include: ['test/**/*.test.ts'],
    globalSetup: 'test/support/setup.ts',
    testTimeout: 180_000,
    hookTimeout: 180_000,
    // A software adapter runs on every core, but compiles on one.
    maxWorkers: 2,
    // Each file would otherwise load the library anew.
    isolate: false,
  },
};

export default defineConfig(({ mode }) => ({ test: tests, package: packageBuild })[mode] ?? site);
