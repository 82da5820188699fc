// The chart and the table of a race, which the train and advise studies share.

import { CATALOGUE } from '../estimators/catalogue.ts';
import { resolveEstimators } from '../estimators/estimator.ts';
import { formatReading, onExamples, YARDSTICK_NAMES } from '../experiment/sheets.ts';
import type { AdviseSummary } from '../experiment/summaries/advise.ts';
import type { TrainSummary } from '../experiment/summaries/train.ts';
import type { AdviseExperiment, TrainExperiment } from '../experiment/types.ts';
import { formatCount } from '../limits.ts';
import { groupBy } from '../math/arrays.ts';
import type { TraceRow, YardstickName } from '../studies/train/tables.ts';
import type { ChartSpec, Panel } from './chart.ts';
import { Colours } from './colours.ts';
import { among } from './picks.ts';

export type Against = 'step' | 'samples';

/** In nats. Any closer, and the chart would show only noise. */
const LEAST_ROOM = 1;

/** Where the curves end up matters more than their first steep climb, so that is left out unless asked for. */
function floorOf(curves: readonly TraceRow[], name: YardstickName): number | undefined {
  const last = Math.max(...curves.map(({ step }) => step));
  const late = curves.filter(({ step }) => step >= last / 4).flatMap((row) => row[name] ?? []);
  return late.length > 1
    ? Math.min(...late) - Math.max(LEAST_ROOM, (Math.max(...late) - Math.min(...late)) / 2)
    : undefined;
}

function raceChart(
  curves: readonly TraceRow[],
  name: YardstickName,
  against: Against,
  colours: Colours,
  isWhole = false,
): ChartSpec {
  const rows = against === 'samples' ? curves.filter(({ samples }) => samples > 0) : curves;
  const xLabel = against === 'step' ? 'Step' : 'Samples';
  return {
    description: `${YARDSTICK_NAMES[name]} against ${xLabel.toLowerCase()}. The table below has the final values.`,
    xLabel,
    xs: [...new Set(rows.map((row) => row[against]))].sort((a, b) => a - b),
    logX: against === 'samples',
    logY: name === 'kl',
    isContinuous: true,
    floor: name === 'kl' || isWhole ? undefined : floorOf(curves, name),
    curves: groupBy(rows, ({ estimator, K }) => `${K} ${estimator}`)
      .map((own) => ({
        label: colours.label(own[0]),
        pen: colours.pen(own[0]),
        points: own.map((row) => ({
          x: row[against],
          y: row[name],
          interval: row[`${name}Interval`],
          text: formatReading(row, name),
        })),
      }))
      // The standings change as a race runs, and the order of the lines should not.
      .sort((a, b) => a.label.localeCompare(b.label)),
  };
}

export interface RacePicks {
  readonly against: Against;
  readonly isWhole: boolean;
}

export function racePanels(
  experiment: TrainExperiment,
  summary: TrainSummary | undefined,
  picks: Partial<RacePicks>,
): Panel[] {
  const { curves = [] } = summary ?? {};
  const estimators = resolveEstimators(experiment.estimators);
  const [colours, against] = [
    new Colours(estimators, experiment.K),
    among<Against>(['step', 'samples'], picks.against),
  ];
  const notes: Record<YardstickName, string> = {
    bound: `${estimators.some(({ record }) => record.filters) ? 'of a particle filter ' : ''}with K = ${formatCount(experiment.yardstickK)} and fresh noise`,
    elbo: 'the mean log weight',
    kl: 'from the guide to the posterior',
  };
  return (['bound', curves.some(({ kl }) => kl !== null) ? 'kl' : 'elbo'] as const).map((name) => ({
    title: YARDSTICK_NAMES[name],
    note: notes[name] + (summary ? onExamples(summary, 'trace') : ''),
    spec: raceChart(curves, name, against, colours, Boolean(picks.isWhole)),
  }));
}

export function adviceColours({ estimators = Object.keys(CATALOGUE) }: AdviseExperiment): Colours {
  return new Colours(resolveEstimators(estimators));
}

export function advicePanels(experiment: AdviseExperiment, summary?: AdviseSummary): Panel[] {
  return [
    {
      title: 'The race',
      note: 'the target’s own bound, with as many steps as each can take in the same time',
      spec: raceChart(summary?.curves ?? [], 'bound', 'step', adviceColours(experiment)),
    },
  ];
}
