import { clamp } from '../math/arrays.ts';
import type { BatchMoments } from '../math/moments.ts';
import type { DenseJob, DenseRunner } from './dense/runner.ts';
import type { PointJob } from './density.ts';
import type { Job } from './job.ts';
import type { Prepared } from './prepare.ts';
import type { LaneStates, TrainingJob } from './training.ts';

/** What a job's first `replicates` replicates have given. */
export interface Tally {
  readonly replicates: number;
  readonly moments: BatchMoments;
  /** The highest fault that any sample had, or 0. Estimates with a faulty sample are not counted in the moments. */
  readonly fault: number;
  /** Without the offset. Only those of finished replicates are filled in. A faulty one is beyond LARGEST_SUM. */
  readonly logWeights: Float64Array;
  /** The values of each traced output in turn, filled in and marked in the same way. */
  readonly traces: Float64Array;
}

/** A job that has got further. The tally can be read until the job is resumed; reading costs a copy from the device. */
export interface Progress {
  readonly replicates: number;
  tally(): Promise<Tally>;
}

/** Holds what it takes to run one routine on points, until it is closed. */
export interface PointRunner {
  /** `deviations` has one point after another, and the results come back in the same way. */
  evaluate(prepared: Prepared, deviations: Float64Array): Promise<Float64Array>;
  close(): void;
}

export interface Backend {
  readonly name: 'webgpu' | 'cpu';
  readonly adapter: string;
  /** Whether the adapter imitates a GPU on the processor. */
  readonly software: boolean;
  /** Runs a job in short steps. It throws the signal's reason within one step of an abort. */
  measure(job: Job, signal?: AbortSignal): AsyncIterable<Progress>;
  /** Takes Adam's steps in every lane, and stops to be read at each of the job's checkpoints. */
  train(job: TrainingJob, signal?: AbortSignal): AsyncGenerator<LaneStates, void>;
  openPoints(job: PointJob, signal?: AbortSignal): Promise<PointRunner>;
  openDense(job: DenseJob, signal?: AbortSignal): Promise<DenseRunner>;
}

/** A sum at or above this, or not finite, is left out of the moments: its square would overflow f32. */
const LARGEST_SUM = 2 ** 56;

export function isSound(value: number): boolean {
  return Math.abs(value) < LARGEST_SUM;
}

/** How many independent batches a job's replicates are kept in. Very wide jobs get fewer, to bound memory. */
export function batchesAcross(outputs: number): number {
  return clamp(Math.floor(8_000_000 / outputs), 4, 32);
}

/** Runs a job to its end. */
export async function tallyOf(backend: Backend, job: Job, signal?: AbortSignal): Promise<Tally> {
  for await (const { replicates, tally } of backend.measure(job, signal)) {
    if (replicates === job.replicates) return await tally();
  }
  throw new Error('The backend ended before the last replicate.');
}
