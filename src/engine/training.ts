import type { Job, Lanes } from './job.ts';

/** Kingma and Ba's defaults. */
export const ADAM = { meanDecay: 0.9, squareDecay: 0.999, epsilon: 1e-8 } as const;

export const SCHEDULES = ['constant', 'cosine'] as const;
export type Schedule = (typeof SCHEDULES)[number];

/** One estimator at one K. After the diagnostics, its outputs are the gradient in each coordinate of θ and then φ. */
export interface TrainingJob extends Job {
  readonly lanes: Lanes;
  readonly learningRates: readonly number[];
  /** Multiplies the learning rate of each coordinate. */
  readonly stepScales: Float64Array;
  readonly schedule: Schedule;
  /** The numbers of steps after which the lanes are read, in ascending order. The last is the end. */
  readonly checkpoints: readonly number[];
}

/** Where a job's lanes have got to. */
export interface LaneStates {
  readonly shifts: readonly Float64Array[];
  /** For each lane, the step whose gradient was not finite, counting from 1, or 0. It takes no step after that. */
  readonly divergedAt: readonly number[];
  /** The highest fault that any sample had, or 0. */
  readonly fault: number;
}

/** What multiplies the two running means at a step, counting from 0: Adam's corrections, and the schedule. */
export function stepFactors(
  step: number,
  { schedule, checkpoints }: Pick<TrainingJob, 'schedule' | 'checkpoints'> = { schedule: 'constant', checkpoints: [] },
): [mean: number, square: number] {
  const pace = schedule === 'cosine' ? (1 + Math.cos((Math.PI * step) / checkpoints[checkpoints.length - 1])) / 2 : 1;
  return [pace / (1 - ADAM.meanDecay ** (step + 1)), 1 / (1 - ADAM.squareDecay ** (step + 1))];
}
