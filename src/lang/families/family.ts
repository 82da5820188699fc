import type { Graph } from '../../ir/graph.ts';
import type { Node } from '../../ir/node.ts';
import { checkDomain, type Domain } from '../domain.ts';
import { isAtMost } from '../logic.ts';
import { logDiffExp } from '../numerics.ts';
import { ProgramError } from '../syntax.ts';
import type { Call } from '../translation.ts';
import { describeType, isScalar, sameShape, type Value } from '../value.ts';

/** Stands for the log of 0, in a form that f32 can compute with. */
export const LOG_ZERO = -1e30;

export type NoiseKind = 'normal' | 'uniform';

/** One use of a distribution in a program. */
export interface Use extends Call {
  readonly name: string;
}

/** Both are included, unless `excludesLower`. One that is left out is the end of the support. */
export interface Ends {
  readonly lower?: Value;
  readonly upper?: Value;
  readonly excludesLower?: boolean;
}

/** The logs of P(Y ≤ y) and of P(Y > y). */
export type Tails = readonly [below: Node, above: Node];

export interface Family {
  /** Whether vectors stand for independent numbers. */
  readonly isElementwise?: boolean;
  readonly parameters: readonly string[];
  readonly support: (args: readonly Value[]) => Domain;
  /** Summed over the variate's elements. `knownNoise` is what `draw` made the variate from, if it did. */
  readonly logDensity: (use: Use, variate: Value, args: readonly Value[], knownNoise?: Value) => Node;
  /** What `draw` turns into a draw from this distribution, one number for each element. */
  readonly noise?: NoiseKind;
  readonly draw?: (use: Use, noise: Value, args: readonly Value[]) => Value;
  /** The log of the probability from `lower` to `upper`, summed over the elements of all these and of `variate`. */
  readonly logMass?: (use: Use, args: readonly Value[], ends: Ends, variate?: Value) => Node;
}

interface Univariate {
  readonly support: Domain;
  readonly parameters: Readonly<Record<string, Domain>>;
  readonly logDensity: (g: Graph, y: Node, ...parameters: Node[]) => Node;
  /** Pairs in which the first may not be above the second, and what that means. */
  readonly orders?: (y: Node, ...parameters: Node[]) => readonly (readonly [Node, Node, string])[];
  readonly tails?: (use: Use, y: Node, ...parameters: Node[]) => Tails;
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

function elementOf({ g }: Use, value: Value, at: readonly Node[]): Node {
  return g.toReal(value.at(isScalar(value) ? [] : at));
}

function checked(use: Use, value: Value, at: readonly Node[], role: string, domain: Domain): Node {
  const what = `the ${role} of ${use.name}`;
  if (domain.integer && value.element !== 'int')
    throw new ProgramError(use.place, `${what} must be int, not ${describeType(value)}.`);
  const node = elementOf(use, value, at);
  checkDomain(use, node, domain, what);
  return node;
}

/** At and beyond the ends of the support, the tails are known, and the formula is given a safe point instead. */
function tailsAt(
  use: Use,
  { support, tails }: Univariate,
  y: Node | undefined,
  parameters: readonly Node[],
): Tails | undefined {
  const { g } = use;
  const least = support.integer ? -1 : (support.above ?? support.atLeast ?? -Infinity);
  const most = support.atMost ?? Infinity;
  if (!y || !tails) return undefined;
  const [isBefore, isPast] = [isAtMost(g, y, least), isAtMost(g, most, y)].map((truth, side) =>
    Number.isFinite(side ? most : least) || y.kind === 'constant' ? truth : g.real(0),
  );
  const inside = g.ifLess(0, g.add(isBefore, isPast), support.integer ? 0 : 0.5, y);
  const [below, above] = tails(use, inside, ...parameters);
  return [
    g.ifLess(0, isBefore, LOG_ZERO, g.ifLess(0, isPast, 0, below)),
    g.ifLess(0, isBefore, 0, g.ifLess(0, isPast, LOG_ZERO, above)),
  ];
}

/** Takes the difference in whichever tail is the smaller, where it has its digits. */
function logMassBetween(g: Graph, lower?: Tails, upper?: Tails): Node {
  if (!lower || !upper) return lower?.[1] ?? upper?.[0] ?? g.real(0);
  return logDiffExp(
    g,
    g.ifLess(lower[0], lower[1], upper[0], lower[1]),
    g.ifLess(lower[0], lower[1], lower[0], upper[1]),
  );
}

/** Vectorises a distribution over one number as Stan does: containers go element by element, and scalars repeat. */
export function univariate(definition: Univariate): Family {
  const { support, parameters, logDensity, orders, tails, noise, draw } = definition;
  const parametersAt = (use: Use, args: readonly Value[], at: readonly Node[]): Node[] =>
    Object.entries(parameters).map(([role, domain], n) => checked(use, args[n], at, role, domain));
  return {
    parameters: Object.keys(parameters),
    isElementwise: true,
    support: () => support,
    noise,
    logDensity: (use, variate, args) =>
      use.g.sum(commonShape(use, [variate, ...args]), (at) => {
        const nodes = [checked(use, variate, at, 'outcome', support), ...parametersAt(use, args, at)] as const;
        for (const [low, high, problem] of orders?.(...nodes) ?? [])
          use.translation.requireAtMost(low, high, use.place, problem);
        return logDensity(use.g, ...nodes);
      }),
    logMass:
      tails &&
      ((use, args, { lower, upper, excludesLower }, variate) =>
        use.g.sum(
          commonShape(use, [...args, ...[lower, upper, variate].filter((value) => value !== undefined)]),
          (at) => {
            const [from, to] = [lower, upper].map((end) => end && elementOf(use, end, at));
            const before = from && support.integer && !excludesLower ? use.g.sub(from, 1) : from;
            const own = parametersAt(use, args, at);
            return logMassBetween(use.g, tailsAt(use, definition, before, own), tailsAt(use, definition, to, own));
          },
        )),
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
