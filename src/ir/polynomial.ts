// Gaussian terms are quadratic in the noise. Collecting them leaves f32 with only a + b ε + c ε², whose coefficients
// the host works out in f64. That is faster, and it is accurate however far the guide is from the origin.

import type { Graph } from './graph.ts';
import { type Index, type Input, isConstant, isNoisy, type Node, postOrder } from './node.ts';

/** Σ (linear ε + quadratic ε²) over some draws ε. The coefficients do not depend on the noise. */
type Draws = ReadonlyMap<Node, readonly [linear: Node, quadratic: Node]>;

/** The sum of these four parts. */
export interface Polynomial {
  readonly constant: Node;
  readonly draws: Draws;
  /** Draws that are summed over a loop. They are kept apart so that log p's can cancel against log q's. */
  readonly looped: ReadonlyMap<Index, Draws>;
  readonly remainder: Node;
}

const LINEAR_OPERATIONS = new Set(['add', 'subtract', 'negate', 'multiply', 'divide']);

function mapValues<Key, From, To>(map: ReadonlyMap<Key, From>, change: (value: From) => To): Map<Key, To> {
  return new Map([...map].map(([key, value]) => [key, change(value)]));
}

function merged<Key, Value>(
  a: ReadonlyMap<Key, Value>,
  b: ReadonlyMap<Key, Value>,
  both: (a: Value, b: Value) => Value,
): ReadonlyMap<Key, Value> {
  if (b.size === 0) return a;
  return new Map([
    ...a,
    ...[...b].map(([key, value]): [Key, Value] => [key, a.has(key) ? both(a.get(key) as Value, value) : value]),
  ]);
}

function mapCoefficients(draws: Draws, change: (coefficient: Node) => Node): Draws {
  return mapValues(draws, ([linear, quadratic]) => [change(linear), change(quadratic)] as const);
}

/** Whether a polynomial is in at most one draw, with nothing left over. */
export function isUnivariate({ draws, looped, remainder }: Polynomial): boolean {
  return draws.size <= 1 && looped.size === 0 && isConstant(remainder, 0);
}

/** Splits expressions into their polynomial part in `noise` and the rest. */
export class PolynomialSplitter {
  private readonly known = new Map<Node, Polynomial>();
  private readonly centres = new Map<Node, Node>();
  private readonly empty: Polynomial;

  constructor(
    private readonly g: Graph,
    private readonly noise: Input,
  ) {
    this.empty = { constant: g.real(0), draws: new Map(), looped: new Map(), remainder: g.real(0) };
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
  noisyPart({ draws, looped, remainder }: Polynomial): Node {
    const { g } = this;
    const total = (terms: Draws): Node =>
      g.total([...terms].map(([draw, [linear, quadratic]]) => g.mul(draw, g.add(linear, g.mul(quadratic, draw)))));
    return g.total([total(draws), ...[...looped].map(([index, terms]) => g.loopSum(index, total(terms))), remainder]);
  }

  /** E[polynomial] and log E[exp(polynomial)] over `count` standard normal draws, where it has no remainder. */
  expectations({ constant, draws, looped, remainder }: Polynomial, count: number): [Node, Node] | undefined {
    const { g } = this;
    if (!isConstant(remainder, 0)) return undefined;
    // Different terms can read the same draw, so coefficients are first gathered by draw.
    const groups = [[[], draws] as const, ...[...looped].map(([index, terms]) => [[index], terms] as const)];
    const [linear, quadratic] = [0, 1].map((degree) =>
      g.table(
        count,
        groups.flatMap(([loops, terms]) =>
          [...terms].map(([draw, factors]) => ({ loops, at: draw.args[1], value: factors[degree] })),
        ),
      ),
    );
    const perDraw = ([n]: readonly Node[]): Node => {
      const precision = g.sub(1, g.mul(2, g.load(quadratic, n)));
      return g.mul(0.5, g.sub(g.div(g.square(g.load(linear, n)), precision), g.log(precision)));
    };
    const mean = g.sum([count], ([n]) => g.load(quadratic, n));
    return [g.add(constant, mean), g.add(constant, g.sum([count], perDraw))];
  }

  private formOf(node: Node): Polynomial {
    return this.known.get(node) ?? this.leaf(node);
  }

  private leaf(node: Node): Polynomial {
    const { g, empty } = this;
    if (!isNoisy(node)) return { ...empty, constant: node };
    return this.isDraw(node)
      ? { ...empty, draws: new Map([[node, [g.real(1), g.real(0)]]]) }
      : { ...empty, remainder: node };
  }

  private isDraw(node: Node): boolean {
    return node.kind === 'load' && node.args[0] === this.noise;
  }

  private combine(node: Node): Polynomial | undefined {
    const { g } = this;
    const [a, b] = node.args;
    if (node.kind === 'sum') return this.sum(node.index, this.formOf(a));
    if (node.kind !== 'operation') return undefined;
    if (node.name === 'add') return this.add(this.formOf(a), this.formOf(b));
    if (node.name === 'negate') return this.scale(this.formOf(a), g.real(-1));
    if (node.name === 'subtract') return this.add(this.formOf(a), this.scale(this.formOf(b), g.real(-1)));
    if (node.name === 'divide' && isNoisy(b)) return undefined;
    if (isNoisy(a) && isNoisy(b)) return this.multiply(this.formOf(a), this.formOf(b));
    const form = this.formOf(isNoisy(a) ? a : b);
    const factor = node.name === 'divide' ? g.div(1, b) : isNoisy(a) ? b : a;
    // Scaling many draws by data would multiply matrices out, which can cost far more than it saves.
    const hasManyDraws = form.draws.size > 1 || form.looped.size > 0;
    return hasManyDraws && factor.kind !== 'constant' ? undefined : this.scale(form, factor);
  }

  private add(a: Polynomial, b: Polynomial): Polynomial {
    const plus = (x: Node, y: Node): Node => this.g.apply('addOrCancel', x, y);
    const addDraws = (x: Draws, y: Draws): Draws =>
      merged(x, y, (p, q) => [plus(p[0], q[0]), plus(p[1], q[1])] as const);
    return {
      constant: plus(a.constant, b.constant),
      draws: addDraws(a.draws, b.draws),
      looped: merged(a.looped, b.looped, addDraws),
      remainder: this.g.add(a.remainder, b.remainder),
    };
  }

  private scale({ constant, draws, looped, remainder }: Polynomial, factor: Node): Polynomial {
    const times = (node: Node): Node => this.g.mul(node, factor);
    return {
      constant: times(constant),
      draws: mapCoefficients(draws, times),
      looped: mapValues(looped, (terms) => mapCoefficients(terms, times)),
      remainder: times(remainder),
    };
  }

  /** The product of two expressions that are both affine in the same single draw. */
  private multiply(a: Polynomial, b: Polynomial): Polynomial | undefined {
    const { g } = this;
    const [draw] = a.draws.keys();
    const [slopeA, slopeB] = [a, b].map((form) => {
      const [linear, quadratic] = form.draws.get(draw) ?? [];
      return isUnivariate(form) && quadratic && isConstant(quadratic, 0) ? linear : undefined;
    });
    if (!slopeA || !slopeB) return undefined;
    const linear = g.add(g.mul(a.constant, slopeB), g.mul(b.constant, slopeA));
    return {
      ...this.empty,
      constant: g.mul(a.constant, b.constant),
      draws: new Map([[draw, [linear, g.mul(slopeA, slopeB)]]]),
    };
  }

  private sum(index: Index, term: Polynomial): Polynomial {
    const { g } = this;
    const over = (node: Node): Node => g.loopSum(index, node);
    const [outside, inside] = [false, true].map(
      (varies) => new Map([...term.draws].filter(([draw]) => draw.free.includes(index) === varies)),
    );
    // A sum over many rows is large, and f32 would round away the small part of it that differs between samples.
    // So each row is taken relative to its value at zero noise.
    const centre = this.atZeroNoise(term.remainder);
    return {
      constant: over(g.add(term.constant, centre)),
      draws: mapCoefficients(outside, over),
      looped: new Map(inside.size > 0 ? [[index, inside]] : []),
      remainder: over(this.noisyPart({ ...this.empty, looped: term.looped, remainder: g.sub(term.remainder, centre) })),
    };
  }

  private atZeroNoise(node: Node): Node {
    const { g, centres } = this;
    const settled = (part: Node): Node | undefined => {
      if (!isNoisy(part)) return part;
      const isNoise = part.kind === 'load' && part.args[0].kind === 'input' && part.args[0].free.length === 0;
      // Any other noise is a uniform or a class, and 1 is valid as both.
      return isNoise ? g.real(this.isDraw(part) ? 0 : 1) : centres.get(part);
    };
    const centreOf = (part: Node): Node => settled(part) as Node;
    for (const part of postOrder([node], (own) => !settled(own))) {
      if (!settled(part)) centres.set(part, g.withArguments(part, part.args.map(centreOf)));
    }
    const value = centreOf(node);
    // Zero noise may sit on a pole that no sample ever meets.
    return g.ifLess(g.square(value), 1e12, value, 0);
  }
}
