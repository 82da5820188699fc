// The tables of the train, fit and advise studies as text, so that the page and the command show the same.
import { formatCount } from '../limits.ts';
import { type CandidateRow, type Choice, STAGES } from '../studies/advise/tables.ts';
import type { Interval } from '../studies/estimate.ts';
import { type FitFigures, QUANTILES } from '../studies/fit/tables.ts';
import type { Band, StandingRow, TrainTables, YardstickName } from '../studies/train/tables.ts';
import { formatFigure, formatInterval, formatParetoK, UNDEFINED } from './format.ts';
import { decimalsBeside } from './summaries/fit.ts';
import { NAT_DECIMALS } from './summaries/train.ts';

/** The first cell of each row names it. */
export interface Sheet {
  readonly headings: readonly string[];
  readonly rows: readonly (readonly string[])[];
}

export const YARDSTICK_NAMES = { bound: 'Bound', elbo: 'ELBO', kl: 'Exact KL' } as const;

function formatNats(value: number | null, interval: Interval | null): string {
  if (value === null) return UNDEFINED;
  const [shown, top] = [value, interval?.[1]].map((own) => own?.toFixed(NAT_DECIMALS));
  return top === undefined ? `${shown}` : `${shown} ± ${(Number(top) - Number(shown)).toFixed(NAT_DECIMALS)}`;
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
        (field) => row[field]?.toFixed(decimalsBeside(row.sd)).replace(/^-(?=[0.]*$)/, '') ?? UNDEFINED,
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
