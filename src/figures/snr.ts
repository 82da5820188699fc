// Turns a slice of a result into what the charts draw.

import { formatInterval, formatMean, formatMeasured } from '../experiment/format.ts';
import { figureOf, MEASURES, type MeasureId } from '../experiment/measures.ts';
import type { Summary } from '../experiment/summaries/snr.ts';
import type { Experiment } from '../experiment/types.ts';
import type { MeanRow, ParameterRow } from '../studies/snr/tables.ts';
import { objectivesIn } from '../studies/snr/tables.ts';
import type { ChartSpec, Curve, Panel, Point } from './chart.ts';
import { nameOf, type Pen, pen } from './pens.ts';
import { among } from './picks.ts';
import { type Entrant, type Picks, Slice } from './slice.ts';

export const OBJECTIVE_NAMES = {
  elbo: 'ELBO',
  iwae: 'IWAE bound',
  eubo: 'Upper bound',
  smc: 'Filter’s bound',
} as const;
export const NOT_IN_LINK = 'A link does not hold this. Rerun to see it.';

const OBJECTIVE_PENS = { elbo: pen(1, 1), iwae: pen(3), eubo: pen(6, 3), smc: pen(4) };
const GUIDE_LINE: Pen = { ...pen(0, 2), colour: '--muted' };

function chart(title: string, { xLabel, xs, logX }: Slice, logY: boolean, curves: readonly Curve[]): ChartSpec {
  return {
    description: `${title} against ${xLabel}. The table of figures has the values.`,
    xLabel,
    xs,
    logX,
    logY,
    curves,
  };
}

export function entrantName({ estimators }: Entrant): string {
  return nameOf(estimators[0]) + (estimators.length > 1 ? ` +${estimators.length - 1}` : '');
}

function measureChart(measure: MeasureId, slice: Slice, entrants: readonly Entrant[]): ChartSpec {
  const { title, field } = MEASURES[measure];
  const logY = measure !== 'cosine';
  const curves = entrants.map((entrant) => ({
    label: entrantName(entrant),
    pen: entrant.pen,
    points: entrant.rows.map((row): Point => {
      const { value, interval } = figureOf(row, measure);
      const text = formatMeasured({ value, interval }) + (value ? ` (${formatInterval(interval)})` : '');
      // A log axis has no place for a zero.
      return logY && value === 0
        ? { x: slice.xOf(row), y: null, interval: null, text }
        : { x: slice.xOf(row), y: value, interval, text };
    }),
  }));
  const first = entrants[0]?.rows[0];
  const whenEmpty = first && (first[field] === undefined ? NOT_IN_LINK : 'Every figure here is zero or not defined.');
  return { ...chart(title, slice, logY, curves), whenEmpty };
}

function meanPoints(slice: Slice, rows: readonly MeanRow[]): Point[] {
  return rows.map((row) => {
    const { mean, standardError } = row;
    const hasBand = mean !== null && standardError !== null;
    return {
      x: slice.xOf(row),
      y: mean,
      interval: hasBand ? [mean - 1.96 * standardError, mean + 1.96 * standardError] : null,
      text: formatMean(row),
    };
  });
}

function exactPoints(slice: Slice, valueAt: (x: number) => number | null | undefined, decimals: number): Point[] {
  return slice.xs.map((x) => ({ x, y: valueAt(x) ?? null, interval: null, text: valueAt(x)?.toFixed(decimals) ?? '' }));
}

export function boundsChart(slice: Slice): ChartSpec {
  const bounds = slice.rowsOf(slice.summary?.bounds);
  const weights = slice.rowsOf(slice.summary?.weights);
  const curves: Curve[] = objectivesIn(bounds).map((objective) => ({
    label: OBJECTIVE_NAMES[objective],
    pen: OBJECTIVE_PENS[objective],
    points: meanPoints(
      slice,
      bounds.filter((row) => row.objective === objective),
    ),
  }));
  if (weights.some(({ logEvidence }) => logEvidence !== null)) {
    const points = exactPoints(slice, (x) => weights.find(({ at }) => slice.againstK || at === x)?.logEvidence, 4);
    curves.unshift({ label: 'Exact', pen: GUIDE_LINE, points });
  }
  return chart('Bounds on the log evidence', slice, false, curves);
}

export function essChart(slice: Slice): ChartSpec {
  return chart('The effective sample size', slice, true, [
    { label: 'Equal weights', pen: GUIDE_LINE, points: exactPoints(slice, (x) => (slice.againstK ? x : slice.K), 0) },
    { label: 'ESS', pen: pen(5), points: meanPoints(slice, slice.rowsOf(slice.summary?.ess)) },
  ]);
}

/** How far each lower bound is below the exact evidence. */
export function evidenceGapChart(slice: Slice): ChartSpec {
  const weights = slice.rowsOf(slice.summary?.weights);
  const gaps = slice.rowsOf(slice.summary?.bounds).flatMap((row) => {
    const exact = weights.find(({ at }) => at === row.at)?.logEvidence ?? null;
    return exact === null || row.mean === null ? [] : [{ ...row, mean: exact - row.mean }];
  });
  const curves = (['elbo', 'iwae', 'smc'] as const).map((objective) => ({
    label: OBJECTIVE_NAMES[objective],
    pen: OBJECTIVE_PENS[objective],
    points: meanPoints(
      slice,
      gaps.filter((row) => row.objective === objective),
    ).map((point) => ((point.interval?.[0] ?? 1) > 0 ? point : { ...point, y: null })),
  }));
  return {
    ...chart('The gap to the exact evidence', slice, true, curves),
    whenEmpty: slice.summary && 'The evidence is exact only for a linear Gaussian model.',
  };
}

export interface SnrPicks extends Picks {
  readonly signal: MeasureId;
  readonly noise: MeasureId;
}

export const MEASURE_CHOICES = {
  signal: ['snr', 'coordinate', 'directional'],
  noise: ['variance', 'bias', 'mse', 'cosine'],
} as const;

export function pickedMeasures({ signal, noise }: Partial<SnrPicks>): MeasureId[] {
  return [among(MEASURE_CHOICES.signal, signal), among(MEASURE_CHOICES.noise, noise)];
}

export function pickedParameter(parameters: readonly ParameterRow[], picks: Picks): ParameterRow | undefined {
  return (
    parameters.find(({ name }) => name === picks.parameter) ??
    parameters.find(({ side }) => side === 'phi') ??
    parameters[0]
  );
}

export function snrPanels(experiment: Experiment, summary: Summary | undefined, picks: Partial<SnrPicks>): Panel[] {
  const slice = new Slice(experiment, summary, picks);
  const parameter = pickedParameter(summary?.parameters ?? [], picks);
  const entrants = slice.entrants(parameter);
  return pickedMeasures(picks).map((measure) => {
    const hasBounds = entrants.some(({ rows }) =>
      rows.map((row) => figureOf(row, measure)).some(({ value, interval }) => value === null && interval),
    );
    const note = hasBounds ? '▽ is an upper bound, where the figure is not resolved' : MEASURES[measure].note;
    return {
      title: `${MEASURES[measure].title} of the gradient in ${parameter?.name}`,
      note,
      spec: measureChart(measure, slice, entrants),
    };
  });
}
