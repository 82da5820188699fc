// The form of an `snr` summary inside a link. Each interval goes as a distance from its figure, which is shorter.

import type { Interval } from '../../studies/estimate.ts';
import { type Fields, type SummaryFormat, toColumns, withRows } from './format.ts';
import { reproduces, roundSummary, type Summary, summarySchema } from './snr.ts';

type Figure = number | null;

const TABLES = ['gradients', 'slopes', 'bounds', 'ess', 'weights'] as const;
const FIGURES = ['snr', 'totalVariance'] as const;

/** Numbers the positive three-digit figures in order, with 1.00 at 0. */
function toRank(figure: number): number {
  const [digits, exponent] = figure.toExponential(2).split('e');
  return 900 * Number(exponent) + Math.round(100 * Number(digits)) - 100;
}

function fromRank(rank: number): number {
  const exponent = Math.floor(rank / 900);
  return Number(`${rank - 900 * exponent + 100}e${exponent - 2}`);
}

/** Beside a positive figure, an interval becomes the distance of each end from it, in ranks. */
function packInterval(name: string, figure: Figure, interval: Interval | null): Fields {
  const ends = figure && interval?.[0] ? interval.map((end) => Math.abs(toRank(end) - toRank(figure))) : undefined;
  return {
    [`${name}Interval`]: ends ? null : interval,
    [`${name}Down`]: ends?.[0] ?? null,
    [`${name}Up`]: ends?.[1] ?? null,
  };
}

function unpackInterval(name: string, row: Fields): Fields {
  const [figure, down, up] = [row[name], row[`${name}Down`], row[`${name}Up`]];
  if (typeof figure !== 'number' || typeof down !== 'number' || typeof up !== 'number') return {};
  return { [`${name}Interval`]: [fromRank(toRank(figure) - down), fromRank(toRank(figure) + up)] };
}

function pack(summary: Summary): Fields {
  const rounded = roundSummary(summary);
  const gradients = rounded.gradients.map((row) =>
    Object.assign({ ...row }, ...FIGURES.map((name) => packInterval(name, row[name], row[`${name}Interval`]))),
  );
  const tables = { ...rounded, gradients };
  return { ...rounded, ...Object.fromEntries(TABLES.map((name) => [name, toColumns(tables[name])])) };
}

function unpack(packed: Fields): Fields {
  const tables = withRows(packed, TABLES);
  const gradients = (tables.gradients as Fields[]).map((row) =>
    Object.assign(row, ...FIGURES.map((name) => unpackInterval(name, row))),
  );
  return { ...tables, gradients };
}

export const SNR_FORMAT: SummaryFormat<Summary> = {
  schema: summarySchema,
  pack,
  unpack,
  reproduces: (rerun, reported) => (rerun.replicates === reported.replicates ? reproduces(rerun, reported) : undefined),
};
