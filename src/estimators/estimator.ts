import { InputError, lookUp, suggest } from '../errors.ts';
import { formatCount, LIMITS } from '../limits.ts';
import { CATALOGUE } from './catalogue.ts';
import { type EstimatorRecord, type Option, ROLES, TARGET_IDS, type Target } from './record.ts';
import { TARGETS } from './targets.ts';

/** An estimator as an experiment names it: an id, or an id with a label and options. */
export type EstimatorChoice =
  string | { readonly id: string; readonly label?: string; readonly [option: string]: unknown };

/** The id of an estimator whose coefficients the user gives. */
export const CUSTOM = 'custom';

/** A record with its options filled in. */
export interface Estimator {
  readonly id: string;
  /** The name of its rows in a result. */
  readonly label: string;
  readonly record: EstimatorRecord;
  readonly options: Readonly<Record<string, number>>;
}

type Fields = Readonly<Record<string, unknown>>;

const CUSTOM_FIELDS: readonly string[] = [...ROLES, 'target', 'leastK'];
const ANY_NUMBER: Option = { default: 0, least: -1e15, most: 1e15 };
const KNOWN_OPTIONS: Readonly<Record<string, Option>> = Object.assign(
  {},
  ...Object.values(CATALOGUE).map(({ options }) => options),
);

function optionValue(value: unknown, { least, most, integer }: Option, field: string): number {
  if (typeof value === 'number' && value >= least && value <= most && (!integer || Number.isInteger(value)))
    return value;
  throw new InputError(
    `${field}: expected a ${integer ? 'whole ' : ''}number from ${formatCount(least)} to ${formatCount(most)}.`,
  );
}

/** A user's own estimator. Any other field of it is an option, if a formula or the target reads it. */
function customRecord(given: Fields, name: string, field: string): EstimatorRecord {
  const target = (given.target ?? 'iwae') as Target;
  if (!TARGET_IDS.includes(target))
    throw new InputError(`${field}.target: unknown target "${target}".${suggest(String(target), TARGET_IDS)}`);
  if (target === 'smc')
    throw new InputError(
      `${field}.target: formulas weight independent samples, so they cannot have a particle filter's target.`,
    );
  const [path, score, theta] = ROLES.map((role) => {
    const formula = given[role];
    if (formula === undefined || (typeof formula === 'string' && formula.length <= LIMITS.formulaLength))
      return formula?.trim() || undefined;
    throw new InputError(
      `${field}.${role}: expected a formula as text, of at most ${formatCount(LIMITS.formulaLength)} characters.`,
    );
  });
  if (!path && !score) throw new InputError(`${field}: a custom estimator needs a "path" or a "score" formula.`);
  const thetaTarget = TARGETS[target].theta ? target : 'iwae';
  const words = new Set(`${path} ${score} ${theta}`.match(/\w+/g));
  const own = Object.keys({ ...KNOWN_OPTIONS, ...given }).filter(
    (option) => (words.has(option) || option === TARGETS[target].option) && !CUSTOM_FIELDS.includes(option),
  );
  return {
    name,
    summary: 'Your own estimator.',
    citation: '',
    path,
    score,
    theta: theta ?? TARGETS[thetaTarget].theta,
    options: Object.fromEntries(own.map((option) => [option, lookUp(KNOWN_OPTIONS, option) ?? ANY_NUMBER])),
    target: { phi: target, theta: thetaTarget },
    leastK: optionValue(given.leastK ?? 1, KNOWN_OPTIONS.groups, `${field}.leastK`),
    ownMean: [],
  };
}

/** A choice in its long form. */
export function fieldsOf(choice: EstimatorChoice): Exclude<EstimatorChoice, string> {
  return typeof choice === 'string' ? { id: choice } : choice;
}

export function resolveEstimator(choice: EstimatorChoice, field = 'estimator'): Estimator {
  const { id, label = id, ...given } = fieldsOf(choice);
  const record = id === CUSTOM ? customRecord(given, label, field) : lookUp(CATALOGUE, id);
  if (!record)
    throw new InputError(`${field}: unknown estimator "${id}".${suggest(id, [...Object.keys(CATALOGUE), CUSTOM])}`);
  const known = record.options ?? {};
  // An option that a formula has stopped reading is harmless, unlike a field that may be misspelt.
  const others =
    id === CUSTOM ? [...CUSTOM_FIELDS, ...Object.keys(KNOWN_OPTIONS).filter((name) => !lookUp(known, name))] : [];
  const options = Object.fromEntries(Object.entries(known).map(([name, option]) => [name, option.default]));
  for (const [name, value] of Object.entries(given).filter(([key]) => !others.includes(key))) {
    const option = lookUp(known, name);
    if (!option)
      throw new InputError(
        `${field}: ${id} has no option "${name}".${suggest(name, ['label', ...others, ...Object.keys(known)])}`,
      );
    options[name] = optionValue(value, option, `${field}.${name}`);
  }
  return { id, label, record, options };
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

export function existsAt({ record, options }: Estimator, K: number): boolean {
  return K >= (record.leastK ?? 1) && K % (options.groups ?? 1) === 0;
}
