// Points and weights for the expectation over every factor but one.

import { dot, range, sum } from '../../math/arrays.ts';
import { Random, Stream } from '../../math/random.ts';
import type { Factor } from './factor.ts';

/** Each group is a coarser rule by itself, so their spread measures the error. */
export interface Rule {
  readonly groupCount: number;
  readonly groups: readonly number[];
  readonly weights: readonly number[];
  /** For each latent, its deviation from its mean at each point. */
  readonly columns: readonly ArrayLike<number>[];
}

export const MOST_QUADRATURE_LATENTS = 3;
/** Nodes with less mass are left out, since the density may not even be finite there. */
const LEAST_MASS = 1e-12;
const [LATTICE_POINTS, SHIFTS] = [127, 8];

/** The product of the other factors' own grids. With two of them, every other node is enough. */
export function productRule(factors: readonly Factor[], skipped: number): Rule {
  const stride = factors.length > 2 ? 2 : 1;
  const points = factors.reduce(
    (earlier, { masses, deviations }, latent) => {
      if (latent === skipped) return earlier.map((point) => ({ ...point, at: [...point.at, 0] }));
      const nodes = range(masses.length).filter((node) => node % stride === 0 && masses[node] > LEAST_MASS);
      const total = sum(nodes.map((node) => masses[node]));
      return earlier.flatMap(({ at, weight, group }) =>
        nodes.map((node, n) => ({
          at: [...at, deviations[node]],
          weight: (weight * masses[node]) / total,
          group: 2 * group + (n % 2),
        })),
      );
    },
    [{ at: [] as number[], weight: 1, group: 0 }],
  );
  return {
    groupCount: 2 ** (factors.length - 1),
    groups: points.map(({ group }) => group),
    weights: points.map(({ weight }) => weight),
    columns: factors.map((_, latent) => points.map(({ at }) => at[latent])),
  };
}

/** Randomly shifted copies of a lattice, built a component at a time (Sloan and Reztsov 2002). A row for each latent. */
export function latticeShares(size: number, seed: number): Float64Array[] {
  const places = range(LATTICE_POINTS);
  const kernel = (share: number): number => 1 + (share * share - share + 1 / 6);
  let products = places.map(() => 1);
  return range(size).map((latent) => {
    const withStep = (step: number): number[] =>
      places.map((n) => products[n] * kernel(((n * step) % LATTICE_POINTS) / LATTICE_POINTS));
    // Steps that tie differ only by rounding, which must not decide between them.
    const errors = places
      .slice(1, (LATTICE_POINTS + 1) / 2)
      .map((step) => Math.fround(sum(withStep(step)) - LATTICE_POINTS));
    const step = 1 + errors.indexOf(Math.min(...errors));
    products = withStep(step);
    const shifts = new Random(seed, Stream.quadrature).seek(latent).fillUniform(new Float64Array(SHIFTS));
    return Float64Array.from(
      [...shifts].flatMap((shift) => places.map((n) => ((n * step) / LATTICE_POINTS + shift) % 1)),
    );
  });
}

/** The lattice through each factor's quantiles, and then moved to have exactly its mean and sd. */
export function latticeRule(factors: readonly Factor[], shares: readonly Float64Array[]): Rule {
  const points = range(LATTICE_POINTS * SHIFTS);
  const columns = factors.map((factor, latent) => {
    const rough = factor.quantiles(shares[latent]);
    const mean = sum(rough) / points.length;
    const scale = factor.sd / Math.sqrt(dot(rough, rough) / points.length - mean * mean);
    return rough.map((value) => scale * (value - mean));
  });
  return {
    groupCount: SHIFTS,
    groups: points.map((n) => Math.floor(n / LATTICE_POINTS)),
    weights: points.map(() => 1 / points.length),
    columns,
  };
}
