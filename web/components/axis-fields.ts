import { html, nothing, type TemplateResult } from 'lit';
import { resolveEstimators } from '../../src/estimators/estimator.ts';
import { wordsIn } from '../../src/experiment/format.ts';
import type { Experiment } from '../../src/experiment/types.ts';
import { type Axis, axisName } from '../../src/studies/snr/axis.ts';
import { type Changes, numberIn, selectField, textField } from './fields.ts';

/** The axes that this experiment could have, each with values to start from. */
function axesFor({ estimators, data, model }: Experiment): Axis[] {
  const options = new Map(resolveEstimators(estimators).flatMap(({ record }) => Object.entries(record.options ?? {})));
  const isSize = (name: string): boolean =>
    /^\w+$/.test(name) && Number.isInteger(data[name]) && new RegExp(`[[,]\\s*${name}\\b`).test(model.source);
  return [
    { vary: 'distance', values: [0.01, 0.03, 0.1, 0.3, 1] },
    ...[...options].map(([name, { most }]): Axis => {
      if (name === 'groups') return { vary: 'groups', values: [1, 2, 4, 8, 16] };
      return { vary: 'option', name, values: most === 1 ? [0, 0.25, 0.5, 0.75, 1] : [-100, -50, 0, 50, 100] };
    }),
    ...Object.keys(data)
      .filter(isSize)
      .map(
        (name): Axis => ({
          vary: 'dimension',
          name,
          values: [8, 4, 2, 1].map((parts) => Math.ceil((data[name] as number) / parts)),
        }),
      ),
  ];
}

export function axisFields(experiment: Experiment): TemplateResult {
  const { axis } = experiment;
  const keyOf = (of?: Axis): string => (of ? `${of.vary} ${of.name ?? ''}`.trim() : '');
  const axes = new Map([...axesFor(experiment), ...(axis ? [axis] : [])].map((known) => [keyOf(known), known]));
  const options = [
    ['', 'nothing else'] as const,
    ...[...axes].map(
      ([key, known]) => [key, known.vary === 'dimension' ? `the size ${known.name}` : axisName(known)] as const,
    ),
  ];
  const readValues = (text: string): Changes => ({
    axis: axis && {
      ...axis,
      values: wordsIn(text).map(numberIn),
    },
  });
  return html`
    ${selectField('axis', 'Also vary', options, keyOf(axis), (key) => ({ axis: axes.get(key) }))}
    ${axis ? textField('axis-values', 'over', axis.values.join(', '), readValues) : nothing}
  `;
}
