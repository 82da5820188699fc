// The settings of each study, other than its estimators.

import { html, nothing, type TemplateResult } from 'lit';
import { SCHEDULES } from '../../src/engine/training.ts';
import { resolveEstimators } from '../../src/estimators/estimator.ts';
import { TARGETS } from '../../src/estimators/targets.ts';
import { formatKList, parseKList, wordsIn } from '../../src/experiment/format.ts';
import type {
  AdviseExperiment,
  AnyExperiment,
  Experiment,
  FitExperiment,
  Problem,
  TrainExperiment,
  VaeExperiment,
} from '../../src/experiment/types.ts';
import { GUIDE_FAMILIES, RESAMPLING_SCHEMES } from '../../src/model/model.ts';
import { ADVISED_TARGETS } from '../../src/studies/advise/tables.ts';
import { axisFields } from './axis-fields.ts';
import { numberField, numberIn, type Options, selectField, textField } from './fields.ts';

const pair = (...fields: TemplateResult[]): TemplateResult => html`<div class="pair">${fields}</div>`;
const asOptions = (values: readonly string[]): Options => values.map((value) => [value, value]);

function kField(K: readonly number[]): TemplateResult {
  return textField(
    'K',
    'Samples, K',
    formatKList(K),
    (text) => ({ K: parseKList(text) }),
    'A list such as 1, 5, 50, or 1..1024 for doublings',
  );
}

/** A change of family changes what φ is, so values for the old one are dropped. */
function guideField({ model, guide, values }: Problem, extra: Options = []): TemplateResult | typeof nothing {
  if (/\bguide\s*\{/.test(model.source)) return nothing;
  const { mean, logStd, lower, logDiag, ...others } = values;
  return selectField('guide', 'Guide', [...extra, ...asOptions(GUIDE_FAMILIES)], guide ?? '', (family) => ({
    guide: family || undefined,
    values: others,
  }));
}

function batchField({ examples, batchSize }: TrainExperiment | AdviseExperiment): TemplateResult | typeof nothing {
  return examples ? numberField('batchSize', 'Examples in a step', batchSize) : nothing;
}

function filterFields({
  estimators,
  resampling = 'multinomial',
  essThreshold,
}: Experiment | TrainExperiment): TemplateResult | typeof nothing {
  if (!resolveEstimators(estimators).some(({ record }) => record.filters)) return nothing;
  return html`${selectField('resampling', 'Resampling', asOptions(RESAMPLING_SCHEMES), resampling, (scheme) => ({ resampling: scheme }))}
    ${numberField('essThreshold', 'Only if ESS / K is below', essThreshold, 'Leave it empty to resample at every step')}`;
}

function snrFields(experiment: Experiment): TemplateResult {
  const { K, replicates, seed, at } = experiment;
  const places: Options = [
    ['', 'the given values'],
    ['fitted', 'the fitted values'],
  ];
  return html`${kField(K)} ${pair(numberField('replicates', 'Replicates', replicates), numberField('seed', 'Seed', seed))}
    ${selectField('at', 'Measure at', places, at ?? '', (place) => ({ at: place || undefined, freeze: undefined }))}
    ${filterFields(experiment)} ${axisFields(experiment)}`;
}

function trainFields(experiment: TrainExperiment): TemplateResult {
  const { K, M, steps, seeds, seed, learningRates, schedule, freeze, yardstickK } = experiment;
  const readSeeds = (text: string): number | number[] =>
    wordsIn(text).length > 1 ? wordsIn(text).map(numberIn) : numberIn(text);
  return html`${kField(K)}
    ${textField('learningRates', 'Learning rates', learningRates.join(', '), (text) => ({ learningRates: wordsIn(text).map(numberIn) }))}
    ${pair(
      numberField('steps', 'Steps', steps),
      textField('seeds', 'Seeds', seeds, (text) => ({ seeds: readSeeds(text) })),
    )}
    <details><summary>More settings</summary><div class="fields">
      ${guideField(experiment)} ${batchField(experiment)} ${filterFields(experiment)}
      ${selectField('schedule', 'Learning rate over time', asOptions(SCHEDULES), schedule, (chosen) => ({ schedule: chosen }))}
      ${textField('freeze', 'Hold still', freeze?.join(', '), (text) => ({ freeze: text.trim() ? wordsIn(text) : undefined }))}
      ${pair(numberField('M', 'Averaged, M', M), numberField('seed', 'Base seed', seed))}
      ${numberField('yardstickK', 'K of the bound', yardstickK)}
    </div></details>`;
}

function fitFields(experiment: FitExperiment): TemplateResult {
  return html`${guideField(experiment, [['', 'let the lab pick']])}
    ${pair(numberField('draws', 'Draws to keep', experiment.draws), numberField('seed', 'Seed', experiment.seed))}`;
}

function adviseFields(experiment: AdviseExperiment): TemplateResult {
  const targets = ADVISED_TARGETS.map((target) => [target, TARGETS[target].name] as const);
  return html`${selectField('target', 'Train for', targets, experiment.target, (target) => ({ target }))}
    ${pair(numberField('budget', 'Samples a step', experiment.budget), numberField('seed', 'Seed', experiment.seed))}
    ${guideField(experiment)} ${batchField(experiment)}`;
}

function vaeFields({
  network,
  K,
  steps,
  learningRate,
  batchSize,
  seed,
  evaluation,
  measure,
}: VaeExperiment): TemplateResult {
  const shape =
    network &&
    pair(
      textField('hidden', 'Hidden layers', network.hidden.join(', '), (text) => ({
        network: { ...network, hidden: wordsIn(text).map(numberIn) },
      })),
      textField('latents', 'Latents', network.latents, (text) => ({
        network: { ...network, latents: numberIn(text) },
      })),
    );
  const inMeasure = (name: string, label: string, value: unknown, read: (text: string) => unknown): TemplateResult =>
    textField(`measure-${name}`, label, value, (text) => ({ measure: { ...measure, [name]: read(text) } }));
  return html`${shape} ${kField(K)} ${pair(numberField('steps', 'Steps', steps), numberField('learningRate', 'Learning rate', learningRate))}
    <details><summary>More settings</summary><div class="fields">
      ${pair(numberField('batchSize', 'Batch', batchSize), numberField('seed', 'Seed', seed))}
      ${textField('evaluation', 'Images for the likelihood', evaluation.images, (text) => ({ evaluation: { ...evaluation, images: numberIn(text) } }))}
      ${inMeasure(
        'estimators',
        'Estimators to measure',
        resolveEstimators(measure.estimators)
          .map(({ id }) => id)
          .join(', '),
        wordsIn,
      )}
      ${pair(inMeasure('K', 'at K', formatKList(measure.K), parseKList), inMeasure('replicates', 'Replicates', measure.replicates, numberIn))}
      ${selectField(
        'measure-at',
        'Measure at',
        [
          ['end', 'the end'],
          ['checkpoints', 'every checkpoint'],
        ],
        measure.at,
        (at) => ({ measure: { ...measure, at } }),
      )}
    </div></details>`;
}

export function studyFields(experiment: AnyExperiment): TemplateResult {
  switch (experiment.study) {
    case 'snr':
      return snrFields(experiment);
    case 'train':
      return trainFields(experiment);
    case 'fit':
      return fitFields(experiment);
    case 'cavi':
      return pair(numberField('sweeps', 'Sweeps', experiment.sweeps), numberField('seed', 'Seed', experiment.seed));
    case 'vae':
      return vaeFields(experiment);
    case 'mechanism':
      return numberField('seed', 'Seed', experiment.seed);
    case 'advise':
      return adviseFields(experiment);
  }
}
