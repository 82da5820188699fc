import type { Estimator } from '../estimators/estimator.ts';
import { type Nested, reshape } from '../math/arrays.ts';
import type { Model, Parameter } from '../model/model.ts';

/** By parameter, each in its declared shape. */
export type Gradient = Record<string, Nested>;

/** By label, each estimator's gradient on the sides that it has a target for. `read` gives one row by row. */
export function gradientsOf(
  { parameters }: Model,
  estimators: readonly Estimator[],
  read: (estimator: Estimator, parameter: Parameter) => ArrayLike<number>,
): Record<string, Gradient> {
  const gradientOf = (estimator: Estimator): Gradient =>
    Object.fromEntries(
      parameters
        .filter(({ side }) => estimator.record.target[side])
        .map((parameter) => [parameter.name, reshape(read(estimator, parameter), parameter.shape)]),
    );
  return Object.fromEntries(estimators.map((estimator) => [estimator.label, gradientOf(estimator)]));
}
