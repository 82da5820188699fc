// The main charts of each study. The page draws these, and so does every export.

import { resolveEstimators } from '../estimators/estimator.ts';
import type { FitSummary } from '../experiment/summaries/fit.ts';
import type { SummaryOf } from '../experiment/summaries/index.ts';
import type { MechanismSummary } from '../experiment/summaries/mechanism.ts';
import type { ExperimentOf, MechanismExperiment, Study } from '../experiment/types.ts';
import { groupBy } from '../math/arrays.ts';
import type { Shared, ViewState } from '../sharing/link.ts';
import { ascentPanels } from './ascent.ts';
import type { Panel, Point } from './chart.ts';
import { Colours } from './colours.ts';
import { networkPanels } from './network.ts';
import { pen } from './pens.ts';
import { advicePanels, racePanels } from './race.ts';
import { snrPanels } from './snr.ts';

const MOST_VARIABLES = 6;

function posteriorPanels(_: unknown, summary?: FitSummary): Panel[] {
  return groupBy(summary?.posterior ?? [], ({ name }) => name.split('[')[0])
    .slice(0, MOST_VARIABLES)
    .map((rows) => {
      const points = rows.map(
        ({ q5, q50, q95 }, n): Point => ({
          x: n + 1,
          y: q50,
          interval: q5 === null || q95 === null ? null : [q5, q95],
          text: '',
        }),
      );
      const [title] = rows[0].name.split('[');
      return {
        title,
        note: 'the posterior median and 90% interval',
        spec: {
          description: title,
          xLabel: '',
          xs: points.map(({ x }) => x),
          xNames: rows.map(({ name }) => name),
          logX: false,
          logY: false,
          isScatter: true,
          curves: [{ label: '', pen: pen(5), points }],
        },
      };
    });
}

function cloudPanels({ estimators }: MechanismExperiment, summary?: MechanismSummary): Panel[] {
  const colours = new Colours(resolveEstimators(estimators));
  return (summary?.estimates ?? []).slice(0, MOST_VARIABLES).map(({ estimator, cloud, truth }) => {
    const pointsOf = (all: readonly (readonly number[])[]): Point[] =>
      all.map(([x, y]) => ({ x, y, interval: null, text: '' }));
    const curves = [
      { label: '', pen: { ...colours.pen({ estimator }), isFaint: true }, points: pointsOf(cloud) },
      { label: 'True gradient', pen: pen(7), points: pointsOf([truth]) },
    ];
    const xs = curves.flatMap(({ points }) => points.map(({ x }) => x));
    return {
      title: colours.name(estimator),
      note: 'estimates of the gradient in the guide’s mean',
      spec: {
        description: estimator,
        xLabel: '',
        xs,
        logX: false,
        logY: false,
        isScatter: true,
        isContinuous: true,
        curves,
      },
    };
  });
}

const PANELS: {
  readonly [Name in Study]: (
    experiment: ExperimentOf<Name>,
    summary: SummaryOf[Name] | undefined,
    picks: ViewState,
  ) => Panel[];
} = {
  snr: snrPanels,
  train: racePanels,
  advise: advicePanels,
  fit: posteriorPanels,
  cavi: ascentPanels,
  vae: networkPanels,
  mechanism: cloudPanels,
};

function ownPanels<Name extends Study>({ experiment, summary }: Shared, view: ViewState): Panel[] {
  return PANELS[experiment.study as Name](experiment as ExperimentOf<Name>, summary as SummaryOf[Name], view);
}

/** A pinned result of the same study goes behind each chart that it has too. */
export function panelsOf(shown: Shared): Panel[] {
  const { view = {}, pinned, experiment } = shown;
  const behind = pinned?.experiment.study === experiment.study ? ownPanels(pinned, view) : [];
  return ownPanels(shown, view).map((panel, n) => {
    const { spec } = panel;
    const other = behind[n]?.spec;
    if (other?.xLabel !== spec.xLabel || other.logY !== spec.logY || spec.isScatter) return panel;
    const curves = other.curves.map((curve) => ({
      ...curve,
      label: `${curve.label} (pinned)`,
      pen: { ...curve.pen, isFaint: true },
    }));
    const xs = [...new Set([...spec.xs, ...other.xs])].sort((a, b) => a - b);
    return {
      ...panel,
      spec: {
        ...spec,
        xs,
        floor: spec.floor && Math.min(spec.floor, other.floor ?? Infinity),
        curves: [...curves, ...spec.curves],
      },
    };
  });
}
