// Turns a summary's tables into what the charts draw.

import type { EstimatorChoice } from '../../src/estimators/estimator.ts';
import { formatFigure, formatInterval, formatMean, formatSnr } from '../../src/experiment/format.ts';
import type { Experiment } from '../../src/experiment/schema.ts';
import type { Summary, SummaryRow } from '../../src/experiment/summary.ts';
import type { MeanRow, ParameterRow, SlopeRow } from '../../src/studies/tables.ts';
import type { ChartSpec, Point } from '../components/chart-spec.ts';
import { labelOf, nameOf, type Pen, pen, penOf } from '../components/pens.ts';

/** One line of the charts: an estimator, or several whose gradients are identical. */
export interface Entrant {
  readonly choices: EstimatorChoice[];
  readonly pen: Pen;
  readonly rows: readonly SummaryRow[];
  readonly slope?: SlopeRow;
}

export const OBJECTIVE_NAMES = { elbo: 'ELBO', iwae: 'IWAE bound', eubo: 'Upper bound' } as const;

export function entrantsFor({ estimators }: Experiment, summary: Summary, parameter: ParameterRow): Entrant[] {
  const entrants = new Map<string, Entrant>();
  for (const choice of estimators) {
    const isOwn = (row: { estimator: string; parameter: string }): boolean =>
      row.estimator === labelOf(choice) && row.parameter === parameter.name;
    const rows = summary.gradients.filter(isOwn);
    // Most estimators share their θ gradient, and their lines would hide each other.
    const key =
      parameter.side === 'theta' ? JSON.stringify(rows.map((row) => [row.target, row.totalVariance])) : labelOf(choice);
    const entrant = entrants.get(key) ?? {
      choices: [],
      pen: penOf(choice, estimators),
      rows,
      slope: summary.slopes.find(isOwn),
    };
    entrant.choices.push(choice);
    if (rows.length > 0) entrants.set(key, entrant);
  }
  return [...entrants.values()];
}

function gradientChart(
  description: string,
  { K }: Experiment,
  entrants: readonly Entrant[],
  point: (row: SummaryRow) => Omit<Point, 'x'>,
): ChartSpec {
  const curves = entrants.map(({ choices, pen: own, rows }) => ({
    label: nameOf(choices[0]) + (choices.length > 1 ? ` +${choices.length - 1}` : ''),
    pen: own,
    points: rows.map((row) => ({ x: row.K, ...point(row) })),
  }));
  return { description, xLabel: 'K', xs: K, logY: true, curves };
}

export function snrChart(experiment: Experiment, entrants: readonly Entrant[]): ChartSpec {
  return gradientChart(
    'SNR against K, on log scales. The table of figures has the values.',
    experiment,
    entrants,
    (row) => ({
      y: row.snr || null,
      interval: row.snr === 0 ? null : row.snrInterval,
      text: formatSnr(row) + (row.snr ? ` (${formatInterval(row.snrInterval)})` : ''),
    }),
  );
}

export function varianceChart(experiment: Experiment, entrants: readonly Entrant[]): ChartSpec {
  return gradientChart(
    'Total variance against K, on log scales. The table of figures has the values.',
    experiment,
    entrants,
    (row) => ({
      y: row.totalVariance || null,
      interval: row.totalVariance ? row.totalVarianceInterval : null,
      text: `${formatFigure(row.totalVariance)} (${formatInterval(row.totalVarianceInterval)})`,
    }),
  );
}

function meanPoint(row: MeanRow): Point {
  const { K, mean, standardError } = row;
  const hasBand = mean !== null && standardError !== null;
  return {
    x: K,
    y: mean,
    interval: hasBand ? [mean - 1.96 * standardError, mean + 1.96 * standardError] : null,
    text: formatMean(row),
  };
}

export function boundsChart({ K }: Experiment, summary?: Summary): ChartSpec {
  const pens = { elbo: pen(1, 1), iwae: pen(3), eubo: pen(6, 2) };
  const curves = (['elbo', 'iwae', 'eubo'] as const).map((objective) => ({
    label: OBJECTIVE_NAMES[objective],
    pen: pens[objective],
    points: (summary?.bounds ?? []).filter((row) => row.objective === objective).map(meanPoint),
  }));
  return { description: 'Bounds on the log evidence against K.', xLabel: 'K', xs: K, logY: false, curves };
}

export function essChart({ K }: Experiment, summary?: Summary): ChartSpec {
  const ideal = K.map((x) => ({ x, y: x, interval: null, text: String(x) }));
  const curves = [
    { label: 'Equal weights', pen: { ...pen(0, 2), colour: '--muted' }, points: ideal },
    { label: 'ESS', pen: pen(5), points: (summary?.ess ?? []).map(meanPoint) },
  ];
  return { description: 'The effective sample size against K.', xLabel: 'K', xs: K, logY: true, curves };
}
