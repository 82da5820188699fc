import * as z from 'zod/mini';
import type { VaeTables } from '../../studies/vae/tables.ts';
import type { Common, SummaryFormat } from './format.ts';
import { common, each, fixed, interval, number, short, toColumns, unavailable, withRows } from './format.ts';

export type VaeSummary = Common & VaeTables;

const run = { estimator: z.string(), K: z.number() };
const nats = (value: number): number => fixed(value, 2);

export const VAE_FORMAT: SummaryFormat<VaeSummary> = {
  schema: z.object({
    ...common,
    unavailable,
    steps: z.number(),
    resumedAt: z.number(),
    images: z.object({
      height: z.number(),
      width: z.number(),
      training: z.number(),
      heldOut: z.number(),
      fingerprint: z.string(),
    }),
    readings: z.array(
      z.object({ ...run, step: z.number(), bound: number, boundInterval: interval, activeUnits: z.number() }),
    ),
    likelihoods: z.array(
      z.object({ ...run, logLikelihood: number, interval, behind: number, behindInterval: interval }),
    ),
    layers: z.array(
      z.object({
        ...run,
        step: z.number(),
        layer: z.string(),
        totalVariance: number,
        totalVarianceInterval: interval,
        snr: number,
        snrInterval: interval,
      }),
    ),
  }),
  pack: (summary) => ({
    ...summary,
    readings: toColumns(
      summary.readings.map((row) => ({
        ...row,
        bound: row.bound && nats(row.bound),
        boundInterval: each(row.boundInterval, nats),
      })),
    ),
    likelihoods: toColumns(
      summary.likelihoods.map((row) => ({
        ...row,
        logLikelihood: row.logLikelihood && nats(row.logLikelihood),
        interval: each(row.interval, nats),
        behind: row.behind && nats(row.behind),
        behindInterval: each(row.behindInterval, nats),
      })),
    ),
    layers: toColumns(
      summary.layers.map((row) => ({
        ...row,
        totalVariance: row.totalVariance && short(row.totalVariance),
        totalVarianceInterval: each(row.totalVarianceInterval, short),
        snr: row.snr && short(row.snr),
        snrInterval: each(row.snrInterval, short),
      })),
    ),
  }),
  unpack: (packed) => withRows(packed, ['readings', 'likelihoods', 'layers']),
  // Rounding grows through training, so another device agrees only to about a percent.
  reproduces: (rerun, reported) =>
    reported.likelihoods.length === 0
      ? undefined
      : rerun.images.fingerprint === reported.images.fingerprint &&
        reported.likelihoods.every(
          ({ logLikelihood }, n) =>
            Math.abs((rerun.likelihoods[n]?.logLikelihood ?? 0) - (logLikelihood ?? 0)) <=
            0.01 * Math.abs(logLikelihood ?? 0),
        ),
};
