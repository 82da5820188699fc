import * as z from 'zod/mini';
import { type AdviseTables, type CandidateRow, VERDICTS } from '../../studies/advise/tables.ts';
import { type Common, common, each, type SummaryFormat, short, toColumns, withRows } from './format.ts';
import { packRace, race } from './train.ts';

export type AdviseSummary = Common & AdviseTables;

const choice = { estimator: z.string(), K: z.number(), M: z.number() };
const FIGURES = ['seconds', 'early', 'midway', 'late', 'noise'] as const;
const figures = { seconds: z.number(), early: z.number(), midway: z.number(), late: z.number(), noise: z.number() };

function roundRow(row: CandidateRow): object {
  return {
    ...row,
    ...Object.fromEntries(FIGURES.map((name) => [name, short(row[name])])),
    noiseInterval: each(row.noiseInterval, short),
  };
}

export const ADVISE_FORMAT: SummaryFormat<AdviseSummary> = {
  schema: z.object({
    ...common,
    recommendation: z.nullable(z.object(choice)),
    verdict: z.nullable(z.enum(VERDICTS)),
    reason: z.string(),
    candidates: z.array(
      z.object({ ...choice, ...figures, noiseInterval: z.tuple([z.number(), z.number()]), biased: z.boolean() }),
    ),
    ...race,
  }),
  pack: (summary) => ({ ...summary, ...packRace(summary), candidates: toColumns(summary.candidates.map(roundRow)) }),
  unpack: (packed) => withRows(packed, ['candidates', 'standings', 'curves']),
  // M comes from timings, which differ between machines.
  reproduces: ({ recommendation: found }, { recommendation: reported }) =>
    reported ? found?.estimator === reported.estimator && found.K === reported.K : undefined,
};
