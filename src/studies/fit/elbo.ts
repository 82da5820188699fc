// Fits a Gaussian by its ELBO on fixed noise. That makes the objective deterministic, so L-BFGS can climb it and can
// tell when it has converged. Each round works in the units of the last one's Gaussian.
import { sum } from '../../math/arrays.ts';
import { climb, type Objective } from '../../math/climb.ts';
import { Random, Stream } from '../../math/random.ts';
import { Triangle } from '../../math/triangle.ts';
import type { Gaussian } from './gaussian.ts';
import type { Survey, Surveyor } from './surveyor.ts';

export interface FittedGaussian extends Gaussian {
  /** Up to a constant that all Gaussians of one size share. */
  readonly elbo: number;
  readonly converged: boolean;
}

/** Past this many latents, a factor keeps its shape and only the size of each column is fitted. */
export const MOST_FREE_LATENTS = 128;
const MOST_ROUNDS = 20;
const EVALUATIONS_PER_ROUND = 60;
const MOST_SHRINKS = 12;
/** In nats: for a step, and for a whole round. */
const [STEP_TOLERANCE, ROUND_TOLERANCE] = [0.001, 0.02];

const evenWeights = (count: number): Float64Array => new Float64Array(count).fill(1 / count);

/** Rows of noise, one after another, whose covariance is exactly I. Past MOST_FREE_LATENTS, only their variances are. */
export function whitenedNoise(count: number, size: number, random: Random): Float64Array {
  const rows = new Float64Array(count * size);
  for (let row = 0; row < count; row++) random.seek(row).fillNormal(rows.subarray(row * size, (row + 1) * size));
  const covariance = new Triangle(size, size > MOST_FREE_LATENTS);
  covariance.addOuters(evenWeights(count), rows, rows);
  return (covariance.cholesky() as Triangle).inverse().timesEach(rows);
}

/** In opposite pairs, so that the mean is exact too and a Gaussian posterior is found exactly. */
function matchedNoise(size: number, seed: number): Float64Array {
  const pairs = size > MOST_FREE_LATENTS ? 64 : Math.max(96, 4 * size);
  const half = whitenedNoise(pairs, size, new Random(seed, Stream.fit, 1));
  return Float64Array.from([...half, ...half.map((value) => -value)]);
}

export class ElboClimber {
  private readonly noise: Float64Array;
  private readonly deviations: Float64Array;

  constructor(
    private readonly surveyor: Surveyor,
    private readonly size: number,
    seed: number,
    private readonly onRound: () => Promise<void>,
  ) {
    this.noise = matchedNoise(size, seed);
    this.deviations = new Float64Array(this.noise.length);
  }

  /** `metric` is the shape in which the mean moves. By default, it is the factor's own. */
  async fit(start: Gaussian, keepsShape: boolean, metric?: Triangle): Promise<FittedGaussian> {
    let best = await this.shrunk(start);
    for (let round = 0; round < MOST_ROUNDS && best.elbo > -Infinity && !best.converged; round++) {
      await this.onRound();
      const next = await this.round(best, keepsShape || this.size > MOST_FREE_LATENTS, metric ?? best.factor);
      best = { ...next, converged: next.elbo - best.elbo < ROUND_TOLERANCE };
    }
    return best;
  }

  /** Narrows a Gaussian while that helps, since a start that is too wide can reach where nothing is finite. */
  private async shrunk({ mean, factor }: Gaussian): Promise<FittedGaussian> {
    let best = { mean, factor, elbo: -Infinity, converged: false };
    for (let shrinks = 0; shrinks < MOST_SHRINKS; shrinks++) {
      const narrower = factor.map((entry) => entry / 4 ** shrinks);
      const { elbo } = await this.elboOf({ mean, factor: narrower });
      if (elbo <= best.elbo && elbo > -Infinity) break;
      if (elbo > best.elbo) best = { ...best, factor: narrower, elbo };
    }
    return best;
  }

  private async elboOf({ mean, factor }: Gaussian): Promise<{ elbo: number; slopeAt: Survey['gradient'] }> {
    const { logDensities, gradient } = await this.surveyor.survey(mean, factor.timesEach(this.noise, this.deviations));
    const elbo = sum(logDensities) / logDensities.length + factor.logDeterminant();
    return { elbo: Number.isFinite(elbo) ? elbo : -Infinity, slopeAt: gradient };
  }

  /** Climbs in a and B, where the Gaussian is mean + metric × a + factor × B × noise and B's diagonal is in logs. */
  private async round({ mean, factor }: Gaussian, isDiagonal: boolean, metric: Triangle): Promise<FittedGaussian> {
    const { size, noise } = this;
    const [count, whitened] = [noise.length / size, new Float64Array(noise.length)];
    const shape = new Triangle(size, isDiagonal);
    const stretchAt = (point: Float64Array): Triangle => {
      shape.values.set(point.subarray(size));
      return shape.map((entry, row, column) => (row === column ? Math.exp(entry) : entry));
    };
    const gaussianAt = (point: Float64Array): Gaussian => ({
      mean: metric.times(point).map((value, n) => mean[n] + value),
      factor: factor.compose(stretchAt(point)),
    });
    const objective: Objective = async (point, gradient) => {
      const { elbo, slopeAt } = await this.elboOf(gaussianAt(point));
      const meanGradient = new Float64Array(size);
      for (let row = 0; row < count; row++) {
        const own = slopeAt(row);
        for (let n = 0; n < size; n++) meanGradient[n] += own[n] / count;
        factor.transposeTimes(own, whitened.subarray(row * size, (row + 1) * size));
      }
      const outer = new Triangle(size, isDiagonal);
      outer.addOuters(evenWeights(count), whitened, noise);
      const stretch = stretchAt(point);
      gradient.set(metric.transposeTimes(meanGradient));
      gradient.set(
        outer.map((entry, row, column) => (row === column ? 1 + entry * stretch.at(row, row) : entry)).values,
        size,
      );
      return elbo;
    };
    const start = new Float64Array(size + shape.values.length);
    const { point, value, converged } = await climb(objective, start, STEP_TOLERANCE, EVALUATIONS_PER_ROUND);
    return { ...gaussianAt(point), elbo: value, converged };
  }
}
