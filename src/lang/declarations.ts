import { formatCount, LIMITS } from '../limits.ts';
import { product } from '../math/arrays.ts';
import { callAt, translate } from './expressions.ts';
import type { Scope } from './scope.ts';
import { requireStructure } from './structures.ts';
import { type Declaration, type Expression, ProgramError } from './syntax.ts';
import { describeType, isScalar, materialise, sameShape, type Type, type Value } from './value.ts';

export function declaredType({ element, sizes, name, place }: Declaration, scope: Scope): Type {
  const shape = sizes.map((size) => scope.translation.size(translate(size, scope), size.place));
  if (shape.some((extent) => extent < 0))
    throw new ProgramError(place, `"${name}" has a negative size: [${shape.join(', ')}].`);
  if (product(shape.filter((extent) => extent > 0)) > LIMITS.dataValues) {
    throw new ProgramError(place, `"${name}" has more than the limit of ${formatCount(LIMITS.dataValues)} values.`);
  }
  return { element, shape };
}

export interface Bounds {
  readonly lower?: Value;
  readonly upper?: Value;
}

/** A bound, an offset or a multiplier, repeated to the variable's shape. */
export function elementwiseFor(type: Type, expression: Expression | undefined, scope: Scope): Value | undefined {
  if (!expression) return undefined;
  const bound = materialise(scope.g, translate(expression, scope));
  if (isScalar(bound)) return { ...bound, shape: type.shape };
  if (sameShape(bound, type)) return bound;
  throw new ProgramError(expression.place, `${describeType(type)} cannot have ${describeType(bound)} as a bound.`);
}

/** The least and the greatest element, if shared data settles them. */
export function spanOf({ shape, at }: Value, { g, translation }: Scope): { least?: number; most?: number } {
  if (shape.includes(0)) return {};
  const element = g.nest(shape, at).body;
  const [most, negated] = [element, g.neg(element)].map((node) => translation.largest(node));
  return most === undefined || negated === undefined ? {} : { least: -negated, most };
}

/** A bound that is infinite for every element is no bound. */
export function declaredBounds(declaration: Declaration, type: Type, scope: Scope): Bounds {
  const [lower, upper] = [declaration.lower, declaration.upper].map((expression, side) => {
    const bound = elementwiseFor(type, expression, scope);
    const span = bound && spanOf(bound, scope);
    const isInfinite = side === 0 ? span?.most === -Infinity : span?.least === Infinity;
    return isInfinite ? undefined : bound;
  });
  return { lower, upper };
}

/** Requires every element of a variable to lie within its declared bounds, and the whole to have its structure. */
export function requireBounds(
  { name, place, structure }: Declaration,
  value: Value,
  { lower, upper }: Bounds,
  scope: Scope,
): void {
  const { g, translation } = scope;
  if (structure) requireStructure(callAt(scope, place), `"${name}"`, structure, value);
  g.sum(value.shape, (at) => {
    if (lower) translation.requireAtMost(lower.at(at), value.at(at), place, `"${name}" is below its lower bound.`);
    if (upper) translation.requireAtMost(value.at(at), upper.at(at), place, `"${name}" is above its upper bound.`);
    return g.real(0);
  });
}
