import type { Backend } from '../engine/backend.ts';

/** What a study runs on, and how much it has drawn. */
export interface Work {
  readonly backend: Backend;
  readonly signal?: AbortSignal;
  samples: number;
  /** Warnings about how the work was done. */
  readonly notes: Set<string>;
}

/** Says that a share of the work, below 1, is done. The tables take time to make, so they are made only if wanted. */
export type Report<Tables> = (progress: number, tables: () => Tables | Promise<Tables>) => Promise<void>;

export async function unreported(): Promise<void> {}
