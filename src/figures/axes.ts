import { clamp, largest, range } from '../math/arrays.ts';
import type { ChartSpec, Curve, Point } from './chart.ts';

const SUPERSCRIPTS = '⁰¹²³⁴⁵⁶⁷⁸⁹';
/** An axis goes no further and no finer than this, so that its padding and its ticks stay within f64. */
const [LARGEST, FINEST] = [1e250, 1e-13];

/** The span of the values, with a little room at each end. */
export function paddedRange(values: readonly number[], isLog: boolean, room: number): [number, number] {
  const scaled = isLog ? values.filter((value) => value > 0).map(Math.log10) : values;
  const most = isLog ? Math.log10(LARGEST) : LARGEST;
  const ends = scaled.length > 0 ? [-largest(scaled.map((value) => -value)), largest(scaled)] : [0, 1];
  const [low, high] = ends.map((end) => clamp(end, -most, most));
  const isFlat = !(high - low > Math.max(1 / LARGEST, FINEST * Math.abs(high)));
  const pad = isFlat ? Math.max(isLog ? 0.3 : 0.5, FINEST * Math.abs(high)) : room * (high - low);
  return isLog ? [10 ** (low - pad), 10 ** (high + pad)] : [low - pad, high + pad];
}

/** What the y axis has to show. A band that plunges toward zero is cut off, or it would flatten the rest. */
export function valuesOf({ curves, logY, floor = -Infinity }: ChartSpec): number[] {
  const values = curves.flatMap(({ points }) =>
    points.flatMap(({ y, interval }) => {
      if (y === null) return interval ? [interval[1]] : [];
      return interval ? [logY ? Math.max(interval[0], y / 3) : interval[0], interval[1]] : [y];
    }),
  );
  return values.map((value) => Math.max(value, floor));
}

/** At most `most` of the values, evenly thinned. */
export function thinned<Item>(values: readonly Item[], most: number): Item[] {
  const step = Math.ceil(values.length / Math.max(1, most));
  return values.filter((_, n) => n % step === 0);
}

export function logTicks(low: number, high: number, most: number): number[] {
  const first = Math.floor(Math.log10(low));
  const decades = range(Math.ceil(Math.log10(high)) - first + 1).map((n) => first + n);
  const ticks = (leading: readonly number[]): number[] =>
    decades
      .flatMap((decade) => leading.map((digit) => Number(`${digit}e${decade}`)))
      .filter((tick) => tick >= low && tick <= high);
  // A range too narrow for those gets even steps, as a linear axis would.
  const step = 10 ** Math.floor(Math.log10((high - low) / 2));
  const even = range(Math.floor(high / step) - Math.ceil(low / step) + 1).map(
    (n) => (Math.ceil(low / step) + n) * step,
  );
  return thinned(
    [[1], [1, 2, 5]].map(ticks).find((found) => found.length >= 3) ?? even.filter((tick) => tick > 0),
    most,
  );
}

/** At most `most` round numbers, evenly spaced. */
export function linearTicks(low: number, high: number, most: number): number[] {
  const unit = 10 ** Math.floor(Math.log10((high - low) / most));
  const step = unit * ([1, 2, 5].find((multiple) => (high - low) / (multiple * unit) <= most) ?? 10);
  return range(Math.floor(high / step) - Math.ceil(low / step) + 1).map((n) => (Math.ceil(low / step) + n) * step);
}

export function formatTick(value: number): string {
  if (value === 0 || (Math.abs(value) >= 1e-3 && Math.abs(value) < 1e4)) return `${Number(value.toPrecision(8))}`;
  const [digits, exponent] = Number(value.toPrecision(8)).toExponential().split('e');
  const power = `10${String(Number(exponent))
    .replace('-', '⁻')
    .replace(/\d/g, (digit) => SUPERSCRIPTS[Number(digit)])}`;
  return digits === '1' ? power : `${digits}×${power}`;
}

/** Runs of neighbouring points that have both a value and an interval. */
export function bandedRuns(points: readonly Point[]): Point[][] {
  const runs: Point[][] = [[]];
  for (const point of points) {
    if (point.y !== null && point.interval) runs[runs.length - 1].push(point);
    else runs.push([]);
  }
  return runs.filter((run) => run.length > 0);
}

/** Each curve's label goes beside its last point. They are pushed apart downward, then back up from `bottom`. */
export function placeLabels(
  curves: readonly Curve[],
  heightOf: (y: number) => number,
  gap: number,
  bottom: number,
): { curve: Curve; top: number }[] {
  const labels = curves
    .flatMap((curve) => {
      const last = curve.points.findLast(({ y, interval }) => y !== null || interval);
      return last && curve.label ? [{ curve, top: heightOf(last.y ?? last.interval?.[1] ?? 0) }] : [];
    })
    .sort((a, b) => a.top - b.top);
  for (let n = 1; n < labels.length; n++) labels[n].top = Math.max(labels[n].top, labels[n - 1].top + gap);
  for (let n = labels.length - 1; n >= 0; n--)
    labels[n].top = Math.min(labels[n].top, (labels[n + 1]?.top ?? bottom + gap) - gap);
  return labels;
}

/** Roughly, at 12 pixels. */
export function widthOf(words: string): number {
  return 7.5 * words.length;
}

/** The width to leave for the labels. */
export function labelRoom(curves: readonly Curve[]): number {
  return 18 + clamp(largest(curves.map(({ label }) => widthOf(label))), 28, 140);
}
