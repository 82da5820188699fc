import { clamp } from '../math/arrays.ts';
import type { BatchMoments } from '../math/moments.ts';
import type { Layout } from './layout.ts';
import type { Prepared } from './prepare.ts';
import type { Sampler } from './sampler.ts';

/** Noise from the generator, or given draws, row by row, that every replicate and example then shares. */
export type Noise = { readonly seed: number } | { readonly draws: Float64Array };

export interface Job {
  readonly sampler: Sampler;
  readonly prepared: Prepared;
  readonly layout: Layout;
  readonly replicates: number;
  readonly noise: Noise;
}

/** The moments of a job's outputs over its first `replicates` replicates. */
export interface Tally {
  readonly replicates: number;
  readonly moments: BatchMoments;
  /** The highest fault that any sample had, or 0. Estimates with a faulty sample are not counted in the moments. */
  readonly fault: number;
}

/** A job that has got further. The tally can be read until the job is resumed; reading costs a copy from the device. */
export interface Progress {
  readonly replicates: number;
  tally(): Promise<Tally>;
}

export interface Backend {
  readonly name: 'webgpu' | 'cpu';
  readonly adapter: string;
  /** Whether the adapter imitates a GPU on the processor. */
  readonly software: boolean;
  /** Runs a job in short steps. It throws the signal's reason within one step of an abort. */
  measure(job: Job, signal?: AbortSignal): AsyncIterable<Progress>;
  /** The log weight of each sample of the job's first replicate and example, without the offset. */
  logWeights(job: Job): Promise<Float64Array>;
}

export function seedOf({ noise }: Job): number {
  return 'seed' in noise ? noise.seed : 0;
}

/** A sum at or above this, or not finite, is left out of the moments: its square would overflow f32. */
export const LARGEST_SUM = 2 ** 56;

/** How many independent batches a job's replicates are kept in. Very wide jobs get fewer, to bound memory. */
export function batchesFor({ layout }: Job): number {
  return clamp(Math.floor(8_000_000 / layout.outputs), 4, 32);
}
