import * as z from 'zod/mini';
import { TARGET_IDS } from '../../estimators/record.ts';
import { clamp } from '../../math/arrays.ts';
import { type CoreRow, type GradientRow, type MeanRow, OBJECTIVES, type SnrTables } from '../../studies/snr/tables.ts';
import type { Environment } from '../result.ts';
import { common, each, fixed, interval, number, short, unavailable } from './format.ts';

export type SummaryRow = CoreRow & Partial<GradientRow>;

type LeftOut = 'logWeightHistograms' | 'gradientHistograms' | 'filterEvidence' | 'genealogies';

/** What a page can show of a result. A link holds the parts that are not optional. Every result is also a summary. */
export interface Summary extends Omit<SnrTables, 'gradients' | LeftOut>, Partial<Pick<SnrTables, LeftOut>> {
  readonly gradients: readonly SummaryRow[];
  readonly environment: Environment;
}

const at = z.optional(z.number());
const mean = { at, K: z.number(), mean: number, standardError: number };
const curve = { at, estimator: z.string(), parameter: z.string() };

/** Drops any field that a summary does not have. */
export const summarySchema: z.ZodMiniType<Summary> = z.object({
  ...common,
  replicates: z.number(),
  parameters: z.array(z.object({ name: z.string(), side: z.enum(['theta', 'phi']), shape: z.array(z.number()) })),
  gradients: z.array(
    z.object({
      ...curve,
      K: z.number(),
      target: z.enum(TARGET_IDS),
      totalVariance: number,
      totalVarianceInterval: interval,
      snr: number,
      snrInterval: interval,
      resolved: z.boolean(),
      biased: z.nullable(z.boolean()),
    }),
  ),
  slopes: z.array(z.object({ ...curve, slope: number, interval, range: interval, theory: number })),
  bounds: z.array(z.object({ objective: z.enum(OBJECTIVES), ...mean })),
  ess: z.array(z.object(mean)),
  weights: z.array(z.object({ at, paretoK: number, paretoKInterval: interval, logEvidence: number })),
  unavailable,
});

/** The decimal places that show a mean down to the second digit of its standard error. */
export function decimalsFor({ standardError }: MeanRow): number {
  return standardError && standardError > 1e-7
    ? clamp(1 - Number(standardError.toExponential(1).split('e')[1]), 0, 8)
    : 4;
}

/** Rounds a summary to the digits that are shown, so that a link to it is short and reads the same. */
export function roundSummary(summary: Summary): Summary {
  const roundMean = <Row extends MeanRow>(row: Row): Row => {
    const decimals = decimalsFor(row);
    return {
      ...row,
      mean: row.mean && fixed(row.mean, decimals),
      standardError: row.standardError && fixed(row.standardError, decimals),
    };
  };
  return {
    ...summary,
    gradients: summary.gradients.map((row) => ({
      ...row,
      totalVariance: row.totalVariance && short(row.totalVariance),
      totalVarianceInterval: each(row.totalVarianceInterval, short),
      snr: row.snr && short(row.snr),
      snrInterval: each(row.snrInterval, short),
    })),
    slopes: summary.slopes.map((row) => ({
      ...row,
      slope: row.slope && fixed(row.slope),
      interval: each(row.interval, fixed),
    })),
    bounds: summary.bounds.map(roundMean),
    ess: summary.ess.map(roundMean),
    weights: summary.weights.map((row) => ({
      ...row,
      paretoK: row.paretoK && fixed(row.paretoK, 2),
      paretoKInterval: each(row.paretoKInterval, (end) => fixed(end, 2)),
      logEvidence: row.logEvidence && fixed(row.logEvidence, 4),
    })),
  };
}

/** Whether a rerun found the reported variances and SNRs, to the digits that a link keeps and f32 rounding. */
export function reproduces(rerun: Summary, reported: Summary): boolean {
  const isClose = (a?: number | null, b?: number | null): boolean => (a && b ? Math.abs(a / b - 1) < 0.01 : a === b);
  return (
    rerun.gradients.length === reported.gradients.length &&
    rerun.gradients.every((row, n) => {
      const other = reported.gradients[n];
      return (
        isClose(row.totalVariance, other.totalVariance) &&
        isClose(row.snr, other.snr) &&
        isClose(row.snrInterval?.[1], other.snrInterval?.[1])
      );
    })
  );
}
