import { Graph } from '../ir/graph.ts';
import { type Node, Source } from '../ir/node.ts';
import type { Estimator } from './estimator.ts';
import { translateCoefficient } from './formula.ts';
import type { Role } from './record.ts';

/**
 * The ways of weighting samples that one streaming pass can add up, with the power of Σw that normalises each.
 * Many coefficients are linear combinations of them, so those estimators share a few running sums.
 */
export const STREAMED = { one: 0, log_w: 0, w: 1, w_squared: 2, w_rest: 2 } as const;

export type Streamed = keyof typeof STREAMED;

/** Keyed by a product of variables, with its factors sorted. */
type Monomials = readonly (readonly [monomial: string, factor: number])[];

const CHANNEL_OF_MONOMIAL: Readonly<Record<string, Streamed>> = {
  '': 'one',
  logW: 'log_w',
  w: 'w',
  'w w': 'w_squared',
  'rest w': 'w_rest',
};

function collect(terms: Monomials): Monomials {
  const collected = new Map<string, number>();
  for (const [monomial, factor] of terms) collected.set(monomial, (collected.get(monomial) ?? 0) + factor);
  return [...collected];
}

/** Gives nothing for what is not a polynomial of at most the second degree. */
function expand(node: Node, variables: ReadonlyMap<Node, string>): Monomials | undefined {
  const variable = variables.get(node);
  if (variable) return [[variable, 1]];
  if (node.kind === 'constant') return [['', node.value]];
  if (node.kind !== 'operation' || !['add', 'subtract', 'negate', 'multiply'].includes(node.name)) return undefined;
  const [a, b] = [expand(node.args[0], variables), node.args[1] ? expand(node.args[1], variables) : []];
  if (!a || !b) return undefined;
  const negated = (terms: Monomials): Monomials => terms.map(([monomial, factor]) => [monomial, -factor]);
  if (node.name === 'negate') return negated(a);
  if (node.name !== 'multiply') return collect([...a, ...(node.name === 'add' ? b : negated(b))]);
  const times = (left: string, right: string): string => `${left} ${right}`.trim().split(' ').sort().join(' ');
  const product = collect(a.flatMap(([left, x]) => b.map(([right, y]) => [times(left, right), x * y] as const)));
  return product.every(([monomial]) => monomial.split(' ').length <= 2) ? product : undefined;
}

/** A coefficient at one K as so much of each channel, or nothing if a streaming pass cannot add it up. */
export function streamedChannels(estimator: Estimator, role: Role, K: number): [Streamed, number][] | undefined {
  const g = new Graph();
  const unknown = (): Node => g.load(g.input(1, Source.noise), 0);
  const streamed = { w: unknown(), rest: unknown(), logW: unknown() };
  const variables = { ...streamed, excess: unknown(), bound: unknown(), K: g.real(K) };
  const coefficient = translateCoefficient(estimator, role, { g, variables, reduce: unknown });
  const monomials = expand(coefficient, new Map(Object.entries(streamed).map(([name, node]) => [node, name])))?.filter(
    ([, factor]) => factor !== 0,
  );
  if (!monomials?.every(([monomial, factor]) => CHANNEL_OF_MONOMIAL[monomial] && Number.isFinite(factor)))
    return undefined;
  return monomials.map(([monomial, factor]) => [CHANNEL_OF_MONOMIAL[monomial], factor]);
}
