import { once } from 'node:events';
import type { Browser, Page } from 'puppeteer-core';
import { fromBase64, toBase64 } from '../data/bytes.ts';
import { errorOf, withExperiment } from '../experiment/remote.ts';
import type { Attachments } from '../studies/vae/study.ts';
import type { BridgeWindow, Methods, Outcome, RunCall } from './bridge.ts';
import { crashOf, launchChrome } from './chrome.ts';
import type { Runner } from './runner.ts';
import { serveSite } from './serve.ts';

declare const window: BridgeWindow;

const PIECE_LENGTH = 8_000_000;
const ADAPTER_MILLISECONDS = 30_000;

async function rejectOnAbort(signal: AbortSignal): Promise<never> {
  if (!signal.aborted) await once(signal, 'abort');
  throw signal.reason;
}

async function call<Method extends keyof Methods>(
  page: Page,
  method: Method,
  input: unknown,
): Promise<Methods[Method]> {
  const text = JSON.stringify(input);
  for (let start = 0; start < text.length; start += PIECE_LENGTH) {
    await page.evaluate((piece) => window.bridge.receive(piece), text.slice(start, start + PIECE_LENGTH));
  }
  const outcome: Outcome<Methods[Method]> = JSON.parse(
    await page.evaluate((name) => window.bridge.call(name), method as keyof Methods),
  );
  if ('failure' in outcome) throw errorOf(outcome.failure);
  return outcome.value;
}

/** Reaches WebGPU through the built site's headless page. Fails if there is no browser or no adapter. */
export async function openBrowserRunner(fallBack: boolean): Promise<Runner> {
  const { server, url } = await serveSite(0);
  let browser: Browser | undefined;
  const close = async (): Promise<void> => {
    await browser?.close();
    server.close();
  };
  try {
    browser = await launchChrome();
    const [page] = await browser.pages();
    const crash = crashOf(page);
    let onFindings = (_: string): void => {};
    await page.exposeFunction('reportSnapshot', (findings: string) => onFindings(findings));
    let onSaved: Attachments['onCheckpoint'];
    await page.exposeFunction('reportCheckpoint', (base64: string, step: number) =>
      onSaved?.(fromBase64(base64), step),
    );
    await page.goto(`${url}headless.html`);
    const connecting = page.evaluate((mayFallBack) => window.bridge.connect(mayFallBack), fallBack);
    const isConnected = await Promise.race([
      connecting,
      rejectOnAbort(AbortSignal.timeout(ADAPTER_MILLISECONDS)).catch(() => false),
    ]);
    if (!isConnected) throw new Error('Chrome has no WebGPU adapter.');
    const callUnlessStopped = <Method extends keyof Methods>(
      method: Method,
      input: unknown,
      signal?: AbortSignal,
    ): Promise<Methods[Method]> =>
      Promise.race([call(page, method, input), crash, ...(signal ? [rejectOnAbort(signal)] : [])]);
    return {
      run: async (experiment, { signal, onSnapshot, onCheckpoint, ...attached }) => {
        const files = (['images', 'resume'] as const).flatMap((field) =>
          attached[field] ? [[field, attached[field].name, toBase64(attached[field].bytes)] as const] : [],
        );
        const input: RunCall = { experiment, files, wantsCheckpoints: onCheckpoint !== undefined };
        onSaved = onCheckpoint;
        onFindings = (findings) => onSnapshot?.(withExperiment(JSON.parse(findings), experiment));
        return withExperiment(await callUnlessStopped('run', input, signal), experiment);
      },
      runShard: (experiment, shard) => callUnlessStopped('shard', { experiment, shard }),
      evaluate: (evaluationCase) => callUnlessStopped('evaluate', evaluationCase),
      close,
    };
  } catch (error) {
    await close();
    throw error;
  }
}
