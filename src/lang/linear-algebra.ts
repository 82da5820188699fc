import type { Graph } from '../ir/graph.ts';
import type { Node } from '../ir/node.ts';
import { isEqual } from './logic.ts';
import { foldOver, recurring } from './sequences.ts';
import type { Call } from './translation.ts';
import { markStored, materialise, type Type, type Value } from './value.ts';

export function stored(g: Graph, shape: readonly number[], at: Value['at']): Value {
  return materialise(g, { element: shape.length === 1 ? 'vector' : 'matrix', shape, at });
}

/** log Σ exp, shifted by the largest element so that nothing overflows. */
export function logSumExp(g: Graph, vector: Value): Node {
  const values = materialise(g, vector);
  const top = g.detach(foldOver(g, values, (most, element) => g.ifLess(most, element, element, most)));
  return g.add(top, g.log(g.sum(vector.shape, (at) => g.exp(g.sub(values.at(at), top)))));
}

export function logSoftmax(g: Graph, vector: Value): Value {
  const values = materialise(g, vector);
  const total = logSumExp(g, values);
  const element = vector.element === 'row_vector' ? 'row_vector' : 'vector';
  return materialise(g, { element, shape: vector.shape, at: (at) => g.sub(values.at(at), total) });
}

/** The matrix with everything above its diagonal set to zero. */
export function lowerTriangle(g: Graph, matrix: Value): Value {
  return stored(g, matrix.shape, ([i, j]) => g.ifLess(i, j, 0, matrix.at([i, j])));
}

export function timesVector(g: Graph, matrix: Value, vector: Value, transposed = false): Value {
  const entry = (i: Node, j: Node): Node => matrix.at(transposed ? [j, i] : [i, j]);
  return stored(g, vector.shape, ([i]) => g.sum(vector.shape, ([j]) => g.mul(entry(i, j), vector.at([j]))));
}

/** The inverse of a lower triangular matrix, by forward substitution. */
export function invertLower(g: Graph, lower: Value): Value {
  const [size] = lower.shape;
  return recurring(g, { element: 'matrix', shape: [size, size] }, ([i, j], earlier) => {
    const known = g.sum([size], ([t]) => g.ifLess(t, i, g.mul(lower.at([i, t]), earlier.at([t, j])), 0));
    return g.div(g.sub(isEqual(g, i, j), known), lower.at([i, i]));
  });
}

export function isSquare({ element, shape }: Type): boolean {
  return element === 'matrix' && shape.length === 2 && shape[0] === shape[1];
}

/** Stan's own tolerance is 1e-8, which f32 cannot meet. */
export const TOLERANCE = 1e-4;

function requireSymmetric({ g, translation, place }: Call, what: string, matrix: Value): void {
  g.nest(matrix.shape, ([i, j]) => {
    const scale = g.add(g.apply('abs', matrix.at([i, i])), g.apply('abs', matrix.at([j, j])));
    const gap = g.apply('abs', g.sub(matrix.at([i, j]), matrix.at([j, i])));
    translation.requireAtMost(gap, g.mul(TOLERANCE, scale), place, `${what} must be symmetric.`);
  });
}

/** The lower Cholesky factor, a column at a time. */
export function cholesky(call: Call, what: string, given: Value): Value {
  const { g, translation, place } = call;
  const matrix = materialise(g, given);
  const [size] = matrix.shape;
  const rest = (columns: Value, i: Node, j: Node): Node =>
    g.sub(
      matrix.at([i, j]),
      g.sum([size], ([t]) => g.ifLess(t, j, g.mul(columns.at([t, i]), columns.at([t, j])), 0)),
    );
  const columns = recurring(g, matrix, ([j, i], earlier) =>
    g.ifLess(i, j, 0, g.div(rest(earlier, i, j), g.apply('sqrt', rest(earlier, j, j)))),
  );
  requireSymmetric(call, what, matrix);
  g.nest([size], ([j]) => translation.requireLess(0, rest(columns, j, j), place, `${what} must be positive definite.`));
  return markStored({ ...columns, at: ([i, j]) => columns.at([j, i]) });
}

/** A × Aᵀ */
export function timesOwnTranspose(g: Graph, given: Value): Value {
  const { shape, at } = materialise(g, given);
  return stored(g, [shape[0], shape[0]], ([i, j]) => g.sum([shape[1]], ([t]) => g.mul(at([i, t]), at([j, t]))));
}
