import type { AdviseTables } from '../studies/advise/tables.ts';
import type { CaviTables } from '../studies/cavi/tables.ts';
import type { FitTables } from '../studies/fit/tables.ts';
import type { MechanismTables } from '../studies/mechanism/tables.ts';
import type { SnrTables } from '../studies/snr/tables.ts';
import type { TrainTables } from '../studies/train/tables.ts';
import type { VaeTables } from '../studies/vae/tables.ts';
import type { Experiment, ExperimentOf, Study } from './types.ts';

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

export interface TablesOf {
  readonly snr: SnrTables;
  readonly train: TrainTables;
  readonly fit: FitTables;
  readonly advise: AdviseTables;
  readonly cavi: CaviTables;
  readonly vae: VaeTables;
  readonly mechanism: MechanismTables;
}

/** A result without its experiment, which can be far larger than the rest. */
export type Findings<Name extends Study = Study> = TablesOf[Name] & {
  readonly version: Experiment['version'];
  readonly environment: Environment;
  readonly timing: Timing;
  /** The share of the work that is done: 1, unless the run is going on or was stopped. */
  readonly progress: number;
};

export type Result<Name extends Study = 'snr'> = Name extends Study
  ? Findings<Name> & { readonly experiment: ExperimentOf<Name> }
  : never;

export function isResultOf<Name extends Study>(
  study: Name,
  result: Result<Study>,
): result is Result<Study> & Result<Name> {
  return result.experiment.study === study;
}
