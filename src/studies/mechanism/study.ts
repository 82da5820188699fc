import { InputError } from '../../errors.ts';
import type { Estimator, EstimatorChoice } from '../../estimators/estimator.ts';
import { existsAt, resolveEstimators } from '../../estimators/estimator.ts';
import { Lineup } from '../../estimators/lineup.ts';
import { clamp, dot, logSumOfExps, range, sum } from '../../math/arrays.ts';
import { Random, Stream } from '../../math/random.ts';
import { HALF_LOG_TWO_PI } from '../../math/special.ts';
import type { ModelSource } from '../../model/model.ts';
import { Scales } from '../cavi/scales.ts';
import { splitStart } from '../cavi/start.ts';
import { Surveyor } from '../fit/surveyor.ts';
import type { Work } from '../study.ts';
import { backdropOf } from './backdrop.ts';
import { PlaneEstimates } from './estimates.ts';
import type { MechanismTables } from './tables.ts';

export interface MechanismSettings {
  readonly estimators: readonly EstimatorChoice[];
  readonly samples: number;
  /** The two to show, counting from 1. */
  readonly latents: readonly number[];
  readonly seed: number;
}

const CLOUD_SIZE = 300;
/** Of all estimates together. */
const MOST_SAMPLES = 32_768;
const MOST_REPLICATES = 2_048;

function weighsSamples({ record }: Estimator): boolean {
  return !(record.sleeps || record.sleepShare || record.filters);
}

/** What each estimator does with K samples from a mean-field guide, in the plane of two latents. */
export async function runMechanism(
  source: ModelSource,
  settings: MechanismSettings,
  work: Work,
): Promise<MechanismTables> {
  const { samples: K, seed } = settings;
  const { density, start } = splitStart(source);
  const { size, model } = density;
  const pair = settings.latents.map((latent) => latent - 1);
  if (pair[0] === pair[1] || Math.max(...pair) >= size)
    throw new InputError(`latents: expected two different ones, and the program has ${size}.`);
  const chosen = resolveEstimators(settings.estimators);
  const lineup = new Lineup(model);
  const contenders = chosen
    .filter((one) => existsAt(one, K) && weighsSamples(one))
    .map((one) => lineup.contender(one))
    .filter(({ references }) => references.phi.length > 0 && weighsSamples(references.phi[0]));
  if (contenders.length === 0) throw new InputError(`estimators: none of these weights ${K} samples from the guide.`);
  const backdrop = await backdropOf(source, density, work);
  const guide = 'mean' in source.values ? start : backdrop.guide;

  const replicates = clamp(Math.floor(MOST_SAMPLES / K / Math.ceil(size / 16)), 16, MOST_REPLICATES);
  const random = new Random(seed, Stream.guide);
  const noise = range(replicates * K).map((n) =>
    random.seek(n % K, 0, Math.floor(n / K)).fillNormal(new Float64Array(size)),
  );
  const deviations = new Float64Array(noise.length * size).map(
    (_, n) => noise[Math.floor(n / size)][n % size] * guide[n % size].sd,
  );
  const { logDensities, gradient, fault } = await Surveyor.use(density, true, work, (surveyor) =>
    surveyor.survey(
      Float64Array.from(guide, ({ mean }) => mean),
      deviations,
    ),
  );
  if (fault) throw new InputError(`${fault} The guide's samples lead there.`);
  const constant = sum(guide.map(({ sd }) => Math.log(sd) + HALF_LOG_TWO_PI));
  const logWeights = logDensities.map((value, n) => value + constant + dot(noise[n], noise[n]) / 2);
  const slopesAt = (n: number): number[][] => {
    const score = pair.map((latent) => noise[n][latent] / guide[latent].sd);
    return [pair.map((latent, axis) => gradient(n)[latent] + score[axis]), score];
  };
  const estimates = new PlaneEstimates(
    contenders.flatMap(({ estimator, references }) => [estimator, ...references.phi.slice(0, 1)]),
    K,
  );
  for (let first = 0; first < noise.length; first += K)
    estimates.add(
      logWeights.subarray(first, first + K),
      range(K).map((k) => slopesAt(first + k)),
    );

  const logTotal = logSumOfExps(logWeights.subarray(0, K));
  const left = chosen.filter((one) => !contenders.some(({ estimator }) => estimator === one));
  return {
    latents: new Scales(density).freeNames,
    guide,
    posterior: backdrop.shapeOf(pair),
    replicates,
    samples: range(K).map((k) => ({
      at: pair.map((latent) => guide[latent].mean + deviations[k * size + latent]),
      weight: Math.exp(logWeights[k] - logTotal),
    })),
    estimates: contenders.map(({ estimator, references }) => {
      const [path, score] = estimates.first.get(estimator) ?? [];
      return {
        estimator: estimator.label,
        target: estimator.record.target.phi,
        path,
        score,
        cloud: estimates.all.get(estimator)?.slice(0, CLOUD_SIZE) ?? [],
        ...estimates.momentsOf(estimator),
        truth: estimates.momentsOf(references.phi[0]).mean,
      };
    }),
    warnings: [
      ...backdrop.doubts,
      ...left.map(
        ({ label }) => `${label} was left out. It or its target does not weight ${K} samples from the guide.`,
      ),
    ],
  };
}
