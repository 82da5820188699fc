// A coefficient that no streaming pass can add up is worked out from all K stored log weights, and the same noise is
// then drawn again to weight each sample's features with it.

import { Graph } from '../ir/graph.ts';
import { type Input, isOperation, type Node, Source } from '../ir/node.ts';
import { listed } from '../ir/outputs.ts';
import { PolynomialSplitter } from '../ir/polynomial.ts';
import { type Statement, schedule } from '../ir/schedule.ts';
import type { Estimator } from './estimator.ts';
import { type Meaning, type Reduction, translateCoefficient } from './formula.ts';
import type { Role } from './record.ts';

/**
 * What a backend finds of an operand x over a group of samples: its largest value, the number of the sample that has
 * it, log Σ exp(x - top) without that sample and with it, and Σ x.
 */
export const STATISTIC_FIELDS = ['top', 'top_sample', 'log_others', 'log_total', 'sum'] as const;

/** What formulas read besides statistics. */
export const CONTEXT_FIELDS = ['sample', 'offset', 'K'] as const;

export interface Statistic {
  readonly groups: number;
  /** Writes the operand to the first place of `results`. It reads only earlier statistics. */
  readonly operand: readonly Statement[];
}

/** The formulas of all replayed coefficients, as routines that backends run for each sample. */
export interface Replay {
  readonly logWeight: Input;
  readonly context: Input;
  /** The fields of each statistic in turn, for the sample's own group. */
  readonly statisticValues: Input;
  readonly results: Input;
  readonly statistics: readonly Statistic[];
  readonly coefficientCount: number;
  /** Writes every coefficient to `results`. */
  readonly coefficients: readonly Statement[];
}

export class ReplayBuilder {
  private readonly g = new Graph();
  private readonly logWeight = this.g.input(1, Source.noise);
  private readonly context = this.g.input(CONTEXT_FIELDS.length);
  private readonly statisticValues = this.g.input(0, Source.noise);
  private readonly splitter = new PolynomialSplitter(this.g, this.logWeight);
  private readonly operands: { readonly operand: Node; readonly groups: number }[] = [];
  private readonly coefficients: Node[] = [];
  private readonly meaning = this.define();

  /** The number of a coefficient, and its sign. Equal and opposite formulas share a number. */
  add(estimator: Estimator, role: Role): [number: number, sign: number] {
    const { g } = this;
    let node = translateCoefficient(estimator, role, this.meaning);
    const sign = isOperation(node, 'negate') ? -1 : 1;
    // Gathers the offsets, so that they cancel before they are added to anything small.
    node = g.add(...this.split(sign < 0 ? node.args[0] : node));
    if (!this.coefficients.includes(node)) this.coefficients.push(node);
    return [this.coefficients.indexOf(node), sign];
  }

  build(): Replay {
    const { g, logWeight, context, statisticValues } = this;
    const results = g.input(0);
    const routine = (nodes: readonly Node[]): Statement[] => schedule(listed(g, results, nodes));
    const statistics = this.operands.map(({ operand, groups }) => ({ groups, operand: routine([operand]) }));
    return {
      logWeight,
      context,
      statisticValues,
      results,
      statistics,
      coefficientCount: this.coefficients.length,
      coefficients: routine(this.coefficients),
    };
  }

  private read(field: (typeof CONTEXT_FIELDS)[number]): Node {
    return this.g.load(this.context, CONTEXT_FIELDS.indexOf(field));
  }

  /** The part that all samples share, and the rest. */
  private split(node: Node): [shared: Node, own: Node] {
    const polynomial = this.splitter.split(node);
    return [polynomial.constant, this.splitter.noisyPart(polynomial)];
  }

  private define(): Meaning {
    const { g } = this;
    const logW = g.add(g.load(this.logWeight, 0), this.read('offset'));
    const w = this.reduce('softmax', logW, 1);
    const logRest = this.reduce('log1m_softmax', logW, 1);
    const series = [8, 7, 6, 5, 4, 3, 2].reduce<Node>((higher, power) => g.add(1 / power, g.mul(w, higher)), g.real(0));
    const variables = {
      w,
      rest: g.exp(logRest),
      logW,
      excess: g.ifLess(w, 0.02, g.mul(g.square(w), series), g.neg(g.add(logRest, w))),
      bound: g.sub(this.reduce('log_sum_exp', logW, 1), g.log(this.read('K'))),
      K: this.read('K'),
    };
    return { g, variables, reduce: (reduction, operand, groups) => this.reduce(reduction, operand, groups) };
  }

  private reduce(reduction: Reduction, whole: Node, groups: number): Node {
    const { g, operands } = this;
    const [shared, operand] = this.split(whole);
    if (!operands.some((known) => known.operand === operand && known.groups === groups))
      operands.push({ operand, groups });
    const number = operands.findIndex((known) => known.operand === operand && known.groups === groups);
    const [top, topSample, logOthers, logTotal, sum] = STATISTIC_FIELDS.map((_, field) =>
      g.load(this.statisticValues, number * STATISTIC_FIELDS.length + field),
    );
    const count = g.div(this.read('K'), groups);
    // Detached so that gathering terms cannot reorder the subtractions.
    const logShare = g.detach(g.sub(g.sub(operand, top), logTotal));
    const distanceFromTop = g.square(g.sub(this.read('sample'), topSample));
    return {
      sum: g.add(g.mul(shared, count), sum),
      mean: g.add(shared, g.div(sum, count)),
      log_sum_exp: g.add(shared, g.add(top, logTotal)),
      log_softmax: logShare,
      softmax: g.exp(logShare),
      log1m_softmax: g.ifLess(distanceFromTop, 1, g.sub(logOthers, logTotal), g.apply('log1p', g.neg(g.exp(logShare)))),
    }[reduction];
  }
}
