import type { Graph } from '../../ir/graph.ts';
import type { Node } from '../../ir/node.ts';
import { checkDomain, POSITIVE } from '../domain.ts';
import { cholesky, invertLower, isSquare, lowerTriangle, timesOwnTranspose } from '../linear-algebra.ts';
import { isEqual } from '../logic.ts';
import { matrixProduct, transpose } from '../operators.ts';
import type { Call } from '../translation.ts';
import { arrayRank, isScalar, materialise, partAt, scalar, type Value } from '../value.ts';
import { type Builtin, type Builtins, isList, isMatrix, taking } from './builtin.ts';

function matrixOf(shape: readonly number[], at: (i: Node, j: Node) => Node): Value {
  return { element: 'matrix', shape, at: ([i, j]) => at(i, j) };
}

function onDiagonal(g: Graph, i: Node, j: Node, value: Node): Node {
  return g.ifLess(0, isEqual(g, i, j), value, 0);
}

/** Multiplies each row, or with `axis` 1 each column, by its element of a vector. */
function scaled(g: Graph, matrix: Value | undefined, vector: Value, axis: 0 | 1): Value | undefined {
  if (!matrix || !isMatrix(matrix) || !isList(vector) || vector.shape[0] !== matrix.shape[axis]) return undefined;
  const factors = materialise(g, vector);
  return matrixOf(matrix.shape, (i, j) => g.mul(matrix.at([i, j]), factors.at([axis === 0 ? i : j])));
}

function ofSquare(rule: (call: Call, matrix: Value) => Value): Builtin {
  return taking(1, (call, matrix) => (isSquare(matrix) ? rule(call, matrix) : undefined));
}

/** The inverse of the Cholesky factor. */
function whitener(call: Call, name: string, matrix: Value): Value {
  return invertLower(call.g, cholesky(call, `the argument of ${name}`, matrix));
}

export const MATRICES: Builtins = {
  diag_matrix: taking(1, ({ g }, vector) =>
    isList(vector)
      ? matrixOf([vector.shape[0], vector.shape[0]], (i, j) => onDiagonal(g, i, j, vector.at([i])))
      : undefined,
  ),
  identity_matrix: taking(1, ({ g, translation, place }, count) => {
    const size = Math.max(0, translation.size(count, place));
    return matrixOf([size, size], (i, j) => isEqual(g, i, j));
  }),
  diagonal: taking(1, (_, matrix) =>
    isMatrix(matrix)
      ? { element: 'vector', shape: [Math.min(...matrix.shape)], at: ([i]) => matrix.at([i, i]) }
      : undefined,
  ),
  add_diag: taking(2, ({ g }, matrix, added) => {
    if (!isSquare(matrix) || !(isScalar(added) || `${added.shape}` === `${matrix.shape[0]}`)) return undefined;
    return matrixOf(matrix.shape, (i, j) =>
      g.add(matrix.at([i, j]), onDiagonal(g, i, j, added.at(isScalar(added) ? [] : [i]))),
    );
  }),
  diag_pre_multiply: taking(2, ({ g }, vector, matrix) => scaled(g, matrix, vector, 0)),
  diag_post_multiply: taking(2, ({ g }, matrix, vector) => scaled(g, matrix, vector, 1)),
  quad_form_diag: taking(2, ({ g }, matrix, vector) => scaled(g, scaled(g, matrix, vector, 0), vector, 1)),
  quad_form: taking(2, ({ g, place }, matrix, given) => {
    const sides = materialise(g, given);
    const right =
      isSquare(matrix) && arrayRank(sides) === 0 && !isScalar(sides) ? matrixProduct(g, matrix, sides) : undefined;
    return right && matrixProduct(g, transpose(sides, place), right);
  }),
  tcrossprod: taking(1, ({ g }, matrix) => (isMatrix(matrix) ? timesOwnTranspose(g, matrix) : undefined)),
  crossprod: taking(1, ({ g, place }, matrix) =>
    isMatrix(matrix) ? timesOwnTranspose(g, transpose(matrix, place)) : undefined,
  ),
  multiply_lower_tri_self_transpose: taking(1, ({ g }, matrix) =>
    isMatrix(matrix) ? timesOwnTranspose(g, lowerTriangle(g, matrix)) : undefined,
  ),
  cholesky_decompose: ofSquare((call, matrix) => cholesky(call, 'the argument of cholesky_decompose', matrix)),
  inverse_spd: ofSquare((call, matrix) =>
    timesOwnTranspose(call.g, transpose(whitener(call, 'inverse_spd', matrix), call.place)),
  ),
  log_determinant_spd: ofSquare((call, matrix) => {
    const { g } = call;
    const factor = cholesky(call, 'the argument of log_determinant_spd', matrix);
    return scalar(
      g.mul(
        2,
        g.sum([matrix.shape[0]], ([i]) => g.log(factor.at([i, i]))),
      ),
    );
  }),
  mdivide_left_tri_low: taking(2, ({ g }, lower, right) =>
    isSquare(lower) && arrayRank(right) === 0 && !isScalar(right)
      ? matrixProduct(g, invertLower(g, lowerTriangle(g, lower)), right)
      : undefined,
  ),
  gp_exp_quad_cov: taking(3, (call, given, magnitude, length) => {
    const { g } = call;
    if (arrayRank(given) !== 1 || given.shape.length > 2 || !isScalar(magnitude) || !isScalar(length)) return undefined;
    const [points, sigma, scale] = [materialise(g, given), magnitude.at([]), length.at([])];
    checkDomain(call, sigma, POSITIVE, 'the magnitude of gp_exp_quad_cov');
    checkDomain(call, scale, POSITIVE, 'the length scale of gp_exp_quad_cov');
    return matrixOf([points.shape[0], points.shape[0]], (i, j) => {
      const [a, b] = [partAt(points, [i]), partAt(points, [j])];
      const squares = g.sum(a.shape, (at) => g.square(g.toReal(g.sub(a.at(at), b.at(at)))));
      return g.mul(g.square(sigma), g.exp(g.mul(squares, g.div(-0.5, g.square(scale)))));
    });
  }),
};
