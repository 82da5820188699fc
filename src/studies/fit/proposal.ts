// The best ELBO's Gaussian is too narrow in the tails to weight well. So draws come from a Student's t around it,
// whose centre and spread are first moved toward the weighted moments of a few pilot draws.
import { clamp, sumOfSquares } from '../../math/arrays.ts';
import { Random, Stream } from '../../math/random.ts';
import { logGamma } from '../../math/special.ts';
import { Triangle } from '../../math/triangle.ts';
import { paretoK, smoothedWeights } from '../pareto.ts';
import { MOST_FREE_LATENTS } from './elbo.ts';
import type { Gaussian } from './gaussian.ts';
import type { Surveyor } from './surveyor.ts';

export interface Draws {
  readonly proposal: Gaussian;
  /** One draw after another: in the proposal's own units, and as deviations from its mean. */
  readonly standardised: Float64Array;
  readonly deviations: Float64Array;
  readonly logWeights: Float64Array;
  readonly fault?: string;
}

const PILOTS = 4;
const PILOT_DRAWS = 4_096;
const [FEWEST_DRAWS, MOST_DRAWS] = [4_096, 131_072];
const WANTED_ESS = 10_000;
/** Near k̂ = 1/2 the weights lose their variance, so every affordable draw is worth having. */
const HEAVY_TAIL = 0.3;
/** Of all draws: the numbers kept, and the statements run. */
const [MOST_VALUES, MOST_WORK] = [16_000_000, 2e10];
/** A pilot with this share of effective draws has little to gain. */
const GOOD_SHARE = 0.6;

/** Draws from a standard Student's t, one after another, with their log densities. */
function drawStudent(size: number, count: number, random: Random): Record<'draws' | 'logDensities', Float64Array> {
  // Heavier tails would waste more than half of the draws in many dimensions.
  const freedom = Math.max(6, Math.ceil(size / 4));
  const constant = logGamma((freedom + size) / 2) - logGamma(freedom / 2) - (size / 2) * Math.log(freedom * Math.PI);
  const [draws, logDensities] = [new Float64Array(count * size), new Float64Array(count)];
  const [row, mixing] = [new Float64Array(size), new Float64Array(freedom)];
  for (let n = 0; n < count; n++) {
    random.seek(n).fillNormal(row);
    const scale = Math.sqrt(freedom / sumOfSquares(random.fillNormal(mixing)));
    for (let at = 0; at < size; at++) draws[n * size + at] = scale * row[at];
    logDensities[n] = constant - ((freedom + size) / 2) * Math.log1p((scale * scale * sumOfSquares(row)) / freedom);
  }
  return { draws, logDensities };
}

async function drawFrom(proposal: Gaussian, count: number, random: Random, surveyor: Surveyor): Promise<Draws> {
  const { mean, factor } = proposal;
  const student = drawStudent(factor.size, count, random);
  const deviations = factor.timesEach(student.draws);
  const { logDensities, fault } = await surveyor.survey(mean, deviations);
  const logVolume = factor.logDeterminant();
  const logWeights = logDensities.map((value, n) => value - student.logDensities[n] + logVolume);
  return { proposal, standardised: student.draws, deviations, logWeights, fault };
}

/** Moves only as far toward the weighted moments as the number of effective draws can support. */
function matched({ proposal, standardised }: Draws, weights: Float64Array, ess: number): Gaussian {
  const { mean, factor } = proposal;
  const { size } = factor;
  const centre = new Float64Array(size);
  const spread = new Triangle(size, factor.isDiagonal || size > MOST_FREE_LATENTS);
  for (let n = 0; n < weights.length; n++)
    for (let at = 0; at < size; at++) centre[at] += weights[n] * standardised[n * size + at];
  spread.addOuters(weights, standardised, standardised);
  spread.addOuters(Float64Array.of(-1), centre, centre);
  const trust = (unknowns: number): number => ess / (ess + 2 * unknowns);
  const share = trust(spread.values.length);
  const stretch = spread.map((entry, row, column) => share * entry + (row === column ? 1 - share : 0)).cholesky();
  return stretch
    ? { mean: factor.times(centre).map((value, n) => mean[n] + trust(size) * value), factor: factor.compose(stretch) }
    : proposal;
}

/** `columns` is how many numbers will be kept for each draw. */
export async function drawWeighted(guide: Gaussian, surveyor: Surveyor, seed: number, columns: number): Promise<Draws> {
  const affordable = clamp(
    Math.floor(Math.min(MOST_VALUES / columns, MOST_WORK / surveyor.cost)),
    FEWEST_DRAWS,
    MOST_DRAWS,
  );
  let [proposal, share] = [guide, 0];
  for (let pilot = 0; pilot < (affordable > FEWEST_DRAWS ? PILOTS : 1) && share < GOOD_SHARE; pilot++) {
    const draws = await drawFrom(proposal, PILOT_DRAWS, new Random(seed, Stream.fit, 3 + pilot), surveyor);
    const weights = smoothedWeights(draws.logWeights);
    const ess = 1 / sumOfSquares(weights) || 0;
    share = ess / PILOT_DRAWS;
    if (ess > 0) proposal = matched(draws, weights, ess);
  }
  const random = new Random(seed, Stream.fit, 2);
  const count = Math.min(affordable, Math.ceil(WANTED_ESS / share));
  const draws = await drawFrom(proposal, count, random, surveyor);
  const isHeavy = (paretoK(draws.logWeights).value ?? 0) > HEAVY_TAIL;
  return isHeavy && affordable > 2 * count ? drawFrom(proposal, affordable, random, surveyor) : draws;
}
