import * as z from 'zod/mini';
import { TARGET_IDS } from '../../estimators/record.ts';
import type { MechanismTables } from '../../studies/mechanism/tables.ts';
import type { Common, SummaryFormat } from './format.ts';
import { common, short } from './format.ts';

export type MechanismSummary = Common & MechanismTables;

const pair = z.array(z.number()).check(z.length(2));
const shortPairs = (pairs: readonly (readonly number[])[]): number[][] => pairs.map((own) => own.map(short));

/** A link leaves out the posterior and the clouds. */
export const MECHANISM_FORMAT: SummaryFormat<MechanismSummary> = {
  schema: z
    .object({
      ...common,
      latents: z.array(z.string()),
      guide: z.array(z.object({ mean: z.number(), sd: z.number() })),
      replicates: z.number(),
      samples: z.array(z.object({ at: pair, weight: z.number() })),
      estimates: z
        .array(
          z.object({
            estimator: z.string(),
            target: z.enum(TARGET_IDS),
            path: z.array(pair),
            score: z.array(pair),
            cloud: z.array(pair),
            mean: pair,
            sd: pair,
            truth: pair,
          }),
        )
        .check(z.minLength(1)),
    })
    .check(
      z.refine(
        ({ samples, estimates }) =>
          estimates.every(({ path, score }) => path.length === samples.length && score.length === samples.length),
        'each estimator needs a path and a score for each sample.',
      ),
    ),
  pack: (summary) => ({
    ...summary,
    samples: summary.samples.map(({ at, weight }) => ({
      at: at.map((value) => Number(value.toPrecision(7))),
      weight: short(weight),
    })),
    estimates: summary.estimates.map((row) => ({
      ...row,
      path: shortPairs(row.path),
      score: shortPairs(row.score),
      cloud: [],
      mean: row.mean.map(short),
      sd: row.sd.map(short),
      truth: row.truth.map(short),
    })),
  }),
  unpack: (packed) => packed,
  reproduces: (rerun, reported) =>
    reported.estimates.every(({ sd }, n) =>
      sd.every((value, axis) => Math.abs(rerun.estimates[n]?.sd[axis] - value) <= 0.01 * value + 1e-6),
    ),
};
