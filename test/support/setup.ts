// Runs once before the tests and the benchmark.
import { execSync, spawnSync } from 'node:child_process';
import { existsSync } from 'node:fs';
import { Browser, detectBrowserPlatform, install, resolveBuildId } from '@puppeteer/browsers';
import { BROWSER_CACHE, findChrome } from '../../src/cli/chrome.ts';
import { WEBGPU } from './gpu.ts';

/** Only as root, on a system with apt. */
function tryToInstall(name) {
  if (process.getuid?.() !== 0 || !existsSync('/usr/bin/apt-get')) return;
  const env = { ...process.env, DEBIAN_FRONTEND: 'noninteractive' };
  try {
    execSync(`apt-get update -qq && apt-get install -y -qq ${name}`, { stdio: 'inherit', env });
  } catch {
    console.warn(`apt could not install ${name}.`);
  }
}

export async function ensureChrome() {
  if (await findChrome()) return;
  tryToInstall('chromium');
  if (await findChrome()) return;
  const buildId = await resolveBuildId(Browser.CHROME, detectBrowserPlatform(), 'stable');
  await install({ browser: Browser.CHROME, buildId, cacheDir: BROWSER_CACHE });
}

export async function setup() {
  if (WEBGPU !== 'chrome') return;
  await ensureChrome();
  if (spawnSync('parallel', ['--version']).error) tryToInstall('parallel');
  // The browser and command tests use what users get. Vitest's own NODE_ENV would make it a development build.
  execSync('npm run --silent build', { stdio: 'inherit', env: { ...process.env, NODE_ENV: 'production' } });
}
