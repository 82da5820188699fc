import { lookUp, suggest } from '../errors.ts';
import type { Graph } from '../ir/graph.ts';
import type { Node } from '../ir/node.ts';
import { softplus } from './numerics.ts';
import type { Translation } from './scope.ts';
import { type Place, ProgramError } from './syntax.ts';
import { describeType, isScalar, sameShape, type Value } from './value.ts';

interface Domain {
  readonly description: string;
  readonly above?: number;
  readonly atLeast?: number;
  readonly atMost?: number;
  readonly integer?: boolean;
}

const ANY: Domain = { description: 'a number' };
const POSITIVE: Domain = { description: 'positive', above: 0 };
const NON_NEGATIVE: Domain = { description: 'zero or more', atLeast: 0 };
const PROBABILITY: Domain = { description: 'between 0 and 1', atLeast: 0, atMost: 1 };
const BINARY: Domain = { description: '0 or 1', atLeast: 0, atMost: 1, integer: true };

export interface Distribution {
  readonly support: Domain;
  readonly parameters: Readonly<Record<string, Domain>>;
  /** With every normalising constant, because the bounds estimate the log evidence. */
  readonly logDensity: (g: Graph, y: Node, ...parameters: Node[]) => Node;
  /** Turns a standard normal draw into a draw from this distribution. A guide can use only the families that have it. */
  readonly draw?: (g: Graph, noise: Node, ...parameters: Node[]) => Node;
}

function normalLogDensity(g: Graph, y: Node, location: Node, scale: Node): Node {
  const standardised = g.div(g.sub(y, location), scale);
  return g.sub(g.mul(-0.5, g.square(standardised)), g.add(g.log(scale), 0.5 * Math.log(2 * Math.PI)));
}

function normalDraw(g: Graph, noise: Node, location: Node, scale: Node): Node {
  return g.add(location, g.mul(scale, noise));
}

export const DISTRIBUTIONS: Readonly<Record<string, Distribution>> = {
  normal: {
    support: ANY,
    parameters: { location: ANY, scale: POSITIVE },
    logDensity: normalLogDensity,
    draw: normalDraw,
  },
  std_normal: {
    support: ANY,
    parameters: {},
    logDensity: (g, y) => normalLogDensity(g, y, g.real(0), g.real(1)),
    draw: (_, noise) => noise,
  },
  lognormal: {
    support: POSITIVE,
    parameters: { location: ANY, scale: POSITIVE },
    logDensity: (g, y, location, scale) => g.sub(normalLogDensity(g, g.log(y), location, scale), g.log(y)),
    draw: (g, noise, location, scale) => g.exp(normalDraw(g, noise, location, scale)),
  },
  cauchy: {
    support: ANY,
    parameters: { location: ANY, scale: POSITIVE },
    logDensity: (g, y, location, scale) =>
      g.neg(g.add(g.apply('log1p', g.square(g.div(g.sub(y, location), scale))), g.log(g.mul(Math.PI, scale)))),
  },
  exponential: {
    support: NON_NEGATIVE,
    parameters: { rate: POSITIVE },
    logDensity: (g, y, rate) => g.sub(g.log(rate), g.mul(rate, y)),
  },
  bernoulli: {
    support: BINARY,
    parameters: { probability: PROBABILITY },
    logDensity: (g, y, probability) => g.log(g.ifLess(y, 0.5, g.sub(1, probability), probability)),
  },
  bernoulli_logit: {
    support: BINARY,
    parameters: { 'log odds': ANY },
    logDensity: (g, y, logOdds) => g.neg(softplus(g, g.mul(g.sub(1, g.mul(2, y)), logOdds))),
  },
};

/** A distribution with its arguments, as one statement or call of a program uses it. */
export class AppliedDistribution {
  readonly family: Distribution;

  constructor(
    private readonly translation: Translation,
    private readonly name: string,
    private readonly args: readonly Value[],
    private readonly place: Place,
  ) {
    const family = lookUp(DISTRIBUTIONS, name);
    if (!family) {
      throw new ProgramError(
        place,
        `the distribution "${name}" is not supported.${suggest(name, Object.keys(DISTRIBUTIONS))}`,
      );
    }
    const wanted = Object.keys(family.parameters);
    if (args.length !== wanted.length) {
      throw new ProgramError(
        place,
        `${name} takes ${wanted.length} arguments (${wanted.join(', ')}), not ${args.length}.`,
      );
    }
    this.family = family;
  }

  /** The log density of `variate`, summed over its elements. */
  logDensity(variate: Value): Node {
    const { g } = this.translation;
    if (this.family.support.integer && variate.element !== 'int') {
      throw new ProgramError(this.place, `the outcome of ${this.name} must be int, not ${describeType(variate)}.`);
    }
    return g.sum(this.shapeWith(variate), (indices) => {
      const y = this.checked(variate, indices, 'outcome', this.family.support);
      return this.family.logDensity(g, y, ...this.parametersAt(indices));
    });
  }

  /** Turns standard normal draws into draws from this distribution, if a guide can use it. */
  draw(noise: Value): Value {
    const { draw } = this.family;
    if (!draw) {
      const usable = Object.keys(DISTRIBUTIONS).filter((name) => DISTRIBUTIONS[name].draw);
      throw new ProgramError(this.place, `a guide cannot draw from ${this.name}. Choose from: ${usable.join(', ')}.`);
    }
    if (this.shapeWith(noise).length !== noise.shape.length) {
      throw new ProgramError(this.place, `a scalar latent needs scalar arguments to ${this.name}.`);
    }
    return { ...noise, at: (indices) => draw(this.translation.g, noise.at(indices), ...this.parametersAt(indices)) };
  }

  private shapeWith(variate: Value): readonly number[] {
    const containers = [variate, ...this.args].filter((value) => !isScalar(value));
    for (const value of containers) {
      if (value.shape.length > 1) {
        throw new ProgramError(
          this.place,
          `${this.name} takes scalars, vectors and one-dimensional arrays, not ${describeType(value)}.`,
        );
      }
      if (!sameShape(value, containers[0])) {
        throw new ProgramError(
          this.place,
          `${this.name} got sizes that differ: ${describeType(containers[0])} and ${describeType(value)}.`,
        );
      }
    }
    return containers[0]?.shape ?? [];
  }

  private parametersAt(indices: readonly Node[]): Node[] {
    return Object.entries(this.family.parameters).map(([role, domain], n) =>
      this.checked(this.args[n], indices, role, domain),
    );
  }

  private checked(value: Value, indices: readonly Node[], role: string, domain: Domain): Node {
    const { translation, place } = this;
    const node = translation.g.toReal(value.at(isScalar(value) ? [] : indices));
    const problem = `the ${role} of ${this.name} must be ${domain.description}.`;
    if (domain.above !== undefined) translation.requireLess(domain.above, node, place, problem);
    if (domain.atLeast !== undefined) translation.requireAtMost(domain.atLeast, node, place, problem);
    if (domain.atMost !== undefined) translation.requireAtMost(node, domain.atMost, place, problem);
    return node;
  }
}
