import { HALF_LOG_TWO_PI } from './special.ts';
import { Triangle } from './triangle.ts';

/** Writes the gradient at a point, and gives the value. */
export type Smooth = (point: Float64Array, gradient: Float64Array) => number;

export interface Bell {
  readonly mean: Float64Array;
  /** Of the covariance. */
  readonly factor: Triangle;
  /** Its lower half. */
  readonly precision: Triangle;
  readonly logIntegral: number;
}

/** The Gaussian whose log is this quadratic, up to a constant. Nothing if it has no finite integral. */
export function bellOf(logDensity: Smooth, start: Float64Array): Bell | undefined {
  const size = start.length;
  const [gradient, moved, precision] = [new Float64Array(size), new Float64Array(size), new Triangle(size, false)];
  let mean = start;
  let factor: Triangle | undefined;
  // Differences of a linear gradient are exact, and only rounding limits them. So they are taken again at the mode.
  for (let round = 0; round < 2; round++) {
    logDensity(mean, gradient);
    for (let row = 0; row < size; row++) {
      const step = factor ? Math.max(factor.at(row, row), Math.abs(mean[row])) : 1;
      logDensity(mean.with(row, mean[row] + step), moved);
      for (let column = 0; column <= row; column++)
        precision.values[precision.start(row) + column] = (gradient[column] - moved[column]) / step;
    }
    factor = precision.choleskyOfInverse();
    if (!factor) return undefined;
    const from = mean;
    mean = factor.times(factor.transposeTimes(gradient)).map((value, n) => from[n] + value);
  }
  const logIntegral = logDensity(mean, gradient) + size * HALF_LOG_TWO_PI + (factor as Triangle).logDeterminant();
  return Number.isFinite(logIntegral) ? { mean, factor: factor as Triangle, precision, logIntegral } : undefined;
}
