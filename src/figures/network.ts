import { resolveEstimators } from '../estimators/estimator.ts';
import { formatMeasured } from '../experiment/format.ts';
import { MEASURES } from '../experiment/measures.ts';
import { formatNats } from '../experiment/sheets.ts';
import type { VaeSummary } from '../experiment/summaries/vae.ts';
import type { VaeExperiment } from '../experiment/types.ts';
import { groupBy } from '../math/arrays.ts';
import { READING_SAMPLES } from '../studies/vae/tables.ts';
import type { ChartSpec, Panel } from './chart.ts';
import { Colours } from './colours.ts';
import { among } from './picks.ts';

export interface NetworkPicks {
  readonly layer: string;
  readonly step: number;
}

/** The layers and steps that were measured, and those of them that are shown. */
export function layerChoice(
  summary: VaeSummary | undefined,
  picks: Partial<NetworkPicks>,
): { layers: string[]; steps: number[] } & NetworkPicks {
  const layers = [...new Set(summary?.layers.map(({ layer }) => layer))];
  const steps = [...new Set(summary?.layers.map(({ step }) => step))].reverse();
  return { layers, steps, layer: among(layers, picks.layer), step: among(steps, picks.step) };
}

export function networkPanels(
  experiment: VaeExperiment,
  summary: VaeSummary | undefined,
  picks: Partial<NetworkPicks>,
): Panel[] {
  const { readings = [], layers = [] } = summary ?? {};
  const trained = new Colours(resolveEstimators(experiment.estimators), experiment.K);
  const measured = new Colours(resolveEstimators(experiment.measure.estimators));
  const { layer, step } = layerChoice(summary, picks);
  const later = readings.filter((row) => row.step > 0 || readings.every((other) => other.step === 0));
  const learning: ChartSpec = {
    description: 'The held-out bound against steps.',
    xLabel: 'Step',
    xs: [...new Set(later.map((row) => row.step))],
    logX: false,
    logY: false,
    isContinuous: true,
    curves: groupBy(later, ({ estimator, K }) => `${K} ${estimator}`).map((own) => ({
      label: trained.label(own[0]),
      pen: trained.pen(own[0]),
      points: own.map((row) => ({
        x: row.step,
        y: row.bound,
        interval: null,
        text: formatNats(row.bound, row.boundInterval, 2),
      })),
    })),
  };
  const byEstimator = groupBy(
    layers.filter((row) => row.layer === layer && row.step === step),
    ({ estimator }) => estimator,
  );
  const gradients = (['snr', 'variance'] as const).map((measure): Panel => {
    const { title, note, field } = MEASURES[measure];
    const curves = byEstimator.map((own) => ({
      label: measured.label(own[0]),
      pen: measured.pen(own[0]),
      points: own.map((row) => ({
        x: row.K,
        y: row[field],
        interval: row[`${field}Interval`],
        text: formatMeasured({ value: row[field], interval: row[`${field}Interval`] }),
      })),
    }));
    const spec = {
      description: `${title} against K.`,
      xLabel: 'K',
      xs: experiment.measure.K,
      logX: true,
      logY: true,
      curves,
      whenEmpty: 'This is measured when training ends.',
    };
    return { title: `${title} of the gradient in ${layer ?? 'encoder'}`, note, spec };
  });
  return [
    {
      title: 'Held-out bound',
      note: `in nats, with K = ${READING_SAMPLES}, on the same images throughout`,
      spec: learning,
    },
    ...(experiment.measure.replicates > 0 ? gradients : []),
  ];
}
