import type { SnrTables } from '../studies/tables.ts';
import type { Experiment } from './schema.ts';

export interface Environment {
  readonly backend: 'webgpu' | 'cpu';
  readonly adapter: string;
  /** Whether the adapter imitates a GPU on the processor. */
  readonly software: boolean;
  /** Of the lab. */
  readonly version: string;
}

export interface Timing {
  /** From the start of compiling to the last statistic. */
  readonly seconds: number;
  readonly samples: number;
  readonly samplesPerSecond: number;
}

export interface Result extends SnrTables {
  readonly version: Experiment['version'];
  readonly experiment: Experiment;
  readonly environment: Environment;
  readonly timing: Timing;
  /** The share of the work that is done: 1, unless the run is going on or was stopped. */
  readonly progress: number;
  /** Which examples were measured, counting from 1, when `batchSize` leaves some out. */
  readonly batch?: readonly number[];
}
