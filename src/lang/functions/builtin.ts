import type { Call } from '../translation.ts';
import { arrayRank, type Value } from '../value.ts';

export interface Builtin {
  readonly arity: readonly number[];
  /** Gives nothing when the arguments have the wrong types. */
  readonly apply: (call: Call, ...args: Value[]) => Value | undefined;
  /** Left out where the result is always made of reals. */
  readonly givesInts?: 'always' | 'from ints';
}

export type Builtins = Readonly<Record<string, Builtin>>;

export function taking(arity: number | readonly number[], apply: Builtin['apply']): Builtin {
  return { arity: [arity].flat(), apply };
}

/** Marks a function whose result is made of ints where all its arguments are. */
export function keepingInts(builtin: Builtin): Builtin {
  return { ...builtin, givesInts: 'from ints' };
}

/** A vector, a row vector or an array of numbers. */
export function isList({ shape }: Value): boolean {
  return shape.length === 1;
}

export function isMatrix(value: Value): boolean {
  return value.element === 'matrix' && arrayRank(value) === 0;
}

/** A vector as one column, a row vector as one row, or a matrix as it is. */
export function asMatrix(value: Value): Value | undefined {
  const { element, shape, at } = value;
  if (arrayRank(value) > 0 || shape.length === 0) return undefined;
  if (element === 'vector') return { element: 'matrix', shape: [shape[0], 1], at: ([i]) => at([i]) };
  return element === 'row_vector' ? { element: 'matrix', shape: [1, shape[0]], at: ([, j]) => at([j]) } : value;
}
