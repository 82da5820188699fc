// Runs once before the tests and the benchmark.
import { execSync } from 'node:child_process';
import { existsSync } from 'node:fs';
import { Browser, detectBrowserPlatform, install, resolveBuildId } from '@puppeteer/browsers';
import { BROWSER_CACHE, findChrome } from '../../src/cli/chrome.ts';

export async function ensureChrome() {
  if (await findChrome()) return;
  if (process.getuid?.() === 0 && existsSync('/usr/bin/apt-get')) {
    const env = { ...process.env, DEBIAN_FRONTEND: 'noninteractive' };
    try {
      execSync('apt-get update -qq && apt-get install -y -qq chromium', { stdio: 'inherit', env });
    } catch {
      console.warn('apt could not install Chromium. Downloading Chrome instead.');
    }
    if (await findChrome()) return;
  }
  const buildId = await resolveBuildId(Browser.CHROME, detectBrowserPlatform(), 'stable');
  await install({ browser: Browser.CHROME, buildId, cacheDir: BROWSER_CACHE });
}

export async function setup() {
  await ensureChrome();
  // The browser and command tests use what users get. Vitest's own NODE_ENV would make it a development build.
  execSync('npm run --silent build', { stdio: 'inherit', env: { ...process.env, NODE_ENV: 'production' } });
}
