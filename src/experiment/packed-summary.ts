// The form of a summary inside a link. Tables go by column, and each interval as a distance from its figure,
// because deflate then makes them much smaller.

import * as z from 'zod/mini';
import type { Interval } from '../studies/estimate.ts';
import { roundSummary, type Summary, summarySchema } from './summary.ts';
import { validate } from './validate.ts';

type Fields = Record<string, unknown>;
type Figure = number | null;

const TABLES = ['gradients', 'slopes', 'bounds', 'ess', 'weights'] as const;
const FIGURES = ['snr', 'totalVariance'] as const;
const MOST_ROWS = 200_000;
const MOST_COLUMNS = 32;

const columnsSchema = z.record(z.string(), z.array(z.unknown()).check(z.maxLength(MOST_ROWS)));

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

function toColumns(rows: readonly object[]): Fields {
  return Object.fromEntries(Object.keys(rows[0] ?? {}).map((name) => [name, rows.map((row) => (row as Fields)[name])]));
}

function toRows(table: unknown): Fields[] {
  const columns = Object.entries(validate(columnsSchema, table, 'a table')).slice(0, MOST_COLUMNS);
  return (columns[0]?.[1] ?? []).map((_, row) =>
    Object.fromEntries(columns.map(([name, values]) => [name, values[row]])),
  );
}

export function packSummary(summary: Summary): Fields {
  const rounded = roundSummary(validate(summarySchema, summary, 'result'));
  const gradients = rounded.gradients.map((row) =>
    Object.assign({ ...row }, ...FIGURES.map((name) => packInterval(name, row[name], row[`${name}Interval`]))),
  );
  const tables = { ...rounded, gradients };
  return { ...rounded, ...Object.fromEntries(TABLES.map((name) => [name, toColumns(tables[name])])) };
}

export function unpackSummary(packed: Fields): Summary {
  const tables = Object.fromEntries(TABLES.map((name) => [name, toRows(packed[name])]));
  const gradients = tables.gradients.map((row) =>
    Object.assign(row, ...FIGURES.map((name) => unpackInterval(name, row))),
  );
  return validate(summarySchema, { ...packed, ...tables, gradients }, 'summary');
}
