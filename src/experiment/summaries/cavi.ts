import * as z from 'zod/mini';
import type { CaviTables, Moments } from '../../studies/cavi/tables.ts';
import { METHODS } from '../../studies/cavi/tables.ts';
import { decimalsBeside } from './fit.ts';
import type { Common, SummaryFormat } from './format.ts';
import { common, fixed, number, short, toColumns, withRows } from './format.ts';
import { NAT_DECIMALS } from './train.ts';

export type CaviSummary = Common & CaviTables;

const numbers = z.array(z.number());
const moments = { mean: z.number(), sd: z.number() };

function roundMoments<Row extends Moments>(row: Row): Row {
  return { ...row, mean: fixed(row.mean, decimalsBeside(row.sd)), sd: short(row.sd) };
}

const nats = (value: number | null): number | null => value && fixed(value, NAT_DECIMALS);

/** A link leaves out every shape and draw. Its factors are drawn as Gaussians until it is rerun. */
export const CAVI_FORMAT: SummaryFormat<CaviSummary> = {
  schema: z.object({
    ...common,
    updates: z.enum(['exact', 'quadrature', 'quasi-random']),
    latents: z.array(z.string()).check(z.minLength(1)),
    start: z.array(z.object(moments)),
    startElbo: number,
    elbo: numbers,
    quadratureErrors: numbers,
    steps: z.array(z.object({ latent: z.number(), ...moments })),
    factors: z.array(z.object({ name: z.string(), ...moments })),
    logEvidence: number,
    logEvidenceError: number,
    comparison: z.array(
      z.object({
        method: z.enum(METHODS),
        K: number,
        bound: number,
        standardError: number,
        mean: numbers,
        sd: numbers,
      }),
    ),
  }),
  pack: (summary) => ({
    ...summary,
    startElbo: nats(summary.startElbo),
    elbo: summary.elbo.map(nats),
    quadratureErrors: summary.quadratureErrors.map((error) => Number(error.toPrecision(2))),
    steps: toColumns(summary.steps.map(roundMoments)),
    factors: toColumns(summary.factors.map(roundMoments)),
    comparison: toColumns(
      summary.comparison.map((row) => ({
        ...row,
        bound: nats(row.bound),
        standardError: nats(row.standardError),
        mean: row.mean.map((mean, n) => fixed(mean, decimalsBeside(row.sd[n]))),
        sd: row.sd.map(short),
      })),
    ),
  }),
  unpack: (packed) => withRows(packed, ['steps', 'factors', 'comparison']),
  reproduces: (rerun, reported) =>
    rerun.elbo.length === reported.elbo.length
      ? rerun.elbo.every(
          (elbo, n) => Math.abs(elbo - reported.elbo[n]) < 2 * rerun.quadratureErrors[n] + 10 ** -NAT_DECIMALS,
        )
      : undefined,
};
