// Other approximations of the same posterior, each as weighted points.

import { dot, logSumOfExps, range, sum } from '../../math/arrays.ts';
import { Random, Stream } from '../../math/random.ts';
import { HALF_LOG_TWO_PI } from '../../math/special.ts';
import type { GuideFamily } from '../../model/model.ts';
import { Estimate, finiteOrNull } from '../estimate.ts';
import { whitenedNoise } from '../fit/elbo.ts';
import type { Gaussian } from '../fit/gaussian.ts';
import { resample } from '../fit/posterior.ts';
import type { Surveyor } from '../fit/surveyor.ts';
import { Factor } from './factor.ts';
import type { Scales } from './scales.ts';
import type { MethodRow, Moments } from './tables.ts';

export interface Cloud {
  readonly points: readonly Float64Array[];
  readonly weights: Float64Array;
}

const DRAWS = 16_384;
const SHOWN_DRAWS = 256;
const VALUES_OF_K = [4, 32, 256];

const evenly = (points: readonly Float64Array[]): Cloud => ({
  points,
  weights: new Float64Array(points.length).fill(1 / points.length),
});

function rowsOf(draws: Float64Array): Float64Array[] {
  const size = draws.length / DRAWS;
  return range(DRAWS).map((n) => draws.subarray(n * size, (n + 1) * size));
}

export class MethodRows {
  private readonly noise: Float64Array;

  constructor(
    private readonly scales: Scales,
    private readonly surveyor: Surveyor,
    private readonly seed: number,
  ) {
    this.noise = whitenedNoise(DRAWS, scales.ownNames.length, new Random(seed, Stream.quadrature, 1));
  }

  cloudOf({ mean, factor }: Gaussian): Cloud {
    const points = factor.timesEach(this.noise).map((value, at) => mean[at % mean.length] + value);
    return evenly(rowsOf(points));
  }

  ascent(all: readonly Moments[], bound: number): MethodRow {
    const rows = this.scales.factorRows(all);
    const columns = all.map((own, latent) =>
      Factor.of(own).quantiles(
        new Random(this.seed, Stream.quadrature, 2).seek(latent).fillUniform(new Float64Array(SHOWN_DRAWS)),
      ),
    );
    return {
      method: 'cavi',
      K: null,
      bound,
      standardError: null,
      mean: rows.map(({ mean }) => mean),
      sd: rows.map(({ sd }) => sd),
      draws: range(SHOWN_DRAWS).map((n) => all.map(({ mean }, latent) => mean + columns[latent][n])),
    };
  }

  /** A Gaussian guide by itself and, if it is the mean-field one, importance-weighted. */
  async guide(guide: Gaussian, method: GuideFamily): Promise<MethodRow[]> {
    const { mean, factor } = guide;
    const { points } = this.cloudOf(guide);
    const { logDensities } = await this.surveyor.survey(mean, factor.timesEach(this.noise));
    const constant = mean.length * HALF_LOG_TWO_PI + factor.logDeterminant();
    const noise = rowsOf(this.noise);
    const logWeights = logDensities.map((value, n) => value + constant + dot(noise[n], noise[n]) / 2);
    return [1, ...(method === 'mean-field' ? VALUES_OF_K : [])].map((K) => {
      const totals = range(DRAWS / K).map((group) => logSumOfExps(logWeights.subarray(group * K, (group + 1) * K)));
      const weights = logWeights.map((value, n) => (Math.exp(value - totals[Math.floor(n / K)]) * K) / DRAWS || 0);
      const bound = sum(totals) / totals.length;
      const { standardError } = new Estimate(
        bound,
        totals.map((total) => (total - bound) / totals.length),
      );
      return {
        ...this.rowOf(K > 1 ? 'weighted' : method, { points, weights }, bound - Math.log(K), standardError),
        K: K > 1 ? K : null,
      };
    });
  }

  rowOf(method: MethodRow['method'], { points, weights }: Cloud, bound: number, standardError: number): MethodRow {
    const own = points.map((point, n) => (weights[n] > 0 ? this.scales.toOwn(point) : point));
    const columns = range(own[0].length).map((latent) => weights.map((_, n) => own[n][latent]));
    const mean = columns.map((column) => dot(weights, column) / sum(weights));
    return {
      method,
      K: null,
      bound: finiteOrNull(bound),
      standardError: finiteOrNull(standardError),
      mean,
      sd: columns.map((column, latent) =>
        Math.sqrt(
          dot(
            weights,
            column.map((value) => (value - mean[latent]) ** 2),
          ) / sum(weights),
        ),
      ),
      draws: resample(weights, SHOWN_DRAWS).map((n) => [...points[n]]),
    };
  }
}
