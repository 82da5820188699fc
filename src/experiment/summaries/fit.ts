import * as z from 'zod/mini';
import { clamp } from '../../math/arrays.ts';
import { GUIDE_FAMILIES } from '../../model/model.ts';
import type { FitFigures, FitTables, PosteriorRow } from '../../studies/fit/tables.ts';
import {
  type Common,
  common,
  DIGITS,
  each,
  fixed,
  interval,
  number,
  type SummaryFormat,
  short,
  toColumns,
  withRows,
} from './format.ts';

export type FitSummary = Common & FitFigures & Partial<FitTables>;

/** The decimal places that show a quantity down to the third digit of its spread. */
export function decimalsBeside(sd: number | null): number {
  return sd ? clamp(DIGITS - 1 - Math.floor(Math.log10(short(sd))), 0, 20) : DIGITS;
}

function roundRow({ name, standardError, ...figures }: PosteriorRow): object {
  const rounded = Object.entries(figures).map(([field, value]) => [
    field,
    value && fixed(value, decimalsBeside(figures.sd)),
  ]);
  return { name, ...Object.fromEntries(rounded), standardError: standardError && short(standardError) };
}

const figures = {
  mean: number,
  sd: number,
  q5: number,
  q25: number,
  q50: number,
  q75: number,
  q95: number,
  standardError: number,
};

export const FIT_FORMAT: SummaryFormat<FitSummary> = {
  schema: z.object({
    ...common,
    posterior: z.array(z.object({ name: z.string(), ...figures })),
    logEvidence: number,
    logEvidenceError: number,
    paretoK: number,
    paretoKInterval: interval,
    weighted: z.number(),
    ess: number,
    quality: z.nullable(z.enum(['good', 'poor'])),
    guide: z.nullable(z.enum([...GUIDE_FAMILIES, 'written'])),
  }),
  pack: (summary) => ({
    ...summary,
    posterior: toColumns(summary.posterior.map(roundRow)),
    paretoKInterval: each(summary.paretoKInterval, (end) => fixed(end, 2)),
  }),
  unpack: (packed) => withRows(packed, ['posterior']),
  reproduces: (rerun, reported) =>
    reported.quality === null
      ? undefined
      : reported.posterior.every(({ mean, sd, standardError }, n) => {
          const distance = Math.abs((rerun.posterior[n]?.mean ?? 0) - (mean ?? 0));
          return distance <= 5 * (standardError ?? 0) + 10 ** -decimalsBeside(sd);
        }),
};
