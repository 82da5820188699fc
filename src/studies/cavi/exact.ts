import type { Density } from '../../engine/density.ts';
import { InputError } from '../../errors.ts';
import { dot, sum } from '../../math/arrays.ts';
import { HALF_LOG_TWO_PI } from '../../math/special.ts';
import { Triangle } from '../../math/triangle.ts';
import type { Gaussian } from '../fit/gaussian.ts';
import type { Ascent, Update } from './ascent.ts';
import type { Moments } from './tables.ts';

/** Coordinate ascent on a quadratic log density, where every factor is Gaussian. All in f64. */
export class ExactAscent implements Ascent {
  readonly kind = 'exact';
  readonly posterior: Gaussian;
  readonly logEvidence: number;

  private readonly precision: Triangle;
  /** Of each factor's mean from the posterior's, and the precision times that. */
  private readonly distances: Float64Array;
  private readonly pulls: Float64Array;
  private readonly sds: Float64Array;

  constructor(density: Density, start: readonly Moments[]) {
    const { size } = density;
    const logDensity = density.onHost();
    const gradientAt = (point: Float64Array): Float64Array => {
      const gradient = new Float64Array(size);
      if (logDensity(point, gradient) > -Infinity) return gradient;
      throw new InputError('With this data and these values, the log density is not finite.');
    };
    // Differences of a linear gradient are exact, and only rounding limits them. So they are taken again at the mode.
    let [mean, factor] = [new Float64Array(size), new Triangle(size, true)];
    this.precision = new Triangle(size, false);
    for (let round = 0; round < 2; round++) {
      const gradient = gradientAt(mean);
      for (let row = 0; row < size; row++) {
        const step = round === 0 ? 1 : 2 ** Math.ceil(Math.log2(Math.max(factor.at(row, row), Math.abs(mean[row]))));
        const fall = gradientAt(mean.with(row, mean[row] + step)).map((value, n) => (gradient[n] - value) / step);
        this.precision.values.set(fall.subarray(0, row + 1), this.precision.start(row));
      }
      const found = this.precision.choleskyOfInverse();
      if (!found)
        throw new InputError(
          'The posterior is improper: in some direction the density never falls. Give every latent a prior.',
        );
      const move = found.times(found.transposeTimes(gradient));
      [mean, factor] = [mean.map((value, n) => value + move[n]), found];
    }
    this.posterior = { mean, factor };
    this.logEvidence = logDensity(mean, new Float64Array(size)) + size * HALF_LOG_TWO_PI + factor.logDeterminant();
    this.distances = mean.map((value, n) => start[n].mean - value);
    this.pulls = mean.map((_, n) => dot(this.column(n), this.distances));
    this.sds = Float64Array.from(start, ({ sd }) => sd);
  }

  async startElbo(): Promise<number> {
    return this.elbo();
  }

  async update(latent: number): Promise<Update> {
    const { distances, pulls, sds } = this;
    const column = this.column(latent);
    const move = -dot(column, distances) / column[latent];
    distances[latent] += move;
    for (let n = 0; n < pulls.length; n++) pulls[n] += move * column[n];
    pulls[latent] = 0;
    sds[latent] = column[latent] ** -0.5;
    const elbo = this.elbo();
    return {
      factor: { mean: this.posterior.mean[latent] + distances[latent], sd: sds[latent] },
      elbo,
      error: 1e-12 * (1 + Math.abs(elbo)),
    };
  }

  private column(latent: number): Float64Array {
    return this.posterior.mean.map((_, n) => this.precision.at(Math.max(n, latent), Math.min(n, latent)));
  }

  /** The log evidence less KL(q ‖ posterior). */
  private elbo(): number {
    const { precision, posterior, sds } = this;
    const spreads = sds.map(
      (sd, n) => (precision.at(n, n) * sd * sd - 1) / 2 - Math.log(sd / posterior.factor.at(n, n)),
    );
    return this.logEvidence - dot(this.distances, this.pulls) / 2 - sum(spreads);
  }
}
