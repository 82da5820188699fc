// The tables of the train, fit and advise studies as text, so that the page and the command show the same.

import { TARGETS } from '../estimators/targets.ts';
import { formatCount } from '../limits.ts';
import { type CandidateRow, type Choice, STAGES } from '../studies/advise/tables.ts';
import type { CaviTables, MethodRow, Moments } from '../studies/cavi/tables.ts';
import type { Interval } from '../studies/estimate.ts';
import { type FitFigures, QUANTILES } from '../studies/fit/tables.ts';
import type { MechanismTables } from '../studies/mechanism/tables.ts';
import type { Band, StandingRow, TrainTables, YardstickName } from '../studies/train/tables.ts';
import type { LayerRow, VaeTables } from '../studies/vae/tables.ts';
import { formatFigure, formatInterval, formatMeasured, formatParetoK, UNDEFINED } from './format.ts';
import { decimalsBeside } from './summaries/fit.ts';
import { NAT_DECIMALS } from './summaries/train.ts';
import type { VaeExperiment } from './types.ts';

/** The first cell of each row names it. */
export interface Sheet {
  readonly headings: readonly string[];
  readonly rows: readonly (readonly string[])[];
}

export const YARDSTICK_NAMES = { bound: 'Bound', elbo: 'ELBO', kl: 'Exact KL' } as const;

const MINUS_ZERO = /^-(?=[0.]*$)/;

export function formatNats(value: number | null, interval: Interval | null, decimals = NAT_DECIMALS): string {
  if (value === null) return UNDEFINED;
  const [shown, top] = [value, interval?.[1]].map((own) => own?.toFixed(decimals).replace(MINUS_ZERO, ''));
  return top === undefined ? `${shown}` : `${shown} ± ${(Number(top) - Number(shown)).toFixed(decimals)}`;
}

export function formatReading(band: Band, name: YardstickName): string {
  return name === 'kl' ? formatFigure(band.kl) : formatNats(band[name], band[`${name}Interval`]);
}

function formatPlace({ behind, behindInterval }: StandingRow, place: number): string {
  if (behind === null) return UNDEFINED;
  if (place === 0) return 'leads';
  return `${formatNats(behind, behindInterval)}${behindInterval && behindInterval[0] <= 0 ? ' (level)' : ''}`;
}

export function standingsSheet(standings: readonly StandingRow[]): Sheet {
  const names = (['bound', 'elbo', 'kl'] as const).filter((name) => standings.some((row) => row[name] !== null));
  const hasDiverged = standings.some(({ diverged }) => diverged > 0);
  return {
    headings: [
      'Estimator',
      'K',
      'Learning rate',
      ...names.map((name) => YARDSTICK_NAMES[name]),
      'Behind the leader',
      ...(hasDiverged ? ['Diverged'] : []),
    ],
    rows: standings.map((row, place) => [
      row.estimator,
      `${row.K}`,
      `${row.learningRate}`,
      ...names.map((name) => formatReading(row, name)),
      formatPlace(row, place),
      ...(hasDiverged ? [`${row.diverged}`] : []),
    ]),
  };
}

export function posteriorSheet({ posterior }: FitFigures): Sheet {
  const quantiles = Object.keys(QUANTILES) as (keyof typeof QUANTILES)[];
  return {
    headings: ['Name', 'Mean', 'sd', ...quantiles.map((name) => `${name.slice(1)}%`)],
    rows: posterior.map((row) => [
      row.name,
      ...(['mean', 'sd', ...quantiles] as const).map(
        (field) => row[field]?.toFixed(decimalsBeside(row.sd)).replace(MINUS_ZERO, '') ?? UNDEFINED,
      ),
    ]),
  };
}

export function fitFacts(fit: FitFigures): [name: string, text: string][] {
  return [
    ['Fit', `${fit.quality}`],
    ['Guide', `${fit.guide}`],
    ['Log evidence', `${fit.logEvidence?.toFixed(3)} ± ${fit.logEvidenceError?.toFixed(3)}`],
    ['Pareto k̂', formatParetoK(fit)],
    ['Effective draws', `${formatCount(Math.round(fit.ess ?? 0))} of ${formatCount(fit.weighted)}`],
  ];
}

export function formatChoice({ estimator, K, M }: Choice): string {
  return `Use ${estimator} with K = ${K} and M = ${M}.`;
}

export function candidatesSheet(candidates: readonly CandidateRow[]): Sheet {
  return {
    headings: ['Estimator', 'K', 'M', 'µs each', 'Early', 'Midway', 'Late', 'Overall', '95% interval', 'Bias'],
    rows: candidates.map((row) => [
      row.estimator,
      `${row.K}`,
      `${row.M}`,
      ...[1e6 * row.seconds, ...STAGES.map((stage) => row[stage]), row.noise].map(formatFigure),
      formatInterval(row.noiseInterval),
      row.biased ? 'biased' : 'none found',
    ]),
  };
}

/** Says which examples a reading covers, if that is not all of them. */
export function onExamples({ examplesRead }: Pick<TrainTables, 'examplesRead'>, reading: 'trace' | 'final'): string {
  const count = examplesRead[reading];
  return count < examplesRead.of ? `, on ${formatCount(count)} of the ${formatCount(examplesRead.of)} examples` : '';
}

export const UPDATE_NAMES: Readonly<Record<CaviTables['updates'], string>> = {
  exact: 'exact Gaussian updates',
  quadrature: 'free-form factors, by quadrature',
  'quasi-random': 'free-form factors, on quasi-random points',
};

export function methodName({ method, K }: MethodRow): string {
  return {
    cavi: 'Coordinate ascent',
    'mean-field': 'Mean-field guide',
    'full-rank': 'Full-rank guide',
    weighted: `Weighted, K = ${K}`,
    posterior: 'Posterior',
  }[method];
}

function formatMoments({ mean, sd }: Moments): string[] {
  return [mean, sd].map((value) => value.toFixed(decimalsBeside(sd)).replace(MINUS_ZERO, ''));
}

export function factorsSheet({ factors }: CaviTables): Sheet {
  return { headings: ['Factor', 'Mean', 'sd'], rows: factors.map((row) => [row.name, ...formatMoments(row)]) };
}

/** A row for the start and for each of these updates, counting from 1. */
export function ascentSheet(
  { latents, steps, elbo, startElbo, quadratureErrors, logEvidence }: CaviTables,
  updates: readonly number[],
): Sheet {
  const nats = (value: number | null): string[] => [
    formatNats(value, null),
    value === null || logEvidence === null ? UNDEFINED : formatNats(logEvidence - value, null),
  ];
  return {
    headings: ['Update', 'Factor', 'ELBO', 'KL', 'Quadrature error'],
    rows: [
      ['0', 'the start', ...nats(startElbo), UNDEFINED],
      ...updates.map((n) => [
        `${n}`,
        latents[steps[n - 1]?.latent - 1],
        ...nats(elbo[n - 1]),
        quadratureErrors[n - 1]?.toExponential(1),
      ]),
    ],
  };
}

export function comparisonSheet({ comparison, factors }: CaviTables, latents: readonly number[]): Sheet {
  return {
    headings: ['Method', 'Bound', ...latents.flatMap((n) => [`Mean of ${factors[n]?.name}`, 'sd'])],
    rows: comparison.map((row) => [
      methodName(row),
      formatNats(row.bound, null) +
        (row.standardError && row.standardError >= 5e-5 ? ` ± ${formatNats(row.standardError, null)}` : ''),
      ...latents.flatMap((n) => formatMoments({ mean: row.mean[n] ?? 0, sd: row.sd[n] ?? 0 })),
    ]),
  };
}

export function likelihoodsSheet({ likelihoods, readings }: VaeTables): Sheet {
  return {
    headings: ['Estimator', 'K', 'Held-out log likelihood', 'Behind the best', 'Active units'],
    rows: likelihoods.map(({ estimator, K, logLikelihood, interval, behind, behindInterval }) => [
      estimator,
      `${K}`,
      formatNats(logLikelihood, interval, 2),
      behind === 0 ? 'best' : formatNats(behind, behindInterval, 2),
      `${readings.findLast((row) => row.estimator === estimator && row.K === K)?.activeUnits ?? UNDEFINED}`,
    ]),
  };
}

export function layersSheet(layers: readonly LayerRow[]): Sheet {
  return {
    headings: ['Estimator', 'Layer', 'Step', 'K', 'SNR', '95% interval', 'Total variance', '95% interval'],
    rows: layers.map((row) => [
      row.estimator,
      row.layer,
      `${row.step}`,
      `${row.K}`,
      formatMeasured({ value: row.snr, interval: row.snrInterval }),
      formatInterval(row.snrInterval),
      formatFigure(row.totalVariance),
      formatInterval(row.totalVarianceInterval),
    ]),
  };
}

export function likelihoodNote({ evaluation }: VaeExperiment, { images, steps }: VaeTables): string {
  return `After ${formatCount(steps)} steps on ${formatCount(images.training)} images. The log likelihood is in nats, from ${formatCount(evaluation.samples)} samples on each of ${formatCount(Math.min(evaluation.images, images.heldOut))} held-out images. ± is a 95% interval over those images, for this one seed.`;
}

export function estimatesSheet({ estimates }: MechanismTables): Sheet {
  const pair = (values: readonly number[]): string => values.map(formatFigure).join(', ');
  return {
    headings: ['Estimator', 'Target', 'Its gradient', 'Mean estimate', 'sd'],
    rows: estimates.map(({ estimator, target, truth, mean, sd }) => [
      estimator,
      TARGETS[target].name,
      pair(truth),
      pair(mean),
      pair(sd),
    ]),
  };
}
