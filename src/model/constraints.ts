// From unconstrained numbers to a latent on its own scale, with the transforms of Stan 2.37.
import type { Graph } from '../ir/graph.ts';
import type { Node } from '../ir/node.ts';
import { declaredBounds, elementwiseFor, spanOf } from '../lang/declarations.ts';
import { sigmoid, softplus } from '../lang/numerics.ts';
import type { Scope } from '../lang/scope.ts';
import { type Declaration, ProgramError, unsupported } from '../lang/syntax.ts';
import { arrayRank, describeType, materialise, partAt, type Type, type Value } from '../lang/value.ts';
import type { Declared } from './drawable.ts';
import { STRUCTURED } from './structured.ts';

export interface Constrained<Made> {
  readonly value: Made;
  readonly logJacobian: Node;
}

/** Maps an unconstrained number into its bounds. */
function intoBounds(g: Graph, free: Node, lower?: Node, upper?: Node): Constrained<Node> {
  if (lower && upper) {
    const width = g.sub(upper, lower);
    return {
      value: g.add(lower, g.mul(width, sigmoid(g, free))),
      logJacobian: g.sub(g.log(width), g.add(softplus(g, free), softplus(g, g.neg(free)))),
    };
  }
  if (lower) return { value: g.add(lower, g.exp(free)), logJacobian: free };
  if (upper) return { value: g.sub(upper, g.exp(free)), logJacobian: free };
  return { value: free, logJacobian: g.real(0) };
}

/** The type of the unconstrained numbers behind a latent. */
export function freeType({ structure, name, place }: Declaration, type: Type): Type {
  if (!structure) return type;
  const own = type.shape.slice(arrayRank(type));
  const size = STRUCTURED[structure].freeSize(own[0], own[1]);
  if (size < 0) throw new ProgramError(place, `"${name}" is a ${structure}, which cannot be ${describeType(type)}.`);
  return { element: 'vector', shape: [...type.shape.slice(0, arrayRank(type)), size] };
}

export function constrain({ declaration, type }: Declared, free: Value, scope: Scope): Constrained<Value> {
  const { g, translation } = scope;
  const { name, place, structure } = declaration;
  if (structure) {
    const rank = arrayRank(type);
    const one = (at: readonly Node[]): Constrained<Value['at']> =>
      STRUCTURED[structure].constrain(g, partAt(free, at), type.shape[rank], type.shape[rank + 1]);
    return {
      value: materialise(g, { ...type, at: (at) => one(at.slice(0, rank)).value(at.slice(rank)) }),
      logJacobian: g.sum(type.shape.slice(0, rank), (at) => one(at).logJacobian),
    };
  }

  const { lower, upper } = declaredBounds(declaration, type, scope);
  if ((lower && spanOf(lower, scope).least === -Infinity) || (upper && spanOf(upper, scope).most === Infinity))
    throw unsupported(place, `a bound of "${name}" that is infinite for only some elements`);
  const [offset, multiplier] = [declaration.offset, declaration.multiplier].map((part) =>
    elementwiseFor(type, part, scope),
  );
  if (!(lower || upper || offset || multiplier)) return { value: free, logJacobian: g.real(0) };
  const element = (at: readonly Node[]): Constrained<Node> => {
    const [from, to, factor = g.real(1)] = [lower?.at(at), upper?.at(at), multiplier?.at(at)];
    if (from && to)
      translation.requireLess(from, to, place, `the lower bound of "${name}" must be below its upper bound.`);
    if (from || to) return intoBounds(g, free.at(at), from, to);
    translation.requireLess(0, factor, place, `the multiplier of "${name}" must be positive.`);
    return { value: g.add(offset?.at(at) ?? 0, g.mul(factor, free.at(at))), logJacobian: g.log(factor) };
  };
  return {
    value: materialise(g, { ...type, at: (at) => element(at).value }),
    logJacobian: g.sum(type.shape, (at) => element(at).logJacobian),
  };
}
