const BINS = 32;

/** Counts in equal bins from `from` to `to`. `outside` counts the values beyond them. */
export interface Histogram {
  readonly from: number;
  readonly to: number;
  readonly counts: readonly number[];
  readonly outside: number;
}

/** Leaves out a share of the values at each end, so that one outlier cannot squeeze the rest into a single bin. */
export function histogramOf(values: Float64Array, [below, above]: readonly number[], offset = 0): Histogram {
  const sorted = values.toSorted();
  const inside = sorted.subarray(Math.floor(below * sorted.length), Math.ceil((1 - above) * sorted.length));
  const [from, to] = [inside.at(0) ?? 0, inside.at(-1) ?? 0];
  const counts = new Array<number>(to > from ? BINS : 1).fill(0);
  for (const value of inside)
    counts[to > from ? Math.min(BINS - 1, Math.floor((BINS * (value - from)) / (to - from))) : 0]++;
  return { from: from + offset, to: to + offset, counts, outside: values.length - inside.length };
}
