import * as z from 'zod/mini';
import type { Interval } from '../../studies/estimate.ts';
import type { Environment } from '../result.ts';
import { validate } from '../validate.ts';

export type Fields = Record<string, unknown>;

export interface Common {
  readonly environment: Environment;
  readonly warnings: readonly string[];
}

/** What a link keeps of one study's results. Every result is also a summary. */
export interface SummaryFormat<Summary> {
  /** Drops any field that a summary does not have. */
  readonly schema: z.ZodMiniType<Summary>;
  /** Rounds to the digits that are shown, so that a link is short and reads the same. */
  pack(summary: Summary): Fields;
  unpack(packed: Fields): unknown;
  /** Whether a rerun found what was reported. Nothing if the report was of a run that stopped early. */
  reproduces(rerun: Summary, reported: Summary): boolean | undefined;
}

export const number = z.nullable(z.number());
export const interval = z.nullable(z.tuple([z.number(), z.number()]));
export const unavailable = z.array(z.object({ estimator: z.string(), reason: z.string() }));
export const common = {
  environment: z.object({
    backend: z.enum(['webgpu', 'cpu']),
    adapter: z.string(),
    software: z.boolean(),
    version: z.string(),
  }),
  warnings: z.array(z.string()),
};

/** The significant digits that tables show and links keep. Monte Carlo error is rarely smaller. */
export const DIGITS = 3;

export const short = (value: number): number => Number(value.toPrecision(DIGITS));
export const fixed = (value: number, decimals: number = DIGITS): number => Number(value.toFixed(decimals));
export const each = (pair: Interval | null, round: (value: number) => number): Interval | null =>
  pair && [round(pair[0]), round(pair[1])];

const MOST_ROWS = 200_000;
const MOST_COLUMNS = 32;
const columnsSchema = z.record(z.string(), z.array(z.unknown()).check(z.maxLength(MOST_ROWS)));

/** A link holds a table by column, because deflate then makes it much smaller. */
export function toColumns(rows: readonly object[]): Fields {
  return Object.fromEntries(Object.keys(rows[0] ?? {}).map((name) => [name, rows.map((row) => (row as Fields)[name])]));
}

function toRows(table: unknown): Fields[] {
  const columns = Object.entries(validate(columnsSchema, table, 'a table')).slice(0, MOST_COLUMNS);
  return (columns[0]?.[1] ?? []).map((_, row) =>
    Object.fromEntries(columns.map(([name, values]) => [name, values[row]])),
  );
}

export function withRows(packed: Fields, tables: readonly string[]): Fields {
  return { ...packed, ...Object.fromEntries(tables.map((name) => [name, toRows(packed[name])])) };
}
