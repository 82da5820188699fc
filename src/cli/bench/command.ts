// Every timing starts in a new browser or process, so that it includes compiling the program and its shaders.

import { execFile } from 'node:child_process';
import { mkdtemp, readFile, rm, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { InputError } from '../../errors.ts';
import { formatEnvironment } from '../../experiment/format.ts';
import type { Result } from '../../experiment/result.ts';
import { parseExperiment } from '../../experiment/schema.ts';
import type { AnyExperiment } from '../../experiment/types.ts';
import { createLink } from '../../sharing/link.ts';
import { launchChrome } from '../chrome.ts';
import { serveSite } from '../serve.ts';
import { layOut } from '../terminal.ts';
import { JOBS } from './jobs.ts';

type BackendName = 'webgpu' | 'cpu';

/** In seconds. The library's time is that of `run`, inside the command. */
interface Times {
  readonly job: string;
  readonly adapter: string;
  readonly library: number;
  readonly command: number;
  readonly page: number;
}

const secondsSince = (start: number): number => (performance.now() - start) / 1000;

async function timeCommand(experiment: AnyExperiment, backend: BackendName): Promise<Omit<Times, 'job' | 'page'>> {
  const folder = await mkdtemp(join(tmpdir(), 'estimator-lab-'));
  try {
    const [input, output] = [join(folder, 'experiment.json'), join(folder, 'result.json')];
    await writeFile(input, JSON.stringify(experiment));
    const started = performance.now();
    await promisify(execFile)(process.execPath, [process.argv[1], 'run', input, '--backend', backend, '--out', output]);
    const command = secondsSince(started);
    const { environment, timing }: Result = JSON.parse(await readFile(output, 'utf8'));
    return { adapter: formatEnvironment(environment), library: timing.seconds, command };
  } finally {
    await rm(folder, { recursive: true });
  }
}

/** From opening the link to the finished view. */
async function timePage(link: string, backend: BackendName): Promise<number> {
  const browser = await launchChrome({ hasWebGpu: backend === 'webgpu' });
  try {
    const [page] = await browser.pages();
    const started = performance.now();
    await page.goto(link);
    // The page shows its first preset's name until the link has been read.
    await page.waitForSelector('[name="preset"] option[disabled]');
    await page.click('.action');
    await page.waitForSelector('main:is([data-status="finished"], [data-status="failed"])', { timeout: 0 });
    const seconds = secondsSince(started);
    const problem = await (await page.$('.problem'))?.evaluate(({ textContent }) => textContent);
    if (problem) throw new Error(`The page failed: ${problem}`);
    return seconds;
  } finally {
    await browser.close();
  }
}

function formatTimes(rows: readonly Times[]): string {
  const column = (way: 'library' | 'command' | 'page'): string[] => [way, ...rows.map((row) => row[way].toFixed(1))];
  const names = ['Job', ...rows.map(({ job }) => job)];
  return `Seconds, with ${rows[0].adapter}\n\n${layOut([names, column('library'), column('command'), column('page')], Infinity)}\n`;
}

export async function benchCommand(
  words: readonly string[],
  flags: { backend?: BackendName; json?: boolean },
): Promise<void> {
  const jobs = Object.keys(JOBS).filter((job) => words.length === 0 || words.some((word) => job.includes(word)));
  if (jobs.length === 0) throw new InputError(`No job has such a name. They are:\n${Object.keys(JOBS).join('\n')}`);
  const { server, url } = await serveSite(0);
  const all: Times[] = [];
  try {
    for (const backend of flags.backend ? [flags.backend] : (['webgpu', 'cpu'] as const)) {
      for (const job of jobs) {
        console.error(`${backend}, ${job}`);
        const experiment = parseExperiment(JOBS[job]() as unknown);
        all.push({
          job,
          ...(await timeCommand(experiment, backend)),
          page: await timePage(await createLink({ experiment }, url), backend),
        });
      }
      if (!flags.json) console.log(formatTimes(all.slice(-jobs.length)));
    }
  } finally {
    server.close();
  }
  if (flags.json) console.log(JSON.stringify(all));
}
