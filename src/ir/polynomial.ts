// Gaussian terms are quadratic in the noise. Collecting them leaves f32 with only a + b ε + c ε², whose coefficients
// the host works out in f64. That is faster, and it is accurate however far the guide is from the origin.

import type { Graph } from './graph.ts';
import { type Index, type Input, isConstant, isNoisy, type Node, postOrder } from './node.ts';

/** constant + Σ (linear ε + quadratic ε²) + remainder. Only the draws ε and the remainder depend on the noise. */
export interface Polynomial {
  readonly constant: Node;
  readonly draws: ReadonlyMap<Node, readonly [linear: Node, quadratic: Node]>;
  readonly remainder: Node;
}

const LINEAR_OPERATIONS = new Set(['add', 'subtract', 'negate', 'multiply', 'divide']);

/** Splits expressions into their polynomial part in `noise` and the rest. */
export class PolynomialSplitter {
  private readonly known = new Map<Node, Polynomial>();
  private readonly zero: Node;

  constructor(
    private readonly g: Graph,
    private readonly noise: Input,
  ) {
    this.zero = g.real(0);
  }

  split(root: Node): Polynomial {
    const opens = (node: Node): boolean =>
      isNoisy(node) &&
      !this.known.has(node) &&
      (node.kind === 'sum' || (node.kind === 'operation' && LINEAR_OPERATIONS.has(node.name)));
    for (const node of postOrder([root], opens)) {
      if (opens(node)) this.known.set(node, this.combine(node) ?? this.leaf(node));
    }
    return this.formOf(root);
  }

  /** The polynomial without its constant. */
  noisyPart({ draws, remainder }: Omit<Polynomial, 'constant'>): Node {
    const { g } = this;
    const terms = [...draws].map(([draw, [linear, quadratic]]) => g.mul(draw, g.add(linear, g.mul(quadratic, draw))));
    return g.total([...terms, remainder]);
  }

  private formOf(node: Node): Polynomial {
    return this.known.get(node) ?? this.leaf(node);
  }

  private leaf(node: Node): Polynomial {
    const { zero } = this;
    const empty: Polynomial = { constant: zero, draws: new Map(), remainder: zero };
    if (!isNoisy(node)) return { ...empty, constant: node };
    if (node.kind !== 'load' || node.args[0] !== this.noise) return { ...empty, remainder: node };
    return { ...empty, draws: new Map([[node, [this.g.real(1), zero]]]) };
  }

  private combine(node: Node): Polynomial | undefined {
    const { g } = this;
    const [a, b] = node.args;
    if (node.kind === 'sum') return this.sum(node.index, this.formOf(a));
    if (node.kind !== 'operation') return undefined;
    if (node.name === 'add') return this.add(this.formOf(a), this.formOf(b));
    if (node.name === 'negate') return this.scale(this.formOf(a), g.real(-1));
    if (node.name === 'subtract') return this.add(this.formOf(a), this.scale(this.formOf(b), g.real(-1)));
    if (isNoisy(a) && isNoisy(b)) {
      return node.name === 'multiply' ? this.multiply(this.formOf(a), this.formOf(b)) : undefined;
    }
    if (node.name === 'divide' && isNoisy(b)) return undefined;
    const form = this.formOf(isNoisy(a) ? a : b);
    const factor = node.name === 'divide' ? g.div(1, b) : isNoisy(a) ? b : a;
    // Scaling many draws by data would multiply matrices out, which can cost far more than it saves.
    return form.draws.size > 1 && factor.kind !== 'constant' ? undefined : this.scale(form, factor);
  }

  private add(a: Polynomial, b: Polynomial): Polynomial {
    const { g, zero } = this;
    const draws = new Map(a.draws);
    for (const [draw, [linear, quadratic]] of b.draws) {
      const before = draws.get(draw) ?? [zero, zero];
      draws.set(draw, [g.apply('addOrCancel', before[0], linear), g.apply('addOrCancel', before[1], quadratic)]);
    }
    return {
      constant: g.apply('addOrCancel', a.constant, b.constant),
      draws,
      remainder: g.add(a.remainder, b.remainder),
    };
  }

  private scale({ constant, draws, remainder }: Polynomial, factor: Node): Polynomial {
    const times = (node: Node): Node => this.g.mul(node, factor);
    return {
      constant: times(constant),
      draws: new Map([...draws].map(([draw, [linear, quadratic]]) => [draw, [times(linear), times(quadratic)]])),
      remainder: times(remainder),
    };
  }

  /** The product of two expressions that are both affine in the same single draw. */
  private multiply(a: Polynomial, b: Polynomial): Polynomial | undefined {
    const { g } = this;
    const [draw] = a.draws.keys();
    const [slopeA, slopeB] = [a, b].map((form) => {
      const [linear, quadratic] = form.draws.get(draw) ?? [];
      const isAffine = form.draws.size === 1 && quadratic && isConstant(quadratic, 0) && isConstant(form.remainder, 0);
      return isAffine ? linear : undefined;
    });
    if (!slopeA || !slopeB) return undefined;
    const linear = g.add(g.mul(a.constant, slopeB), g.mul(b.constant, slopeA));
    return {
      constant: g.mul(a.constant, b.constant),
      draws: new Map([[draw, [linear, g.mul(slopeA, slopeB)]]]),
      remainder: this.zero,
    };
  }

  private sum(index: Index, term: Polynomial): Polynomial {
    const { g } = this;
    const over = (node: Node): Node => g.loopSum(index, node);
    const inside = [...term.draws].filter(([draw]) => draw.free.includes(index));
    const outside = [...term.draws].filter(([draw]) => !draw.free.includes(index));
    // A sum over many rows is large, and f32 would round away the small part of it that differs between samples.
    // So each row is taken relative to its value at zero noise.
    const centre = this.atZeroNoise(term.remainder);
    const remainder = this.noisyPart({ draws: new Map(inside), remainder: g.sub(term.remainder, centre) });
    return {
      constant: over(g.add(term.constant, centre)),
      draws: new Map(outside.map(([draw, [linear, quadratic]]) => [draw, [over(linear), over(quadratic)]])),
      remainder: over(remainder),
    };
  }

  private atZeroNoise(node: Node): Node {
    const { g, zero } = this;
    const [value] = g.rewrite([node], (part) => {
      if (!isNoisy(part)) return part;
      return part.kind === 'load' && part.args[0] === this.noise ? zero : undefined;
    });
    // Zero noise may sit on a pole that no sample ever meets.
    return g.ifLess(g.square(value), 1e12, value, 0);
  }
}
