import { isSound } from '../engine/backend.ts';
import { ADAM } from '../engine/training.ts';

/** The f64 counterpart of shaders/training/adam.wgsl. Returns whether the whole gradient was finite. */
export function adamStep(
  values: Float64Array,
  runningMeans: Float64Array,
  gradient: Float64Array,
  [meanFactor, squareFactor]: readonly number[],
  rateAt: (coordinate: number) => number,
): boolean {
  for (let n = 0; n < values.length; n++) {
    if (!isSound(gradient[n])) continue;
    runningMeans[2 * n] += (1 - ADAM.meanDecay) * (gradient[n] - runningMeans[2 * n]);
    runningMeans[2 * n + 1] += (1 - ADAM.squareDecay) * (gradient[n] * gradient[n] - runningMeans[2 * n + 1]);
    values[n] +=
      (rateAt(n) * meanFactor * runningMeans[2 * n]) /
      (Math.sqrt(squareFactor * runningMeans[2 * n + 1]) + ADAM.epsilon);
  }
  return gradient.every(isSound);
}
