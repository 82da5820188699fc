import type { Role } from '../estimators/record.ts';
import type { Graph } from '../ir/graph.ts';
import { type Input, isConstant, type Node, positions, Source } from '../ir/node.ts';
import { isUnivariate, type PolynomialSplitter } from '../ir/polynomial.ts';
import type { Output } from '../ir/schedule.ts';

/** One number, or one for each position of some loops, among a sample's features. */
export interface Feature {
  readonly start: number;
  readonly size: number;
  readonly roles: Set<Role>;
}

/** Collects the noisy values that have to be weighted and added up over samples. */
export class FeatureSet {
  /** A sample writes its features here, and a pull-back reads their sums from here. */
  readonly values: Input;
  count = 0;
  private readonly byValue = new Map<Node, Feature>();

  constructor(
    private readonly g: Graph,
    private readonly splitter: PolynomialSplitter,
  ) {
    this.values = g.input(0, Source.noise);
  }

  get all(): Feature[] {
    return [...this.byValue.values()];
  }

  /** The weighted sum of an adjoint over samples, from sums of features. Gaussian terms share 1, ε and ε². */
  sumOf(adjoint: Node, roles: readonly Role[]): Node {
    const { g } = this;
    const polynomial = this.splitter.split(adjoint);
    if (!isUnivariate(polynomial)) return this.include(adjoint, roles);
    const terms = [...polynomial.draws].flatMap(([draw, [linear, quadratic]]) => [
      [linear, draw],
      [quadratic, g.square(draw)],
    ]);
    const present = [[polynomial.constant, g.real(1)], ...terms].filter(([factor]) => !isConstant(factor, 0));
    return g.total(present.map(([factor, value]) => g.mul(factor, this.include(value, roles))));
  }

  outputs(): Output[] {
    return [...this.byValue].map(([value, feature]) => ({
      target: this.values,
      mode: 'set',
      loops: value.free,
      at: this.placeOf(value, feature),
      value,
    }));
  }

  private include(value: Node, roles: readonly Role[]): Node {
    const feature = this.byValue.get(value) ?? { start: this.count, size: positions(value.free), roles: new Set() };
    if (!this.byValue.has(value)) this.count += feature.size;
    this.byValue.set(value, feature);
    for (const role of roles) feature.roles.add(role);
    return this.g.load(this.values, this.placeOf(value, feature));
  }

  private placeOf(value: Node, { start }: Feature): Node {
    return this.g.add(this.g.position(value.free), start);
  }
}
