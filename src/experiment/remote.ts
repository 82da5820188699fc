// Results and errors on their way between threads or processes: the page's worker, and the command's browser.

import { InputError, messageOf } from '../errors.ts';
import type { Result } from './result.ts';

/** The other side already has the experiment, which can be far larger than the rest. */
export type Findings = Omit<Result, 'experiment'>;

export function findingsOf({ experiment: _, ...findings }: Result): Findings {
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

export function withExperiment({ version, ...rest }: Findings, experiment: Result['experiment']): Result {
  return { version, experiment, ...rest };
}
