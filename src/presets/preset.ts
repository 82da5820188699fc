import type { ExperimentInput, Study } from '../experiment/types.ts';
import { doublings } from '../math/arrays.ts';

/** A link to a preset holds only its id, so a released preset never changes its numbers: add a new one instead. */
export interface Preset {
  readonly id: string;
  readonly title: string;
  /** What the problem is, and what to look for. */
  readonly description: string;
  readonly experiment: () => { [Name in Study]: ExperimentInput<Name> }[Study];
}

/** 1, 2, 4, …, `largest`. */
export function powersOfTwo(largest: number): number[] {
  return doublings(1, largest);
}

/** Generated numbers are rounded, so that they do not depend on the last bit of an engine's `Math.log`. */
export function rounded(value: number): number {
  return Number(value.toFixed(5));
}
