import type { Graph } from '../ir/graph.ts';
import type { Node } from '../ir/node.ts';
import { range } from '../math/arrays.ts';
import { materialise, type Value } from './value.ts';

function stored(g: Graph, shape: readonly number[], at: Value['at']): Value {
  return materialise(g, { element: shape.length === 1 ? 'vector' : 'matrix', shape, at });
}

/** log Σ exp, shifted by the largest element so that nothing overflows. */
export function logSumExp(g: Graph, vector: Value): Node {
  const values = materialise(g, vector);
  const elements = range(vector.shape[0]).map((n) => values.at([g.int(n)]));
  const top = g.detach(elements.reduce((most, element) => g.ifLess(most, element, element, most)));
  return g.add(top, g.log(g.sum(vector.shape, (at) => g.exp(g.sub(values.at(at), top)))));
}

export function logSoftmax(g: Graph, vector: Value): Value {
  const values = materialise(g, vector);
  const total = logSumExp(g, values);
  return stored(g, vector.shape, (at) => g.sub(values.at(at), total));
}

/** The matrix with everything above its diagonal set to zero. */
export function lowerTriangle(g: Graph, matrix: Value): Value {
  return stored(g, matrix.shape, ([i, j]) => g.ifLess(i, j, 0, matrix.at([i, j])));
}

export function timesVector(g: Graph, matrix: Value, vector: Value, transposed = false): Value {
  const entry = (i: Node, j: Node): Node => matrix.at(transposed ? [j, i] : [i, j]);
  return stored(g, vector.shape, ([i]) => g.sum(vector.shape, ([j]) => g.mul(entry(i, j), vector.at([j]))));
}

/**
 * The inverse of a lower triangular matrix, with no derivative. Diagonal blocks double in size at each stage, by
 * [A 0; C D]⁻¹ = [A⁻¹ 0; -D⁻¹ C A⁻¹ D⁻¹], so that no loop has to read its own earlier results.
 */
export function invertLower(g: Graph, lower: Value): Value {
  const [size] = lower.shape;
  const inRange = (index: Node): Node => g.toInteger(g.ifLess(index, size, index, size - 1));
  let inverse = stored(g, lower.shape, ([i, j]) =>
    g.ifLess(g.square(g.sub(i, j)), 1, g.div(1, g.detach(lower.at([i, i]))), 0),
  );
  for (let block = 1; block < size; block *= 2) {
    const known = inverse;
    const startOf = (row: Node): Node => g.sub(row, g.apply('remainder', row, 2 * block));
    const inA = (row: Node, place: Node): Node => inRange(g.add(startOf(row), place));
    const right = stored(g, [size, block], ([i, j]) =>
      g.sum([block], ([t]) => g.mul(g.detach(lower.at([i, inA(i, t)])), known.at([inA(i, t), inA(i, j)]))),
    );
    const corner = stored(g, [size, block], ([i, j]) =>
      g.sum([block], ([t]) => {
        const inD = g.add(g.add(startOf(i), block), t);
        return g.ifLess(inD, size, g.mul(known.at([i, inRange(inD)]), right.at([inRange(inD), j])), 0);
      }),
    );
    inverse = stored(g, lower.shape, ([i, j]) => {
      // The corner's rows are one block further on than its columns, and in an odd block.
      const [blockRow, blockColumn] = [i, j].map((index) => g.apply('quotient', index, block));
      const distance = g.add(
        g.square(g.toReal(g.sub(g.sub(blockRow, blockColumn), 1))),
        g.apply('remainder', blockColumn, 2),
      );
      return g.ifLess(distance, 1, g.neg(corner.at([i, g.apply('remainder', j, block)])), known.at([i, j]));
    });
  }
  return inverse;
}
