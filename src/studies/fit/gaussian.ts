import { dot, range } from '../../math/arrays.ts';
import type { Triangle } from '../../math/triangle.ts';
import type { Values } from '../../model/coordinates.ts';
import type { GuideFamily } from '../../model/model.ts';

/** A Gaussian over the unconstrained latents: the mean, plus the factor times standard normal draws. */
export interface Gaussian {
  readonly mean: Float64Array;
  readonly factor: Triangle;
}

export function familyOf({ factor }: Gaussian): GuideFamily {
  return factor.isDiagonal ? 'mean-field' : 'full-rank';
}

/** The φ of the automatic guide that is this Gaussian. */
export function guideValues({ mean, factor }: Gaussian): Values {
  const logs = [...factor.diagonalEntries()].map(Math.log);
  if (factor.isDiagonal) return { mean: [...mean], logStd: logs };
  const lower = range(factor.size).flatMap((row) => range(row).map((column) => factor.at(row, column)));
  return { mean: [...mean], lower, logDiag: logs };
}

/** How far each latent can move while the others stand still. */
export function conditionalSds({ factor }: Gaussian): Float64Array {
  if (factor.isDiagonal) return factor.diagonalEntries();
  const inverse = factor.inverse();
  return factor.diagonalEntries().map((_, column) => {
    const entries = range(factor.size).map((row) => inverse.at(row, column));
    return 1 / Math.sqrt(dot(entries, entries));
  });
}
