export function sum(values: Iterable<number>): number {
  let total = 0;
  for (const value of values) total += value;
  return total;
}

export function product(values: readonly number[]): number {
  return values.reduce((total, value) => total * value, 1);
}

export function dot(a: ArrayLike<number>, b: ArrayLike<number>): number {
  let total = 0;
  for (let n = 0; n < a.length; n++) total += a[n] * b[n];
  return total;
}

/** Takes one kind of array, which makes it several times as quick as `dot`. */
export function sumOfSquares(values: Float64Array): number {
  let total = 0;
  for (let n = 0; n < values.length; n++) total += values[n] * values[n];
  return total;
}

export function range(count: number): number[] {
  // Several times as fast as Array.from.
  const indices = new Array<number>(count > 0 ? Math.floor(count) : 0);
  for (let index = 0; index < indices.length; index++) indices[index] = index;
  return indices;
}

export function clamp(value: number, least: number, most: number): number {
  return Math.max(least, Math.min(most, value));
}

/** A number, or arrays of them to any depth. A matrix is an array of rows. */
export type Nested = number | Nested[];

/** Folds values that are stored row by row into their declared shape. */
export function reshape(flat: ArrayLike<number>, shape: readonly number[], start = 0): Nested {
  if (shape.length === 0) return flat[start];
  const inner = shape.slice(1);
  const stride = product(inner);
  return range(shape[0]).map((row) => reshape(flat, inner, start + row * stride));
}

/** The items that share each key, in order of first appearance. */
export function groupBy<Item>(items: readonly Item[], keyOf: (item: Item) => unknown): Item[][] {
  const groups = new Map<unknown, Item[]>();
  for (const item of items) {
    const key = keyOf(item);
    if (!groups.get(key)?.push(item)) groups.set(key, [item]);
  }
  return [...groups.values()];
}

/** `from`, twice that, and so on while they are below `to`, and then `to`. */
export function doublings(from: number, to: number): number[] {
  return [...range(Math.ceil(Math.log2(to / from))).map((power) => from * 2 ** power), to];
}

export function largest(values: Iterable<number>): number {
  let most = -Infinity;
  for (const value of values) most = Math.max(most, value);
  return most;
}

export function logSumOfExps(values: Float64Array): number {
  const top = largest(values);
  return top === -Infinity ? top : top + Math.log(sum(values.map((value) => Math.exp(value - top))));
}

/** The effective sample size of these log weights. */
export function essOf(logWeights: readonly number[]): number {
  const logTotal = logSumOfExps(Float64Array.from(logWeights));
  return 1 / sum(logWeights.map((value) => Math.exp(2 * (value - logTotal))));
}
