// Results and errors on their way between threads or processes: the page's worker, and the command's browser.

import { InputError, messageOf } from '../errors.ts';
import type { Findings, Result } from './result.ts';
import type { AnyExperiment, Study } from './types.ts';

/** The other side already has the experiment. */
export function findingsOf({ experiment: _, ...findings }: Result<Study>): Findings {
  return findings;
}

export interface Failure {
  readonly message: string;
  readonly isBadInput: boolean;
}

export function failureOf(error: unknown): Failure {
  return { message: messageOf(error), isBadInput: error instanceof InputError };
}

export function errorOf({ message, isBadInput }: Failure): Error {
  return isBadInput ? new InputError(message) : new Error(message);
}

export function withExperiment({ version, ...rest }: Findings, experiment: AnyExperiment): Result<Study> {
  return { version, experiment, ...rest } as Result<Study>;
}
