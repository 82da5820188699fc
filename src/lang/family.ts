import type { Graph } from '../ir/graph.ts';
import type { Node } from '../ir/node.ts';
import type { Call } from './scope.ts';
import { ProgramError } from './syntax.ts';
import { describeType, isScalar, sameShape, type Value } from './value.ts';

export interface Domain {
  readonly description: string;
  readonly above?: number;
  readonly atLeast?: number;
  readonly atMost?: number;
  readonly integer?: boolean;
}

export const ANY: Domain = { description: 'a number' };
export const POSITIVE: Domain = { description: 'positive', above: 0 };
export const NON_NEGATIVE: Domain = { description: 'zero or more', atLeast: 0 };
export const PROBABILITY: Domain = { description: 'between 0 and 1', atLeast: 0, atMost: 1 };
export const BINARY: Domain = { description: '0 or 1', atLeast: 0, atMost: 1, integer: true };

export type NoiseKind = 'normal' | 'uniform';

/** One use of a distribution in a program. */
export interface Use extends Call {
  readonly name: string;
}

export interface Family {
  readonly parameters: readonly string[];
  readonly support: (args: readonly Value[]) => Domain;
  /** Summed over the variate's elements. `knownNoise` is what `draw` made the variate from, if it did. */
  readonly logDensity: (use: Use, variate: Value, args: readonly Value[], knownNoise?: Value) => Node;
  /** What `draw` turns into a draw from this distribution, one number for each element. */
  readonly noise?: NoiseKind;
  readonly draw?: (use: Use, noise: Value, args: readonly Value[]) => Value;
}

interface Univariate {
  readonly support: Domain;
  readonly parameters: Readonly<Record<string, Domain>>;
  readonly logDensity: (g: Graph, y: Node, ...parameters: Node[]) => Node;
  readonly noise?: NoiseKind;
  readonly draw?: (g: Graph, noise: Node, ...parameters: Node[]) => Node;
}

function commonShape({ name, place }: Use, values: readonly Value[]): readonly number[] {
  const containers = values.filter((value) => !isScalar(value));
  for (const value of containers) {
    if (value.shape.length > 1) {
      throw new ProgramError(
        place,
        `${name} takes scalars, vectors and one-dimensional arrays, not ${describeType(value)}.`,
      );
    }
    if (!sameShape(value, containers[0])) {
      throw new ProgramError(
        place,
        `${name} got sizes that differ: ${describeType(containers[0])} and ${describeType(value)}.`,
      );
    }
  }
  return containers[0]?.shape ?? [];
}

function checked(
  { g, translation, name, place }: Use,
  value: Value,
  at: readonly Node[],
  role: string,
  domain: Domain,
): Node {
  const node = g.toReal(value.at(isScalar(value) ? [] : at));
  const problem = `the ${role} of ${name} must be ${domain.description}.`;
  if (domain.above !== undefined) translation.requireLess(domain.above, node, place, problem);
  if (domain.atLeast !== undefined) translation.requireAtMost(domain.atLeast, node, place, problem);
  if (domain.atMost !== undefined) translation.requireAtMost(node, domain.atMost, place, problem);
  return node;
}

/** Vectorises a distribution over one number as Stan does: containers go element by element, and scalars repeat. */
export function univariate({ support, parameters, logDensity, noise, draw }: Univariate): Family {
  const parametersAt = (use: Use, args: readonly Value[], at: readonly Node[]): Node[] =>
    Object.entries(parameters).map(([role, domain], n) => checked(use, args[n], at, role, domain));
  return {
    parameters: Object.keys(parameters),
    support: () => support,
    noise,
    logDensity: (use, variate, args) =>
      use.g.sum(commonShape(use, [variate, ...args]), (at) =>
        logDensity(use.g, checked(use, variate, at, 'outcome', support), ...parametersAt(use, args, at)),
      ),
    draw:
      draw &&
      ((use, draws, args) => {
        if (commonShape(use, [draws, ...args]).length > draws.shape.length) {
          throw new ProgramError(
            use.place,
            `a scalar cannot be drawn from ${use.name} with arguments that are not scalars.`,
          );
        }
        return { ...draws, at: (at) => draw(use.g, draws.at(at), ...parametersAt(use, args, at)) };
      }),
  };
}
