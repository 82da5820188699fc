import type { Failure } from '../../src/experiment/remote.ts';
import type { Findings } from '../../src/experiment/result.ts';
import type { AnyExperiment } from '../../src/experiment/types.ts';
import type { Attachments } from '../../src/studies/vae/study.ts';

/** Every request stops the run before it. One without an experiment does only that. */
export interface Request {
  readonly id: number;
  readonly experiment?: AnyExperiment;
  readonly files?: Pick<Attachments, 'images' | 'resume'>;
}

export type Reply = { readonly id: number } & (
  | { readonly findings: Findings; readonly hasDevice: boolean }
  | { readonly checkpoint: Uint8Array<ArrayBuffer> }
  | { readonly failure: Failure }
);
