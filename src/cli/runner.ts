import { messageOf } from '../errors.ts';
import type { RunOptions } from '../experiment/execute.ts';
import type { Result } from '../experiment/result.ts';
import { evaluate, run } from '../experiment/run.ts';
import type { AnyExperiment, EvaluationCase, Study } from '../experiment/types.ts';
import type { Evaluation } from '../studies/evaluate.ts';
import type { Attachments } from '../studies/vae/study.ts';

export const BACKENDS = ['auto', 'webgpu', 'cpu'] as const;
export type BackendChoice = (typeof BACKENDS)[number];

/** The library, in this process or in a browser. */
export interface Runner {
  run(
    experiment: AnyExperiment,
    options: Pick<RunOptions<Study>, 'signal' | 'onSnapshot' | keyof Attachments>,
  ): Promise<Result<Study>>;
  evaluate(evaluationCase: EvaluationCase): Promise<Evaluation<boolean>>;
  close(): Promise<void>;
}

const IN_PROCESS: Runner = { run, evaluate, close: async () => {} };

async function openRunner(choice: BackendChoice): Promise<Runner> {
  if (choice === 'cpu') return IN_PROCESS;
  try {
    // Loading puppeteer takes longer than many whole commands.
    return await (await import('./browser-runner.ts')).openBrowserRunner(choice === 'auto');
  } catch (error) {
    if (choice === 'webgpu') throw error;
    console.error(`${messageOf(error).split('\n')[0]} Running on the CPU instead.`);
    return IN_PROCESS;
  }
}

export async function withRunner<Found>(
  choice: BackendChoice,
  work: (runner: Runner) => Promise<Found>,
): Promise<Found> {
  const runner = await openRunner(choice);
  try {
    return await work(runner);
  } finally {
    await runner.close();
  }
}
