import { clamp } from '../../math/arrays.ts';
import { Estimate, EXACTLY_ZERO, type Figure, UNKNOWN } from '../estimate.ts';
import type { MeanVector, Pooled } from '../pool.ts';

/** A result has dozens of rows, so a verdict at 95% would often call a sound estimator biased. */
const VERDICT_LEVEL = 0.999;

export interface BiasTest extends Figure {
  readonly biased: boolean | null;
}

export const UNTESTED: BiasTest = { ...UNKNOWN, biased: null };

function normOf(vector: MeanVector): Figure {
  if (!vector.hasIntervals) return UNKNOWN;
  if (vector.floor === 0 && vector.squaredNorm() === 0) return EXACTLY_ZERO;
  const interval = vector.normInterval();
  return { value: interval[0] > 0 ? Math.sqrt(vector.squaredNorm()) : null, interval };
}

/** The norm of the difference between two means that come from the same samples. */
export function testBias(own: Pooled, reference: Pooled, K: number): BiasTest {
  const difference = own.minus(reference);
  if (!difference.hasIntervals) return UNTESTED;
  // Two ways of writing one estimator differ by f32 rounding, steadily enough to pass any statistical test.
  const rounding = 1e-5 * (reference.norm().value + Math.sqrt(K * own.totalVariance.value) / 10);
  const figure = normOf(difference);
  if (figure.value && figure.value < rounding) return { value: null, interval: [0, rounding], biased: false };
  return { ...figure, biased: difference.normInterval(VERDICT_LEVEL)[0] > rounding };
}

/** The cosine between two means, where both are resolved. */
export function cosine(mean: MeanVector, target: MeanVector): Figure {
  if (!normOf(mean).value || !normOf(target).value) return UNKNOWN;
  // By the law of cosines, so that no floor and no correlation between the two errors is left in the product.
  const [own, theirs, between] = [mean, target, mean.minus(target)].map((vector) => vector.squaredNorm());
  const lengths = Math.sqrt(own * theirs);
  const value = (own + theirs - between) / (2 * lengths);
  const turn = (from: MeanVector, squared: number, to: MeanVector): [number, Estimate] => [
    1,
    from.along(from.mean.map((element, n) => to.mean[n] / lengths - (value * element) / squared)),
  ];
  // Near 1 the first-order error vanishes, and the second-order one is of the size of the floors.
  const secondOrder = mean === target ? 0 : (mean.floor / own + target.floor / theirs) / 2;
  const margin = Estimate.of(value, [turn(mean, own, target), turn(target, theirs, mean)]).margin() + secondOrder;
  return { value: clamp(value, -1, 1), interval: [clamp(value - margin, -1, 1), clamp(value + margin, -1, 1)] };
}

/** The total variance of `own`, plus the squared distance of its `mean` from the target. */
export function meanSquaredError(own: Pooled, mean: MeanVector, target: MeanVector): Figure {
  const bias = normOf(mean.minus(target));
  if (!bias.interval || !own.hasIntervals) return UNKNOWN;
  const [low, high] = own.totalVariance.logInterval();
  return {
    value: own.totalVariance.value + (bias.value ?? 0) ** 2,
    interval: [low + bias.interval[0] ** 2, high + bias.interval[1] ** 2],
  };
}
