// The mode of the posterior on the unconstrained scale, and the Gaussian that has its curvature. All in f64.
import { Breather } from '../../engine/breather.ts';
import type { Density } from '../../engine/density.ts';
import { dot } from '../../math/arrays.ts';
import { climb, type Objective } from '../../math/climb.ts';
import { Random, Stream } from '../../math/random.ts';
import { Triangle } from '../../math/triangle.ts';
import type { Gaussian } from './gaussian.ts';

export interface Mode extends Gaussian {
  /** Laplace's approximation, up to a constant that all modes share. */
  readonly logMass: number;
}

const STARTS = 4;
const MOST_TRIES = 100;
const TOLERANCE = 1e-7;
const MOST_EVALUATIONS = 1_500;
/** Past this many latents, only the diagonal of the curvature is used. */
const MOST_DENSE_LATENTS = 512;

export class ModeFinder {
  private readonly objective: Objective;

  constructor(
    private readonly density: Density,
    private readonly seed: number,
    signal?: AbortSignal,
  ) {
    const breather = new Breather(signal);
    const onHost = density.onHost();
    this.objective = async (point, gradient) => {
      await breather.breathe();
      return onHost(point, gradient);
    };
  }

  /** The origin, and then points spread as Stan's own are, wherever the density is finite. */
  async starts(): Promise<Float64Array[]> {
    const { size } = this.density;
    const found: Float64Array[] = [];
    for (let attempt = 0; attempt < MOST_TRIES && found.length < STARTS; attempt++) {
      const uniforms = new Random(this.seed, Stream.fit).seek(attempt).fillUniform(new Float64Array(size));
      const point = uniforms.map((uniform) => (attempt === 0 ? 0 : 4 * uniform - 2));
      if ((await this.objective(point, new Float64Array(size))) > -Infinity) found.push(point);
    }
    return found;
  }

  /** The distinct modes that these starts lead to, heaviest first. A funnel has none. */
  async modes(starts: readonly Float64Array[]): Promise<Mode[]> {
    const modes: Mode[] = [];
    for (const start of starts) {
      const { point } = await climb(this.objective, start, TOLERANCE, MOST_EVALUATIONS);
      if (modes.some((mode) => isWithin(mode, point))) continue;
      const mode = await this.polish(point);
      if (mode && !modes.some((other) => isWithin(other, mode.mean))) modes.push(mode);
    }
    return modes.sort((a, b) => b.logMass - a.logMass);
  }

  /** The factor of the Gaussian with the curvature at a point, by central differences of the gradient. */
  async curvatureAt(point: Float64Array): Promise<Triangle | undefined> {
    const { length } = point;
    const precision = new Triangle(length, length > MOST_DENSE_LATENTS);
    const [above, below] = [new Float64Array(length), new Float64Array(length)];
    for (let row = 0; row < length; row++) {
      const step = 1e-6 * Math.max(1, Math.abs(point[row]));
      await this.objective(point.with(row, point[row] + step), above);
      await this.objective(point.with(row, point[row] - step), below);
      for (let column = precision.firstColumn(row); column <= row; column++)
        precision.values[precision.start(row) + column] = (below[column] - above[column]) / (2 * step);
    }
    return precision.choleskyOfInverse();
  }

  /** Climbs again with the curvature taken out, which finishes what a badly scaled problem leaves undone. */
  private async polish(near: Float64Array): Promise<Mode | undefined> {
    const rough = await this.curvatureAt(near);
    if (!rough) return undefined;
    const placed = (offset: Float64Array): Float64Array => rough.times(offset).map((value, n) => near[n] + value);
    const own = new Float64Array(near.length);
    const whitened: Objective = async (offset, gradient) => {
      const value = await this.objective(placed(offset), own);
      rough.transposeTimes(own, gradient);
      return value;
    };
    const { point, value, converged } = await climb(
      whitened,
      new Float64Array(near.length),
      TOLERANCE,
      MOST_EVALUATIONS,
    );
    const mean = placed(point);
    const factor = converged && (dot(point, point) < 0.01 ? rough : await this.curvatureAt(mean));
    return factor ? { mean, factor, logMass: value + factor.logDeterminant() } : undefined;
  }
}

/** Whether a point is within one standard deviation of a mode, by the mode's own measure. */
function isWithin({ mean, factor }: Gaussian, point: Float64Array): boolean {
  const offset = factor.inverse().times(point.map((value, n) => value - mean[n]));
  return dot(offset, offset) < 1;
}
