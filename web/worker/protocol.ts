import type { Failure, Findings } from '../../src/experiment/remote.ts';
import type { Experiment } from '../../src/index.ts';

/** Every request stops the run before it. One without an experiment does only that. */
export interface Request {
  readonly id: number;
  readonly experiment?: Experiment;
}

export type Reply = { readonly id: number } & (
  | { readonly findings: Findings; readonly hasDevice: boolean }
  | { readonly failure: Failure }
);
