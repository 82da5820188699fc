// How figures are written, so that the page and the command show the same text.

import { InputError } from '../errors.ts';
import { doublings } from '../math/arrays.ts';
import type { Figure, Interval } from '../studies/estimate.ts';
import type { MeanRow, SlopeRow, WeightsRow } from '../studies/snr/tables.ts';
import type { Environment } from './result.ts';
import { DIGITS } from './summaries/format.ts';
import { decimalsFor } from './summaries/snr.ts';

export const UNDEFINED = '–';

export const SIDE_NAMES = { phi: 'guide φ', theta: 'model θ' } as const;

export function formatFigure(value: number | null): string {
  if (value === null) return UNDEFINED;
  const size = Math.abs(Number(value.toPrecision(DIGITS)));
  if (size === 0) return '0';
  return size < 1e-3 || size >= 1e3 ? value.toExponential(DIGITS - 1).replace('e+', 'e') : value.toPrecision(DIGITS);
}

export function formatInterval(interval: Interval | null, format: (value: number) => string = formatFigure): string {
  return interval ? `${format(interval[0])} to ${format(interval[1])}` : UNDEFINED;
}

/** A figure, or its upper bound where it is not resolved. */
export function formatMeasured({ value, interval }: Figure): string {
  return value === null && interval ? `< ${formatFigure(interval[1])}` : formatFigure(value);
}

export function formatParetoK({ paretoK, paretoKInterval }: Omit<WeightsRow, 'logEvidence'>): string {
  const twoPlaces = (value: number): string => value.toFixed(2);
  return paretoK === null
    ? 'not defined for these weights'
    : `${twoPlaces(paretoK)} (${formatInterval(paretoKInterval, twoPlaces)})`;
}

export function formatSigned(value: number | null, decimals = DIGITS): string {
  if (value === null) return UNDEFINED;
  const size = Math.abs(value).toFixed(decimals);
  return Number(size) === 0 ? size : `${value < 0 ? '-' : '+'}${size}`;
}

export function formatRange({ range: span }: SlopeRow): string {
  return formatInterval(span, String);
}

export function formatMean(row: MeanRow): string {
  if (row.mean === null) return UNDEFINED;
  const decimals = decimalsFor(row);
  return row.mean.toFixed(decimals) + (row.standardError !== null ? ` ± ${row.standardError.toFixed(decimals)}` : '');
}

export function formatEnvironment({ backend, adapter, software }: Environment): string {
  return backend === 'cpu' ? adapter : `WebGPU on ${adapter}${software ? ' (a software adapter)' : ''}`;
}

export function wordsIn(list: string): string[] {
  return list.split(/[\s,;]+/).filter(Boolean);
}

/** Reads "1, 5, 50", where "1..64" stands for 1, 2, 4, …, 64. */
export function parseKList(text: string): number[] {
  return wordsIn(text.replace(/\s*\.\.+\s*/g, '..')).flatMap((item) => {
    const [, from, to = from] = /^([1-9]\d{0,9})(?:\.\.([1-9]\d{0,9}))?$/.exec(item) ?? [];
    if (!from || Number(to) < Number(from))
      throw new InputError(`K: "${item}" is not a positive whole number or a range such as 1..1024.`);
    return doublings(Number(from), Number(to));
  });
}

export function formatKList(K: readonly number[]): string {
  const doubles = K.length > 3 && K.every((k, n) => n === 0 || k === 2 * K[n - 1]);
  return doubles ? `${K[0]}..${K.at(-1)}` : K.join(', ');
}
