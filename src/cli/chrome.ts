import { accessSync, constants } from 'node:fs';
import { homedir } from 'node:os';
import { delimiter, join } from 'node:path';
import {
  Browser as BrowserKind,
  ChromeReleaseChannel,
  computeSystemExecutablePath,
  getInstalledBrowsers,
} from '@puppeteer/browsers';
import { type Browser, launch, type Page } from 'puppeteer-core';

/** Where `npx @puppeteer/browsers install chrome --path …` should put a browser for the lab to find it. */
export const BROWSER_CACHE = join(homedir(), '.cache', 'puppeteer');

const NAMES_ON_PATH = ['google-chrome', 'google-chrome-stable', 'chromium', 'chromium-browser', 'chrome'];

function allows(path: string, access: number): boolean {
  try {
    accessSync(path, access);
    return true;
  } catch {
    return false;
  }
}

function systemChrome(): string | undefined {
  try {
    return computeSystemExecutablePath({ browser: BrowserKind.CHROME, channel: ChromeReleaseChannel.STABLE });
  } catch {
    return undefined;
  }
}

/** CHROME_PATH if it is set, else a browser on the PATH, the system's Chrome, or one that puppeteer installed. */
export async function findChrome(): Promise<string | undefined> {
  if (process.env.CHROME_PATH) return process.env.CHROME_PATH;
  const folders = (process.env.PATH ?? '').split(delimiter).filter(Boolean);
  const found =
    NAMES_ON_PATH.flatMap((name) => folders.map((folder) => join(folder, name))).find((path) =>
      allows(path, constants.X_OK),
    ) ?? systemChrome();
  if (found) return found;
  const installed = await getInstalledBrowsers({ cacheDir: BROWSER_CACHE });
  return installed.findLast(({ browser }) => browser === BrowserKind.CHROME)?.executablePath;
}

function flags(hasWebGpu: boolean, hardware: boolean): string[] {
  const vulkan = ['--enable-features=Vulkan', '--use-angle=vulkan', '--disable-vulkan-surface'];
  return [
    // The first allows SwiftShader, the adapter of a machine without a GPU.
    hasWebGpu ? '--enable-unsafe-webgpu' : '--disable-features=WebGPUService',
    '--disable-component-update',
    // Chrome would otherwise give no adapter after two crashes of its GPU process.
    '--disable-gpu-process-crash-limit',
    '--disable-domain-blocking-for-3d-apis',
    ...(hardware ? ['--enable-gpu', ...(process.platform === 'linux' ? vulkan : [])] : []),
    // Chrome will not start as root with its sandbox on.
    ...(process.getuid?.() === 0 ? ['--no-sandbox'] : []),
  ];
}

/** Whether to ask Chrome for a hardware adapter. On Linux, asking where there is none can hang it. */
function mayHaveGpu(): boolean {
  if (process.platform !== 'linux') return true;
  return ['/dev/dri/renderD128', '/dev/nvidiactl'].some((device) => allows(device, constants.R_OK | constants.W_OK));
}

export async function launchChrome({ hasWebGpu = true } = {}): Promise<Browser> {
  const executablePath = await findChrome();
  if (!executablePath) throw new Error('Chrome was not found. Install Chrome or Chromium, or name it in CHROME_PATH.');
  // A run can outlast any timeout. The pipe leaves no debugging port open, and Chrome ends when it closes.
  return launch({
    executablePath,
    args: flags(hasWebGpu, hasWebGpu && mayHaveGpu()),
    pipe: true,
    protocolTimeout: 0,
    // A command that keeps its partial result listens for these itself.
    handleSIGINT: process.listenerCount('SIGINT') === 0,
    handleSIGHUP: process.listenerCount('SIGHUP') === 0,
    handleSIGTERM: process.listenerCount('SIGTERM') === 0,
  });
}

/** Rejects if the page crashes. Puppeteer would leave any call to it waiting for ever. */
export function crashOf(page: Page): Promise<never> {
  const crash = new Promise<never>((_, reject) => {
    page.once('error', () => reject(new Error('Chrome crashed, perhaps for lack of memory. Try --backend cpu.')));
  });
  // Nothing may be waiting for it at the time.
  crash.catch(() => {});
  return crash;
}
