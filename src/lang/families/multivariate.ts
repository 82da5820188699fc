import type { Graph } from '../../ir/graph.ts';
import type { Node } from '../../ir/node.ts';
import { HALF_LOG_TWO_PI } from '../../math/special.ts';
import { ANY, checkDomain, POSITIVE, PROBABILITY } from '../domain.ts';
import { cholesky, invertLower, isSquare, lowerTriangle, timesVector } from '../linear-algebra.ts';
import { logBeta, logGamma, timesLog } from '../numerics.ts';
import { requireSimplex, requireStructure } from '../structures.ts';
import { ProgramError } from '../syntax.ts';
import { arrayRank, describeType, ELEMENT_RANK, isScalar, materialise, partAt, type Value } from '../value.ts';
import type { Family, Use } from './family.ts';

/** Sums over vectors of one size, any of which may instead be an array of them. */
function overVectors({ g, name, place }: Use, given: readonly Value[], term: (...vectors: Value[]) => Node): Node {
  const arrays = given.filter((value) => arrayRank(value) > 0 && ELEMENT_RANK[value.element] > 0);
  const isVectors = (value: Value): boolean =>
    value.shape.length === (arrays.includes(value) ? 2 : 1) && value.element !== 'matrix';
  if (
    !given.every((value) => isVectors(value) && value.shape.at(-1) === given[0].shape.at(-1)) ||
    arrays.some(({ shape }) => shape[0] !== arrays[0].shape[0])
  ) {
    throw new ProgramError(
      place,
      `${name} needs vectors of one size, or arrays of them, not ${given.map(describeType).join(' and ')}.`,
    );
  }
  return g.sum(arrays[0]?.shape.slice(0, 1) ?? [], (at) =>
    term(...given.map((value) => (arrays.includes(value) ? partAt(value, at) : value))),
  );
}

function requireSquare({ name, place }: Use, matrix: Value, size = matrix.shape[0]): void {
  if (!isSquare(matrix) || matrix.shape[0] !== size)
    throw new ProgramError(place, `${name} needs a square matrix of size ${size}, not ${describeType(matrix)}.`);
}

function givenFactor(use: Use, factor: Value): Value {
  const lower = lowerTriangle(use.g, factor);
  use.g.nest([factor.shape[0]], ([i]) =>
    checkDomain(use, lower.at([i, i]), POSITIVE, `the diagonal of the Cholesky factor of ${use.name}`),
  );
  return lower;
}

function multiNormal(parameter: string, factorOf: (use: Use, matrix: Value) => Value): Family {
  function lowerFor(use: Use, variate: Value, matrix: Value): Value {
    requireSquare(use, matrix, variate.shape.at(-1) ?? 0);
    return factorOf(use, matrix);
  }
  return {
    parameters: ['location', parameter],
    support: () => ANY,
    noise: 'normal',
    // With y = m + L ε, the density's derivative in y, m and L is that of -(L⁻ᵀ ε)ᵀ (y - m - L ε) with ε held still.
    // That term is added with its value taken off again, so the inverse never has to be differentiated.
    logDensity: (use, variates, [locations, matrix], knownNoise) => {
      const { g } = use;
      const lower = lowerFor(use, variates, matrix);
      const inverse = invertLower(g, lower);
      const held = (vector: Value): Value => materialise(g, { ...vector, at: (at) => g.detach(vector.at(at)) });
      return overVectors(use, [variates, locations], (variate, location) => {
        const deviation = materialise(g, {
          element: 'vector',
          shape: variate.shape,
          at: (at) => g.sub(variate.at(at), location.at(at)),
        });
        const noise = knownNoise ?? held(timesVector(g, inverse, deviation));
        const slope = held(timesVector(g, inverse, noise, true));
        const explained = timesVector(g, lower, noise);
        return g.sum(variate.shape, ([i]) => {
          const misfit = g.sub(deviation.at([i]), explained.at([i]));
          const value = g.sub(g.mul(-0.5, g.square(noise.at([i]))), g.add(g.log(lower.at([i, i])), HALF_LOG_TWO_PI));
          return g.sub(value, g.mul(slope.at([i]), g.sub(misfit, g.detach(misfit))));
        });
      });
    },
    draw: (use, noise, [location, matrix]) => {
      if (noise.shape.length !== 1 || `${location.shape}` !== `${noise.shape}`)
        throw new ProgramError(
          use.place,
          `${use.name} draws one vector, of the size of its location, not ${describeType(noise)}.`,
        );
      const spread = timesVector(use.g, lowerFor(use, noise, matrix), noise);
      return { ...noise, at: (at) => use.g.add(location.at(at), spread.at(at)) };
    },
  };
}

/** The log of the integral of det(R)^(shape - 1) over correlation matrices (Lewandowski, Kurowicka and Joe 2009). */
function lkjLogNormaliser(g: Graph, size: number, shape: Node): Node {
  return g.sum([Math.max(0, size - 1)], ([n]) => {
    const count = g.add(n, 1);
    const own = g.add(shape, g.mul(n, 0.5));
    return g.mul(count, g.add(g.mul(g.sub(g.mul(own, 2), 1), Math.LN2), logBeta(g, own, own)));
  });
}

/** The density of a correlation matrix, or with `ofFactor` of its Cholesky factor. */
function lkj(ofFactor: boolean): Family {
  return {
    parameters: ['shape'],
    support: () => ({ description: 'a correlation', atLeast: -1, atMost: 1 }),
    logDensity: (use, given, [shapeValue]) => {
      const { g, name, place } = use;
      requireSquare(use, given);
      if (!isScalar(shapeValue)) throw new ProgramError(place, `the shape of ${name} must be one number.`);
      const [matrix, shape, [size]] = [materialise(g, given), g.toReal(shapeValue.at([])), given.shape];
      const what = `the outcome of ${name}`;
      checkDomain(use, shape, POSITIVE, `the shape of ${name}`);
      requireStructure(use, what, ofFactor ? 'cholesky_factor_corr' : 'corr_matrix', matrix);
      const lower = ofFactor ? matrix : cholesky(use, what, matrix);
      const powerAt = (i: Node): Node => g.add(g.mul(g.sub(shape, 1), 2), ofFactor ? g.sub(size - 1, i) : 0);
      const kernel = g.sum([size], ([i]) => g.ifLess(i, 1, 0, g.mul(powerAt(i), g.log(lower.at([i, i])))));
      return g.sub(kernel, lkjLogNormaliser(g, size, shape));
    },
  };
}

export const MULTIVARIATE: Readonly<Record<string, Family>> = {
  multi_normal: multiNormal('covariance', (use, matrix) => cholesky(use, 'the covariance of multi_normal', matrix)),
  multi_normal_cholesky: multiNormal('Cholesky factor', givenFactor),
  dirichlet: {
    parameters: ['concentration'],
    support: () => PROBABILITY,
    logDensity: (use, variates, [concentrations]) =>
      overVectors(use, [variates, concentrations], (...vectors) => {
        const { g } = use;
        const [variate, concentration] = vectors.map((vector) => materialise(g, vector));
        requireSimplex(use, 'the outcome of dirichlet', variate);
        const terms = g.sum(variate.shape, (at) => {
          const own = g.toReal(concentration.at(at));
          checkDomain(use, own, POSITIVE, 'the concentration of dirichlet');
          return g.sub(timesLog(g, g.sub(own, 1), variate.at(at)), logGamma(g, own));
        });
        return g.add(terms, logGamma(g, g.sum(variate.shape, concentration.at)));
      }),
  },
  lkj_corr: lkj(false),
  lkj_corr_cholesky: lkj(true),
};
