import type { Graph } from '../../ir/graph.ts';
import type { Node } from '../../ir/node.ts';
import { product } from '../../math/arrays.ts';
import { flattened } from '../containers.ts';
import { checkDomain, PROBABILITY } from '../domain.ts';
import { isSquare, logSoftmax, logSumExp } from '../linear-algebra.ts';
import { larger, log1m, logAddExp, logOf, magnitude, smaller } from '../numerics.ts';
import { elementwise } from '../operators.ts';
import { cumulativeSum, foldOver } from '../sequences.ts';
import { isScalar, materialise, sameShape, scalar, type Value } from '../value.ts';
import { asMatrix, type Builtin, type Builtins, isList, keepingInts, taking } from './builtin.ts';

/** The rule gets a container with at least `fewest` elements. */
function reduced(rule: (g: Graph, value: Value) => Node, fewest = 0): Builtin {
  return taking(1, ({ g }, value) =>
    isScalar(value) || product(value.shape) < fewest ? undefined : scalar(rule(g, value)),
  );
}

function paired(rule: (g: Graph, a: Value, b: Value) => Node): Builtin {
  return taking(2, ({ g }, a, b) => (isList(a) && sameShape(a, b) ? scalar(rule(g, a, b)) : undefined));
}

const keepingType = (g: Graph, { element }: Value, node: Node): Node => (element === 'int' ? g.toInteger(node) : node);
const mean = (g: Graph, { shape, at }: Value): Node => g.div(g.sum(shape, at), product(shape));
const dotSelf = (g: Graph, { shape, at }: Value): Node => g.sum(shape, (indices) => g.square(g.toReal(at(indices))));
const squaredDistance = (g: Graph, a: Value, b: Value): Node =>
  dotSelf(g, { ...a, at: (at) => g.sub(a.at(at), b.at(at)) });

function variance(g: Graph, given: Value): Node {
  const value = materialise(g, given);
  const centre = mean(g, value);
  return g.div(
    dotSelf(g, { ...value, at: (at) => g.sub(value.at(at), centre) }),
    Math.max(1, product(value.shape) - 1),
  );
}

function extreme(pick: typeof larger): Builtin {
  const ofContainer = reduced(
    (g, value) =>
      keepingType(
        g,
        value,
        foldOver(g, flattened(g, value), (a, b) => pick(g, a, b)),
      ),
    1,
  );
  return taking([1, 2], (call, a, b) => {
    if (!b) return ofContainer.apply(call, a);
    if (!isScalar(a) || !isScalar(b)) return undefined;
    const picked = pick(call.g, a.at([]), b.at([]));
    return scalar(a.element === b.element ? picked : call.g.toReal(picked));
  });
}

/** The dot products of two matrices' rows, or with `axis` 0 of their columns. One matrix is taken with itself. */
function dotsAlong(axis: 0 | 1, arity: number): Builtin {
  return taking(arity, ({ g }, first, second = first) => {
    const [a, b] = [asMatrix(first), asMatrix(second)];
    if (!a || !b || !sameShape(a, b)) return undefined;
    const term = (indices: readonly Node[]): Node => g.mul(a.at(indices), b.at(indices));
    const at = ([n]: readonly Node[]): Node => g.sum([a.shape[axis]], ([t]) => term(axis === 1 ? [n, t] : [t, n]));
    return { element: axis === 1 ? 'vector' : 'row_vector', shape: [a.shape[1 - axis]], at };
  });
}

const isFilledList = (value: Value): boolean => isList(value) && value.shape[0] > 0;

export const REDUCTIONS: Builtins = {
  sum: keepingInts(reduced((g, value) => keepingType(g, value, g.sum(value.shape, value.at)))),
  prod: keepingInts(
    reduced((g, value) =>
      keepingType(
        g,
        value,
        value.shape.includes(0) ? g.real(1) : foldOver(g, flattened(g, value), (a, b) => g.mul(a, b)),
      ),
    ),
  ),
  mean: reduced(mean, 1),
  variance: reduced(variance, 1),
  sd: reduced((g, value) => g.apply('sqrt', variance(g, value)), 1),
  min: keepingInts(extreme(smaller)),
  max: keepingInts(extreme(larger)),
  dot_self: reduced(dotSelf),
  norm1: reduced((g, { shape, at }) => g.sum(shape, (indices) => magnitude(g, at(indices)))),
  norm2: reduced((g, value) => g.apply('sqrt', dotSelf(g, value))),
  dot_product: paired((g, a, b) => g.sum(a.shape, (at) => g.mul(a.at(at), b.at(at)))),
  squared_distance: paired(squaredDistance),
  distance: paired((g, a, b) => g.apply('sqrt', squaredDistance(g, a, b))),
  rows_dot_product: dotsAlong(1, 2),
  rows_dot_self: dotsAlong(1, 1),
  columns_dot_product: dotsAlong(0, 2),
  columns_dot_self: dotsAlong(0, 1),
  trace: taking(1, ({ g }, matrix) =>
    isSquare(matrix) ? scalar(g.sum([matrix.shape[0]], ([i]) => matrix.at([i, i]))) : undefined,
  ),
  cumulative_sum: keepingInts(
    taking(1, ({ g }, value) => {
      const sums = isList(value) ? cumulativeSum(g, value) : undefined;
      return sums && { element: value.element, shape: value.shape, at: (at) => keepingType(g, value, sums.at(at)) };
    }),
  ),
  log_sum_exp: taking([1, 2], ({ g }, first, second) => {
    if (second) return elementwise([first, second], (a, b) => logAddExp(g, a, b));
    return isScalar(first) || first.shape.includes(0) ? undefined : scalar(logSumExp(g, flattened(g, first)));
  }),
  log_mix: taking([2, 3], (call, weights, first, second) => {
    const { g } = call;
    const weightAt = (at: readonly Node[]): Node => {
      checkDomain(call, weights.at(at), PROBABILITY, 'a weight of log_mix');
      return g.toReal(weights.at(at));
    };
    if (!second) {
      if (!isFilledList(weights) || !sameShape(weights, first)) return undefined;
      return scalar(
        logSumExp(g, {
          element: 'vector',
          shape: weights.shape,
          at: (at) => g.add(logOf(g, weightAt(at)), first.at(at)),
        }),
      );
    }
    if (![weights, first, second].every(isScalar)) return undefined;
    return scalar(
      logAddExp(g, g.add(logOf(g, weightAt([])), first.at([])), g.add(log1m(g, weightAt([])), second.at([]))),
    );
  }),
  log_softmax: taking(1, ({ g }, value) => (isFilledList(value) ? logSoftmax(g, value) : undefined)),
  softmax: taking(1, ({ g }, value) =>
    isFilledList(value) ? elementwise([logSoftmax(g, value)], (x) => g.exp(x)) : undefined,
  ),
};
