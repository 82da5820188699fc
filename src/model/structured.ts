// The transforms of the vector and matrix types whose elements are constrained together.
import type { Graph } from '../ir/graph.ts';
import { within } from '../ir/integers.ts';
import type { Node } from '../ir/node.ts';
import { logSoftmax, stored, timesOwnTranspose } from '../lang/linear-algebra.ts';
import { softplus } from '../lang/numerics.ts';
import { cumulativeSum } from '../lang/sequences.ts';
import type { Structure } from '../lang/syntax.ts';
import type { Value } from '../lang/value.ts';
import type { Constrained } from './constraints.ts';

type Made = Constrained<Value['at']>;

interface Transform {
  /** Negative if there is no such thing of this size. */
  readonly freeSize: (rows: number, columns: number) => number;
  readonly constrain: (g: Graph, free: Value, rows: number, columns: number) => Made;
}

/** An element that may be out of range, for a choice that then does not use it. */
function elementOr0(g: Graph, vector: Value, n: Node): Node {
  return vector.shape[0] === 0 ? g.real(0) : vector.at([within(g, n, vector.shape[0])]);
}

const triangular = (g: Graph, n: Node): Node => g.apply('quotient', g.mul(n, g.add(n, 1)), 2);

function ascending(isPositive: boolean): Transform {
  return {
    freeSize: (size) => size,
    constrain: (g, free) => {
      const isGap = (n: Node): Node => g.ifLess(n, isPositive ? 0 : 1, 0, 1);
      const logGap = ([n]: readonly Node[]): Node => g.ifLess(0, isGap(n), free.at([n]), 0);
      const steps: Value = { ...free, at: ([n]) => g.ifLess(0, isGap(n), g.exp(logGap([n])), free.at([n])) };
      return { value: cumulativeSum(g, steps).at, logJacobian: g.sum(free.shape, logGap) };
    },
  };
}

/** In an orthonormal basis of the vectors that add up to 0, so that lengths are kept. */
function sumToZero(g: Graph, free: Value): Value {
  const [count] = free.shape;
  const weights = stored(g, free.shape, ([n]) => g.div(free.at([n]), g.apply('sqrt', g.mul(g.add(n, 1), g.add(n, 2)))));
  const fromEnd = cumulativeSum(g, { ...weights, at: ([n]) => weights.at([g.sub(count - 1, n)]) });
  return stored(g, [count + 1], ([n]) =>
    g.sub(
      g.ifLess(n, count, elementOr0(g, fromEnd, g.sub(count - 1, n)), 0),
      g.mul(n, elementOr0(g, weights, g.sub(n, 1))),
    ),
  );
}

/** From partial correlations. `placeOf` says where the one for row i and an earlier column j is. */
function correlationFactor(
  g: Graph,
  free: Value,
  size: number,
  placeOf: (i: Node, j: Node) => Node,
): Made & { logDiagonal: (i: Node) => Node } {
  const freeAt = (i: Node, j: Node): Node => elementOr0(g, free, placeOf(i, j));
  // log(1 - tanh²), which stays finite where tanh has rounded to 1.
  const logShrinks = stored(g, [size, size], ([i, j]) => {
    const twice = g.mul(freeAt(i, j), 2);
    return g.ifLess(j, i, g.sub(2 * Math.LN2, g.add(softplus(g, twice), softplus(g, g.neg(twice)))), 0);
  });
  const logLengths = stored(g, [size, size], ([i, j]) =>
    g.mul(
      0.5,
      g.sum([size], ([t]) => g.ifLess(t, j, logShrinks.at([i, t]), 0)),
    ),
  );
  return {
    value: ([i, j]) =>
      g.ifLess(i, j, 0, g.mul(g.ifLess(j, i, g.apply('tanh', freeAt(i, j)), 1), g.exp(logLengths.at([i, j])))),
    logJacobian: g.sum([size, size], ([i, j]) =>
      g.ifLess(j, i, g.add(logShrinks.at([i, j]), logLengths.at([i, j])), 0),
    ),
    logDiagonal: (i) => logLengths.at([i, i]),
  };
}

/** Row by row, with the diagonal in logs. */
function covarianceFactor(g: Graph, free: Value, columns: number): Made & { logDiagonal: (i: Node) => Node } {
  const startOf = (i: Node): Node =>
    g.toInteger(g.ifLess(i, columns, triangular(g, i), g.sub(g.mul(i, columns), (columns * (columns - 1)) / 2)));
  const logDiagonal = (i: Node): Node => free.at([g.add(triangular(g, i), i)]);
  return {
    value: ([i, j]) =>
      g.ifLess(i, j, 0, g.ifLess(j, i, elementOr0(g, free, g.add(startOf(i), j)), g.exp(logDiagonal(j)))),
    logJacobian: g.sum([columns], ([i]) => logDiagonal(i)),
    logDiagonal,
  };
}

/** L Lᵀ. Its Jacobian has each diagonal element of L to the power `first` in the first row, and one less in each after. */
function squared(
  g: Graph,
  factor: ReturnType<typeof covarianceFactor>,
  size: number,
  first: number,
  constant: number,
): Made {
  const powers = g.sum([size], ([i]) => g.mul(g.sub(first, i), factor.logDiagonal(i)));
  const { at } = timesOwnTranspose(g, { element: 'matrix', shape: [size, size], at: factor.value });
  return { value: at, logJacobian: g.add(g.add(factor.logJacobian, powers), constant) };
}

const pairs = (size: number): number => (size * (size - 1)) / 2;

export const STRUCTURED: Readonly<Record<Structure, Transform>> = {
  ordered: ascending(false),
  positive_ordered: ascending(true),
  sum_to_zero_vector: {
    freeSize: (size) => size - 1,
    constrain: (g, free) => ({ value: sumToZero(g, free).at, logJacobian: g.real(0) }),
  },
  simplex: {
    freeSize: (size) => size - 1,
    constrain: (g, free, size) => {
      const logs = logSoftmax(g, sumToZero(g, free));
      return { value: (at) => g.exp(logs.at(at)), logJacobian: g.add(g.sum([size], logs.at), 0.5 * Math.log(size)) };
    },
  },
  unit_vector: {
    freeSize: (size) => size || -1,
    constrain: (g, free) => {
      const squares = g.sum(free.shape, (at) => g.square(free.at(at)));
      return { value: (at) => g.div(free.at(at), g.apply('sqrt', squares)), logJacobian: g.mul(squares, -0.5) };
    },
  },
  cholesky_factor_corr: {
    freeSize: pairs,
    constrain: (g, free, size) => correlationFactor(g, free, size, (i, j) => g.add(triangular(g, g.sub(i, 1)), j)),
  },
  corr_matrix: {
    freeSize: pairs,
    constrain: (g, free, size) => {
      const byColumn = (i: Node, j: Node): Node => g.sub(g.add(g.mul(j, size), i), triangular(g, g.add(j, 1)));
      return squared(g, correlationFactor(g, free, size, byColumn), size, size - 1, 0);
    },
  },
  cholesky_factor_cov: {
    freeSize: (rows, columns) => (rows < columns ? -1 : rows * columns - pairs(columns)),
    constrain: (g, free, _, columns) => covarianceFactor(g, free, columns),
  },
  cov_matrix: {
    freeSize: (size) => size + pairs(size),
    constrain: (g, free, size) => squared(g, covarianceFactor(g, free, size), size, size, size * Math.LN2),
  },
};
