import { compileJoint, isQuadratic } from '../../engine/joint.ts';
import { dot } from '../../math/arrays.ts';
import { bellOf } from '../../math/quadratic.ts';
import { HALF_LOG_TWO_PI } from '../../math/special.ts';
import { Triangle } from '../../math/triangle.ts';
import type { Model } from '../../model/model.ts';
import type { Sequence } from '../../model/sequence/sequence.ts';

/** Past this, finding each step's matrices takes too long. */
const MOST_STATE = 32;

/**
 * The exact log evidence of a sequence whose steps are linear and Gaussian, by a Kalman filter. Each step joins the
 * belief about the state before with the model's own density, and integrates that state out.
 */
export function kalmanEvidence(model: Model, sequence: Sequence): number | undefined {
  const { steps, stateSize: size } = sequence;
  const joint = size <= MOST_STATE ? sequence.joint() : undefined;
  if (!joint || !isQuadratic(model, joint)) return undefined;
  const logDensity = compileJoint(model, joint, 2 * size);
  // The first step reads no state before it, so any belief will do.
  let [mean, factor, logEvidence] = [new Float64Array(size), Triangle.diagonal(new Float64Array(size).fill(1)), 0];
  for (let step = 0; step < steps; step++) {
    const [centre, whitener] = [mean, factor.inverse()];
    const bell = bellOf(
      (point, gradient) => {
        const own = logDensity(point, gradient, step);
        const distance = whitener.times(centre.map((value, n) => point[size + n] - value));
        for (const [n, slope] of whitener.transposeTimes(distance).entries()) gradient[size + n] -= slope;
        return own - dot(distance, distance) / 2 + whitener.logDeterminant() - size * HALF_LOG_TWO_PI;
      },
      Float64Array.of(...centre, ...centre),
    );
    if (!bell) return undefined;
    mean = bell.mean.slice(0, size);
    factor = new Triangle(size, false).map((_, row, column) => bell.factor.at(row, column));
    logEvidence += bell.logIntegral;
  }
  return logEvidence;
}
