import { availableParallelism } from 'node:os';
import { Worker } from 'node:worker_threads';
import type { Threads } from '../cpu/crew.ts';
import { messageOf } from '../errors.ts';
import type { RunOptions } from '../experiment/execute.ts';
import type { Result } from '../experiment/result.ts';
import { evaluate, run } from '../experiment/run.ts';
import { runShard, type Shard, type ShardName } from '../experiment/shards.ts';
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
  runShard(experiment: AnyExperiment, shard: ShardName): Promise<Shard>;
  evaluate(evaluationCase: EvaluationCase): Promise<Evaluation<boolean>>;
  close(): Promise<void>;
}

/** The command is built into dist/, beside this file. */
const THREAD = new URL(/* @vite-ignore */ 'thread.js', import.meta.url);

const threads: Threads = {
  count: availableParallelism(),
  start: (onAnswer, onError) => new Worker(THREAD).on('message', onAnswer).on('error', onError),
};

const IN_PROCESS: Runner = {
  run: (experiment, options) => run<Study>(experiment, { ...options, threads }),
  runShard: (experiment, shard) => runShard(experiment, shard, { threads }),
  evaluate,
  close: async () => {},
};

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
