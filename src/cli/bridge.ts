import type { Failure } from '../experiment/remote.ts';
import type { Findings } from '../experiment/result.ts';
import type { Shard } from '../experiment/shards.ts';
import type { AnyExperiment } from '../experiment/types.ts';
import type { Evaluation } from '../studies/evaluate.ts';

export interface Methods {
  readonly run: Findings;
  readonly shard: Shard;
  readonly evaluate: Evaluation<boolean>;
}

export type Outcome<Value> = { readonly value: Value } | { readonly failure: Failure };

/** What web/headless.ts offers to the command. Everything crosses as JSON text, which puppeteer copies fastest. */
export interface Bridge {
  /** Whether there is a WebGPU device. With `fallBack`, work that is too large for it will move to the CPU. */
  connect(fallBack: boolean): Promise<boolean>;
  /** Adds to the input of the next call. One DevTools message cannot hold a large data set. */
  receive(piece: string): void;
  /** Resolves to an `Outcome`. */
  call(method: keyof Methods): Promise<string>;
}

export interface BridgeWindow {
  bridge: Bridge;
  reportSnapshot(findings: string): Promise<void>;
  reportCheckpoint(base64: string, step: number): Promise<void>;
}

/** The input of `run`. Files are in base64. */
export interface RunCall {
  readonly experiment: AnyExperiment;
  readonly files: readonly (readonly [field: 'images' | 'resume', name: string, base64: string])[];
  readonly wantsCheckpoints: boolean;
}
