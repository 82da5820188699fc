// A model's measured θ and φ as one vector, in the order of `parameters`.
import type { Input } from '../ir/node.ts';
import { type Nested, reshape, sum } from '../math/arrays.ts';
import type { Model, Parameter } from './model.ts';

export type Values = Record<string, Nested>;

export function coordinateCount({ parameters }: Model): number {
  return sum(parameters.map(({ input }) => input.size));
}

/** A vector made of one part for each parameter. */
export function joinParts(
  model: Model,
  partFor: (parameter: Parameter, place: number) => ArrayLike<number>,
): Float64Array {
  const vector = new Float64Array(coordinateCount(model));
  let start = 0;
  for (const [place, parameter] of model.parameters.entries()) {
    vector.set(partFor(parameter, place), start);
    start += parameter.input.size;
  }
  return vector;
}

/** Each parameter's bound values, moved by its part of `shifts`. */
export function shiftedBy({ parameters, bindings }: Model, shifts: Float64Array): Map<Input, Float64Array> {
  let end = 0;
  return new Map(
    parameters.map(({ input }) => {
      const start = end;
      end += input.size;
      const bound = bindings.find((binding) => binding.input === input)?.values as Float64Array;
      return [input, bound.map((value, n) => value + shifts[start + n])];
    }),
  );
}

/** All of θ and φ by name, in their declared shapes. */
export function valuesAt(model: Model, shifts: Float64Array): Values {
  const flat = shiftedBy(model, shifts);
  const moved = model.parameters.map(({ name, shape, input }) => [
    name,
    reshape(flat.get(input) as Float64Array, shape),
  ]);
  return { ...model.held, ...Object.fromEntries(moved) };
}

export function boundValues(model: Model): Float64Array {
  return joinParts(model, ({ input }) => model.bindings.find((binding) => binding.input === input)?.values ?? []);
}
