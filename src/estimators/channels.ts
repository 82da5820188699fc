import { Graph } from '../ir/graph.ts';
import type { Node } from '../ir/node.ts';
import { translate } from '../lang/expressions.ts';
import { parseFormula } from '../lang/parse.ts';
import { Scope, Translation } from '../lang/scope.ts';
import { scalar } from '../lang/value.ts';

/**
 * The ways of weighting samples that one streaming pass can add up, with the power of Σw that normalises each.
 * A coefficient is a linear combination of them, so all estimators share a few running sums.
 */
export const CHANNELS = { one: 0, log_w: 0, w: 1, w_squared: 2, w_rest: 2 } as const;

export type Channel = keyof typeof CHANNELS;

/** Keyed by a product of variables, with its factors sorted. */
type Monomials = Map<string, number>;

const CHANNEL_OF_MONOMIAL: Readonly<Record<string, Channel>> = {
  '': 'one',
  logW: 'log_w',
  w: 'w',
  'w w': 'w_squared',
  'rest w': 'w_rest',
};

function collect(terms: readonly (readonly [string, number])[]): Monomials {
  const collected: Monomials = new Map();
  for (const [monomial, factor] of terms) collected.set(monomial, (collected.get(monomial) ?? 0) + factor);
  return collected;
}

function expand(node: Node, variables: ReadonlyMap<Node, string>): Monomials {
  const variable = variables.get(node);
  if (variable) return collect([[variable, 1]]);
  if (node.kind === 'constant') return collect([['', node.value]]);
  const [a, b] = node.args.map((arg) => [...expand(arg, variables)]);
  const negated = (terms: typeof a): typeof a => terms.map(([monomial, factor]) => [monomial, -factor]);
  const times = (left: string, right: string): string => `${left} ${right}`.trim().split(' ').sort().join(' ');
  switch (node.kind === 'operation' && node.name) {
    case 'add':
      return collect([...a, ...b]);
    case 'subtract':
      return collect([...a, ...negated(b)]);
    case 'negate':
      return collect(negated(a));
    case 'multiply':
      return collect(a.flatMap(([left, x]) => b.map(([right, y]) => [times(left, right), x * y] as const)));
    default:
      throw new Error('A coefficient must be a polynomial in w, rest and logW.');
  }
}

/** A coefficient as so much of each channel, given the values of `K` and the options. */
export function channelsOf(formula: string, constants: Readonly<Record<string, number>>): Map<Channel, number> {
  const g = new Graph();
  const scope = new Scope(new Translation(g));
  const variables = new Map(['w', 'rest', 'logW'].map((name) => [g.load(g.input(1), 0), name]));
  const named = Object.entries(constants).map(([name, value]) => [g.real(value), name] as const);
  for (const [node, name] of [...variables, ...named]) {
    scope.declare(name, { line: 1, column: 1 }, { type: scalar(node), value: scalar(node) });
  }
  const monomials = expand(translate(parseFormula(formula), scope).at([]), variables);
  return new Map(
    [...monomials].map(([monomial, factor]) => {
      if (!CHANNEL_OF_MONOMIAL[monomial]) throw new Error(`No channel adds up the product "${monomial}".`);
      return [CHANNEL_OF_MONOMIAL[monomial], factor];
    }),
  );
}
