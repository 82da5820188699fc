import type { Graph } from '../ir/graph.ts';
import type { Node } from '../ir/node.ts';
import { product } from '../math/arrays.ts';
import { logSoftmax, logSumExp } from './linear-algebra.ts';
import { absolute, logAddExp, sigmoid, softplus } from './numerics.ts';
import { elementwise, power } from './operators.ts';
import type { Call } from './scope.ts';
import { type Place, ProgramError } from './syntax.ts';
import { arrayRank, isScalar, sameShape, scalar, type Value } from './value.ts';

interface Builtin {
  readonly arity: readonly number[];
  /** Gives nothing when the arguments have the wrong types. */
  readonly apply: (call: Call, ...args: Value[]) => Value | undefined;
}

/** The whole number that a size stands for. Sizes are fixed when a program is compiled. */
export function sizeFrom(value: Value, place: Place): number {
  const node = value.element === 'int' && isScalar(value) ? value.at([]) : undefined;
  if (node?.kind !== 'constant') {
    throw new ProgramError(
      place,
      'a size or loop bound must be an int worked out from int data that all examples share.',
    );
  }
  return node.value;
}

function mapped(rule: (g: Graph, x: Node, call: Call) => Node): Builtin {
  return { arity: [1], apply: (call, value) => elementwise([value], (x) => rule(call.g, call.g.toReal(x), call)) };
}

function reduced(rule: (g: Graph, value: Value) => Node | undefined): Builtin {
  return {
    arity: [1],
    apply: ({ g }, value) => {
      const result = isScalar(value) ? undefined : rule(g, value);
      return result && scalar(result);
    },
  };
}

function dot(g: Graph, a: Value, b: Value): Node | undefined {
  if (a.shape.length !== 1 || !sameShape(a, b)) return undefined;
  return g.sum(a.shape, (indices) => g.mul(a.at(indices), b.at(indices)));
}

function isFilledVector({ shape }: Value): boolean {
  return shape.length === 1 && shape[0] > 0;
}

function matrixSize(value: Value): readonly number[] | undefined {
  if (arrayRank(value) > 0) return undefined;
  if (value.element === 'vector') return [value.shape[0], 1];
  return value.element === 'row_vector' ? [1, value.shape[0]] : value.shape;
}

export const FUNCTIONS: Readonly<Record<string, Builtin>> = {
  abs: {
    arity: [1],
    apply: ({ g }, value) =>
      elementwise([value], (x) => (x.integer ? g.toInteger(absolute(g, x)) : absolute(g, x)), true),
  },
  exp: mapped((g, x) => g.exp(x)),
  inv: mapped((g, x) => g.div(1, x)),
  inv_logit: mapped(sigmoid),
  log: mapped((g, x, { translation, place }) => {
    translation.requireLess(0, x, place, 'log needs a positive argument.');
    return g.log(x);
  }),
  log1p: mapped((g, x, { translation, place }) => {
    translation.requireLess(-1, x, place, 'log1p needs an argument above -1.');
    return g.apply('log1p', x);
  }),
  log1p_exp: mapped(softplus),
  log_inv_logit: mapped((g, x) => g.neg(softplus(g, g.neg(x)))),
  sqrt: mapped((g, x, { translation, place }) => {
    translation.requireAtMost(0, x, place, 'sqrt needs an argument that is not negative.');
    return g.apply('sqrt', x);
  }),
  square: mapped((g, x) => g.square(x)),
  tanh: mapped((g, x) => g.apply('tanh', x)),
  pow: {
    arity: [2],
    apply: ({ translation, place }, ...both) => elementwise(both, (a, b) => power(translation, a, b, place)),
  },
  pi: { arity: [0], apply: ({ g }) => scalar(g.real(Math.PI)) },

  sum: reduced((g, value) => {
    const total = g.sum(value.shape, value.at);
    return value.element === 'int' ? g.toInteger(total) : total;
  }),
  mean: reduced((g, value) =>
    value.shape.includes(0) ? undefined : g.div(g.sum(value.shape, value.at), product(value.shape)),
  ),
  dot_self: reduced((g, value) => dot(g, value, value)),
  dot_product: {
    arity: [2],
    apply: ({ g }, a, b) => {
      const result = dot(g, a, b);
      return result && scalar(result);
    },
  },

  log_sum_exp: {
    arity: [1, 2],
    apply: ({ g }, first, second) => {
      if (second) return elementwise([first, second], (a, b) => logAddExp(g, a, b));
      return isFilledVector(first) ? scalar(logSumExp(g, first)) : undefined;
    },
  },
  log_softmax: { arity: [1], apply: ({ g }, value) => (isFilledVector(value) ? logSoftmax(g, value) : undefined) },
  softmax: {
    arity: [1],
    apply: ({ g }, value) => (isFilledVector(value) ? elementwise([logSoftmax(g, value)], (x) => g.exp(x)) : undefined),
  },
  diag_matrix: {
    arity: [1],
    apply: ({ g }, value) => {
      const at = ([i, j]: readonly Node[]): Node => g.ifLess(g.square(g.toReal(g.sub(i, j))), 1, value.at([i]), 0);
      return isFilledVector(value) ? { element: 'matrix', shape: [value.shape[0], value.shape[0]], at } : undefined;
    },
  },

  num_elements: reduced((g, value) => g.int(product(value.shape))),
  size: reduced((g, value) => g.int(arrayRank(value) > 0 ? value.shape[0] : product(value.shape))),
  rows: reduced((g, value) => matrixSize(value)?.map((extent) => g.int(extent))[0]),
  cols: reduced((g, value) => matrixSize(value)?.map((extent) => g.int(extent))[1]),
  rep_vector: {
    arity: [2],
    apply: ({ g, place }, value, count) => {
      const size = sizeFrom(count, place);
      return isScalar(value) && size >= 0
        ? { element: 'vector', shape: [size], at: () => g.toReal(value.at([])) }
        : undefined;
    },
  },
  to_vector: {
    arity: [1],
    apply: ({ g }, value) => {
      if (value.shape.length === 1)
        return { element: 'vector', shape: value.shape, at: (indices) => g.toReal(value.at(indices)) };
      if (value.element !== 'matrix' || arrayRank(value) > 0) return undefined;
      // Stan flattens a matrix column by column.
      const [rows] = value.shape;
      const at = ([index]: readonly Node[]): Node =>
        value.at([g.apply('remainder', index, rows), g.apply('quotient', index, rows)]);
      return { element: 'vector', shape: [product(value.shape)], at };
    },
  },
};
