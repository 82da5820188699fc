import { InputError } from '../../errors.ts';
import { formatCount } from '../../limits.ts';
import { range, sumOfSquares } from '../../math/arrays.ts';
import { weightedQuantiles } from '../../math/quantiles.ts';
import { finiteOrNull } from '../estimate.ts';
import { logMeanWeight, paretoK, smoothedWeights, UNRELIABLE_PARETO_K } from '../pareto.ts';
import { type FitTables, type PosteriorRow, QUANTILES } from './tables.ts';

/** Draws on the constrained scale, one after another. A faulty one has a log weight of -∞. */
export interface Weighted {
  readonly names: readonly string[];
  readonly values: Float64Array;
  readonly logWeights: Float64Array;
  readonly fault?: string;
}

const FEWEST_EFFECTIVE_DRAWS = 400;
/** Weights this even have no tail that matters, whatever shape their rounding gives it. */
const EVEN_SHARE = 0.99;

function rowOf(name: string, values: Float64Array, weights: Float64Array): PosteriorRow {
  let [mean, variance, error] = [0, 0, 0];
  for (let n = 0; n < values.length; n++) mean += weights[n] * values[n];
  for (let n = 0; n < values.length; n++) {
    const share = weights[n] * (values[n] - mean) ** 2;
    variance += share;
    error += weights[n] * share;
  }
  const found = weightedQuantiles(values, weights, Object.values(QUANTILES));
  const quantiles = Object.keys(QUANTILES).map((field, n) => [field, finiteOrNull(found[n])]);
  return {
    name,
    mean: finiteOrNull(mean),
    sd: finiteOrNull(Math.sqrt(variance)),
    ...Object.fromEntries(quantiles),
    standardError: finiteOrNull(Math.sqrt(error)),
  };
}

/** Systematic resampling. The draws are independent, so their order needs no shuffling. */
export function resample(weights: Float64Array, count: number): number[] {
  let [place, below] = [0, 0];
  return range(count).map((n) => {
    for (; place < weights.length - 1 && below + weights[place] < (n + 0.5) / count; place++) below += weights[place];
    return place;
  });
}

/** Reasons not to trust averages under these smoothed weights. */
export function weightProblems(logWeights: Float64Array, weights: Float64Array): string[] {
  const [count, ess, tail] = [logWeights.length, 1 / sumOfSquares(weights), paretoK(logWeights).value ?? 0];
  return [
    ...(tail > UNRELIABLE_PARETO_K && ess < EVEN_SHARE * count
      ? [
          `Pareto k̂ is ${tail.toFixed(2)}, above ${UNRELIABLE_PARETO_K}: the posterior reaches where the guide does not.`,
        ]
      : []),
    ...(ess < FEWEST_EFFECTIVE_DRAWS
      ? [`The ${formatCount(count)} draws are worth only ${formatCount(Math.round(ess))}.`]
      : []),
  ];
}

/** `doubts` are reasons already known to call the fit poor. */
export function summarise(
  { names, values, logWeights, fault }: Weighted,
  drawCount: number,
  doubts: readonly string[],
): Omit<FitTables, 'guide' | 'values'> {
  const count = logWeights.length;
  const sound = range(count).filter((n) => Number.isFinite(logWeights[n]));
  if (sound.length === 0) throw new InputError(`No draw from the fitted guide has a finite weight. ${fault}`);
  const kept = Float64Array.from(sound, (n) => logWeights[n]);
  const weights = smoothedWeights(kept);
  const ess = 1 / sumOfSquares(weights);
  const tail = paretoK(kept);
  const evidence = logMeanWeight(logWeights);

  const problems = [...doubts, ...weightProblems(kept, weights)];
  const faulty = `${formatCount(count - sound.length)} of ${formatCount(count)} draws were given no weight, as Stan would reject them. ${fault}`;
  const column = new Float64Array(sound.length);
  const posterior = names.map((name, place) => {
    for (let n = 0; n < sound.length; n++) column[n] = values[sound[n] * names.length + place];
    return rowOf(name, column, weights);
  });
  return {
    posterior,
    logEvidence: evidence.value,
    logEvidenceError: evidence.error,
    paretoK: tail.value,
    paretoKInterval: tail.interval,
    weighted: count,
    ess,
    quality: problems.length > 0 ? 'poor' : 'good',
    draws: resample(weights, drawCount).map((n) => [
      ...values.subarray(sound[n] * names.length, (sound[n] + 1) * names.length),
    ]),
    warnings: [
      ...(problems.length > 0 ? [`The fit is poor, so do not rely on its figures. ${problems.join(' ')}`] : []),
      ...(sound.length < count ? [faulty] : []),
    ],
  };
}
