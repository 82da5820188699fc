// A coefficient's formula reads, for one sample:
//   w       its normalised weight. `1 - w` is found without subtracting, so it keeps its digits when w is near 1.
//   logW    its log weight, not normalised
//   excess  -log(1 - w) - w, which keeps its digits when w is tiny
//   bound   log of the mean weight
//   K, and the estimator's options.
// Its reductions run over the K samples, or within the sample's group if a number of groups follows the argument.

import { InputError } from '../errors.ts';
import type { Graph } from '../ir/graph.ts';
import { isOperation, type Node } from '../ir/node.ts';
import { translate } from '../lang/expressions.ts';
import { parseFormula } from '../lang/parse.ts';
import { Scope } from '../lang/scope.ts';
import { type Expression, ProgramError } from '../lang/syntax.ts';
import { Translation } from '../lang/translation.ts';
import { isScalar, scalar, type Value } from '../lang/value.ts';
import { mapExpression } from '../lang/walk.ts';
import type { Estimator } from './estimator.ts';
import type { Role } from './record.ts';

const REDUCTIONS = ['sum', 'mean', 'log_sum_exp', 'softmax', 'log_softmax', 'log1m_softmax'] as const;
export type Reduction = (typeof REDUCTIONS)[number];

export type Variables = Readonly<Record<'w' | 'rest' | 'logW' | 'excess' | 'bound' | 'K', Node>>;

/** What a formula's names and reductions stand for. */
export interface Meaning {
  readonly g: Graph;
  readonly variables: Variables;
  reduce(reduction: Reduction, operand: Node, groups: number): Node;
}

/** With any other second argument, log_sum_exp is Stan's function of two numbers. */
const LOG_SUM_EXP_IN_GROUPS = 'log_sum_exp in groups';

/** Makes every number real, so that 1 / 2 is a half, and marks the forms that have a meaning of their own. */
function normalise(part: Expression): Expression {
  if (part.kind === 'number') return { ...part, integer: false };
  if (
    part.kind === 'call' &&
    part.name === 'log_sum_exp' &&
    part.args[1]?.kind === 'name' &&
    part.args[1].name === 'groups'
  )
    return { ...part, name: LOG_SUM_EXP_IN_GROUPS };
  if (part.kind !== 'binary' || part.operator !== '-') return part;
  const { left, right, place } = part;
  return left.kind === 'number' && left.value === 1 && right.kind === 'name' && right.name === 'w'
    ? { kind: 'name', name: 'rest', place }
    : part;
}

function translateText(text: string, options: Estimator['options'], { g, variables, reduce }: Meaning): Node {
  const start = { line: 1, column: 1 };
  const translation = new Translation(g, (name, args, { place }): Value | undefined => {
    // log(w) is known even where w itself has underflowed, so it needs no check.
    if (name === 'log' && args.length === 1 && isScalar(args[0]) && isOperation(args[0].at([]), 'exp'))
      return scalar(g.log(args[0].at([])));
    const reduction = name === LOG_SUM_EXP_IN_GROUPS ? 'log_sum_exp' : REDUCTIONS.find((known) => known === name);
    if (!reduction || (name === 'log_sum_exp' && args.length === 2)) return undefined;
    const [operand, groups = g.real(1), extra] = args.every(isScalar) ? args.map((arg) => arg.at([])) : [];
    const count = groups.kind === 'constant' ? groups.value : 0;
    if (!operand || extra || (count !== 1 && count !== options.groups)) {
      throw new ProgramError(place, `${name} takes a number for each sample, and may also take the option "groups".`);
    }
    return scalar(reduce(reduction, operand, count));
  });
  const scope = new Scope(translation);
  for (const [name, node] of [
    ...Object.entries(variables),
    ...Object.entries(options).map(([key, value]) => [key, g.real(value)] as const),
  ]) {
    scope.declare(name, start, { type: scalar(node), value: scalar(node) });
  }
  const value = translate(mapExpression(parseFormula(text), normalise), scope);
  if (!isScalar(value)) throw new ProgramError(start, 'a coefficient is one number for each sample.');
  // WGSL gives an arbitrary number for the log of a negative one. This makes the estimate count as faulty instead.
  return g.ifLess(0, g.total(translation.checks.map(({ failures }) => failures)), Infinity, value.at([]));
}

export function translateCoefficient({ record, options, label }: Estimator, role: Role, meaning: Meaning): Node {
  try {
    return translateText(record[role] ?? '0', options, meaning);
  } catch (error) {
    if (!(error instanceof ProgramError)) throw error;
    throw new InputError(`The ${role} formula of "${label}", column ${error.place.column}: ${error.problem}`);
  }
}
