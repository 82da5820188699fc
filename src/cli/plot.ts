import { PNG_SCALE, plotOf } from '../figures/export.ts';
import type { Shared } from '../sharing/link.ts';
import { writeAtomically } from './files.ts';

/** Chrome draws a PNG, so that it is the same as the page's. */
async function toPng({ svg, width, height }: ReturnType<typeof plotOf>): Promise<Uint8Array> {
  const { crashOf, launchChrome } = await import('./chrome.ts');
  const browser = await launchChrome({ hasWebGpu: false });
  try {
    const [page] = await browser.pages();
    await page.setViewport({ width, height, deviceScaleFactor: PNG_SCALE });
    await page.setContent(`<!doctype html><body style="margin: 0; overflow: hidden">${svg}`);
    return await Promise.race([page.screenshot(), crashOf(page)]);
  } finally {
    await browser.close();
  }
}

export async function savePlot(path: string, shown: Shared): Promise<void> {
  const plot = plotOf(shown);
  await writeAtomically(path, /\.png$/i.test(path) ? await toPng(plot) : plot.svg);
}
