// What it takes for a vector or a matrix to be of a constrained type.
import type { Node } from '../ir/node.ts';
import { cholesky, TOLERANCE } from './linear-algebra.ts';
import type { Structure } from './syntax.ts';
import type { Call } from './translation.ts';
import { arrayRank, partAt, type Value } from './value.ts';

type Requirement = (call: Call, what: string, value: Value) => void;

function requireNear({ g, translation, place }: Call, value: Node, wanted: number, problem: string): void {
  translation.requireLess(g.apply('abs', g.sub(value, wanted)), TOLERANCE, place, problem);
}

export const requireSimplex: Requirement = (call, what, { shape, at }) => {
  const problem = `${what} must be zero or more, and add up to 1.`;
  const total = call.g.sum(shape, (indices) => {
    call.translation.requireAtMost(0, at(indices), call.place, problem);
    return at(indices);
  });
  requireNear(call, total, 1, problem);
};

// Neighbours that differ in f64 can be equal in f32, so ties pass.
const requireOrdered: Requirement = ({ g, translation, place }, what, { shape, at }) => {
  if (shape[0] > 1)
    g.nest([shape[0] - 1], ([n]) =>
      translation.requireAtMost(at([n]), at([g.add(n, 1)]), place, `${what} must ascend.`),
    );
};

const requireFactor: Requirement = ({ g, translation, place }, what, { shape, at }) => {
  const problem = `${what} must be lower triangular, with a positive diagonal.`;
  g.nest(shape, ([i, j]) =>
    translation.requireAtMost(g.ifLess(i, j, g.apply('abs', at([i, j])), 0), 0, place, problem),
  );
  g.nest([Math.min(...shape)], ([i]) => translation.requireLess(0, at([i, i]), place, problem));
};

const REQUIREMENTS: Readonly<Record<Structure, Requirement>> = {
  simplex: requireSimplex,
  ordered: requireOrdered,
  positive_ordered: (call, what, value) => {
    requireOrdered(call, what, value);
    call.translation.requireAtMost(0, value.at([call.g.int(0)]), call.place, `${what} must be positive.`);
  },
  unit_vector: (call, what, { shape, at }) =>
    requireNear(
      call,
      call.g.sum(shape, (n) => call.g.square(at(n))),
      1,
      `${what} must have length 1.`,
    ),
  sum_to_zero_vector: (call, what, { shape, at }) => {
    const { g } = call;
    requireNear(
      call,
      g.div(
        g.sum(shape, at),
        g.add(
          1,
          g.sum(shape, (n) => g.apply('abs', at(n))),
        ),
      ),
      0,
      `${what} must add up to 0.`,
    );
  },
  cholesky_factor_cov: requireFactor,
  cholesky_factor_corr: (call, what, value) => {
    const { g } = call;
    requireFactor(call, what, value);
    g.nest([value.shape[0]], ([i]) =>
      requireNear(
        call,
        g.sum([value.shape[1]], ([j]) => g.square(value.at([i, j]))),
        1,
        `each row of ${what} must have length 1.`,
      ),
    );
  },
  cov_matrix: cholesky,
  corr_matrix: (call, what, value) => {
    cholesky(call, what, value);
    call.g.nest([value.shape[0]], ([i]) =>
      requireNear(call, value.at([i, i]), 1, `the diagonal of ${what} must be 1.`),
    );
  },
};

/** Of a vector or a matrix, or of each in an array of them. */
export function requireStructure(call: Call, what: string, structure: Structure, value: Value): void {
  if (value.shape.includes(0)) return;
  call.g.nest(value.shape.slice(0, arrayRank(value)), (at) => REQUIREMENTS[structure](call, what, partAt(value, at)));
}
