import type { Density } from '../../engine/density.ts';
import { InputError } from '../../errors.ts';
import { dot, sum } from '../../math/arrays.ts';
import { bellOf } from '../../math/quadratic.ts';
import type { Triangle } from '../../math/triangle.ts';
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
    const bell = bellOf(density.onHost(), new Float64Array(density.size));
    if (!bell)
      throw new InputError(
        'The posterior is improper: in some direction the density never falls, or is not finite. Give every latent a prior.',
      );
    const { mean } = bell;
    this.posterior = bell;
    this.precision = bell.precision;
    this.logEvidence = bell.logIntegral;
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
