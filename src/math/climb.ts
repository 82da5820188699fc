// L-BFGS (Nocedal 1980), uphill, with a bracketing search for the weak Wolfe conditions. It takes an objective that
// waits for a device, and that is -∞ outside its domain.
import { dot } from './arrays.ts';

/** Writes the gradient, and gives the value. */
export type Objective = (point: Float64Array, gradient: Float64Array) => Promise<number>;

export interface Summit {
  readonly point: Float64Array;
  readonly gradient: Float64Array;
  readonly value: number;
  /** False if it was still climbing when its evaluations ran out. */
  readonly converged: boolean;
}

interface Correction {
  readonly step: Float64Array;
  readonly fall: Float64Array;
  readonly curvature: number;
}

const HISTORY = 24;
const MOST_TRIALS = 40;
const [SUFFICIENT_RISE, SUFFICIENT_FLATTENING] = [1e-4, 0.9];
const SMALL_GAINS_TO_STOP = 3;

function addTo(vector: Float64Array, factor: number, other: Float64Array): Float64Array {
  for (let n = 0; n < vector.length; n++) vector[n] += factor * other[n];
  return vector;
}

function directionFrom(gradient: Float64Array, history: readonly Correction[]): Float64Array {
  const direction = gradient.slice();
  const shares = history.toReversed().map(({ step, fall, curvature }) => {
    const share = dot(step, direction) / curvature;
    addTo(direction, -share, fall);
    return share;
  });
  const last = history.at(-1);
  const scale = last ? last.curvature / dot(last.fall, last.fall) : 1 / Math.max(1, Math.sqrt(dot(gradient, gradient)));
  const scaled = direction.map((value) => scale * value);
  for (const { step, fall, curvature } of history)
    addTo(scaled, (shares.pop() as number) - dot(fall, scaled) / curvature, step);
  return scaled;
}

/** Stops when several steps in a row gain less than `tolerance`, or when no step can gain that much. */
export async function climb(
  objective: Objective,
  start: Float64Array,
  tolerance: number,
  mostEvaluations: number,
): Promise<Summit> {
  let evaluations = 0;
  async function visit(point: Float64Array): Promise<Summit> {
    const gradient = new Float64Array(point.length);
    evaluations++;
    return { point, gradient, value: await objective(point, gradient), converged: true };
  }

  async function search(from: Summit, direction: Float64Array): Promise<Summit | undefined> {
    const slope = dot(from.gradient, direction);
    let [low, high, length] = [0, Infinity, 1];
    let risen: Summit | undefined;
    for (let trial = 0; trial < MOST_TRIALS && slope * (high - low) > tolerance / 4; trial++) {
      const there = await visit(addTo(from.point.slice(), length, direction));
      if (!(there.value >= from.value + SUFFICIENT_RISE * length * slope)) high = length;
      else if (dot(there.gradient, direction) <= SUFFICIENT_FLATTENING * slope) return there;
      else [low, risen] = [length, there];
      length = high === Infinity ? 4 * length : low > 0 ? (low + high) / 2 : high / 4;
    }
    return risen;
  }

  let here = await visit(start);
  let history: Correction[] = [];
  if (here.value === -Infinity) return { ...here, converged: false };
  for (let smallGains = 0; smallGains < SMALL_GAINS_TO_STOP; ) {
    if (evaluations >= mostEvaluations) return { ...here, converged: false };
    const there = await search(here, directionFrom(here.gradient, history));
    if (!there) break;
    const [step, fall] = [addTo(there.point.slice(), -1, here.point), addTo(here.gradient.slice(), -1, there.gradient)];
    const curvature = dot(step, fall);
    if (curvature > 0) history = [...history.slice(1 - HISTORY), { step, fall, curvature }];
    smallGains = there.value - here.value < tolerance ? smallGains + 1 : 0;
    here = there;
  }
  return here;
}
