import { InputError, lookUp, suggest } from '../errors.ts';
import { CATALOGUE, type EstimatorRecord } from './catalogue.ts';

/** An estimator as an experiment names it: an id, or an id with a label and options. */
export type EstimatorChoice =
  string | { readonly id: string; readonly label?: string; readonly [option: string]: unknown };

/** A record from the catalogue, with its options filled in. */
export interface Estimator {
  readonly id: string;
  /** The name of its rows in a result. */
  readonly label: string;
  readonly record: EstimatorRecord;
  readonly options: Readonly<Record<string, number>>;
}

export function resolveEstimator(choice: EstimatorChoice, field = 'estimator'): Estimator {
  const { id, label, ...given } = typeof choice === 'string' ? { id: choice, label: undefined } : choice;
  const record = lookUp(CATALOGUE, id);
  if (!record) throw new InputError(`${field}: unknown estimator "${id}".${suggest(id, Object.keys(CATALOGUE))}`);
  const known = record.options ?? {};
  const options = Object.fromEntries(Object.entries(known).map(([name, option]) => [name, option.default]));
  for (const [name, value] of Object.entries(given)) {
    const option = lookUp(known, name);
    if (!option)
      throw new InputError(
        `${field}: ${id} has no option "${name}".${suggest(name, ['label', ...Object.keys(known)])}`,
      );
    if (typeof value !== 'number' || !(value >= option.least && value <= option.most)) {
      throw new InputError(`${field}.${name}: expected a number from ${option.least} to ${option.most}.`);
    }
    options[name] = value;
  }
  return { id, label: label ?? id, record, options };
}

export function resolveEstimators(choices: readonly EstimatorChoice[]): Estimator[] {
  const estimators = choices.map((choice, place) => resolveEstimator(choice, `estimators[${place}]`));
  for (const [place, { label }] of estimators.entries()) {
    if (estimators.findIndex((other) => other.label === label) < place) {
      throw new InputError(`estimators[${place}]: "${label}" appears twice. Give each its own "label".`);
    }
  }
  return estimators;
}
