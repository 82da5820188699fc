import { InputError, lookUp, suggest } from '../../errors.ts';
import { fieldsOf, resolveEstimators } from '../../estimators/estimator.ts';
import type { ModelSource, Variables } from '../../model/model.ts';
import type { PointSettings } from './point.ts';

export const AXIS_KINDS = ['dimension', 'distance', 'groups', 'option'] as const;

/** Something besides K that an experiment varies. */
export interface Axis {
  readonly vary: (typeof AXIS_KINDS)[number];
  /** The int in the data that is the dimension, or the estimators' option. */
  readonly name?: string;
  /** In ascending order. */
  readonly values: readonly number[];
  /** For a distance: the way to move from `values`, by parameter. */
  readonly direction?: Variables;
}

export function axisName({ vary, name }: Axis): string {
  return name ?? vary;
}

/** The problem and the settings at one value on an axis. */
export function moveTo(
  at: number,
  axis: Axis,
  source: ModelSource,
  settings: PointSettings,
): [ModelSource, PointSettings] {
  const name = axisName(axis);
  if (axis.vary === 'distance')
    return [
      { ...source, shift: { distance: at, direction: axis.direction } },
      withoutEvidence(settings, axis.direction),
    ];
  if (axis.vary === 'dimension') {
    const sizes = Object.keys(source.data).filter((key) => Number.isInteger(source.data[key]));
    if (!sizes.includes(name)) throw new InputError(`axis.name: the data has no int "${name}".${suggest(name, sizes)}`);
    return [{ ...source, data: { ...source.data, [name]: at }, resizes: true }, withoutEvidence(settings, true)];
  }
  const resolved = resolveEstimators(settings.estimators);
  const known = [...new Set(resolved.flatMap(({ options }) => Object.keys(options)))];
  if (!known.includes(name))
    throw new InputError(`axis: none of the estimators has the option "${name}".${suggest(name, known)}`);
  const estimators = settings.estimators.map((choice, n) =>
    lookUp(resolved[n].options, name) === undefined ? choice : { ...fieldsOf(choice), [name]: at },
  );
  return [source, { ...settings, estimators }];
}

/** A given log evidence stops being true when the data or θ may have moved. */
export function withoutEvidence<Settings extends PointSettings>(settings: Settings, mayHaveMoved: unknown): Settings {
  return mayHaveMoved ? { ...settings, logEvidence: undefined } : settings;
}
