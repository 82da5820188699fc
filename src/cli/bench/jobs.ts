// Small and large inputs of every study, at sizes that suit no tile.

import { CATALOGUE } from '../../estimators/catalogue.ts';
import type { Experiment, ExperimentInput, Study } from '../../experiment/types.ts';
import { range } from '../../math/arrays.ts';
import { Random, Stream } from '../../math/random.ts';
import { presetExperiment } from '../../presets/index.ts';
import logistic from '../../presets/models/logistic-regression.stan?raw';
import groups from './groups.stan?raw';

type Problem = Pick<ExperimentInput, 'model' | 'data' | 'values'>;

function normals(count: number, address: number): number[] {
  const draws = new Random(1, Stream.preset).seek(address).fillNormal(new Float64Array(count));
  return Array.from(draws, (draw) => Number(draw.toFixed(2)));
}

export function gaussianProblem(D: number): Problem {
  const source =
    'data { int D; vector[D] x; } parameters { vector[D] z; } model { z ~ normal(0, 1); x ~ normal(z, 1); }';
  const x = normals(D, 0);
  return {
    model: { source },
    data: { D, x },
    values: { mean: x.map((value) => value / 2), logStd: x.map(() => -0.33) },
  };
}

export function logisticProblem(N: number, D: number): Problem {
  const X = range(N).map((row) => normals(D, row + 1));
  const y = normals(N, 0).map((noise, row) => Number(noise > X[row][0] / 20));
  return {
    model: { source: logistic },
    data: { N, D, X, y },
    values: { logStd: range(D).map(() => -Math.log(1 + N / 4) / 2) },
  };
}

function groupsProblem(N: number, J: number): Problem {
  const [x, levels] = [normals(N, 1), normals(J, 2)];
  const y = normals(N, 3).map((noise, row) => Number((levels[row % J] + x[row] / 2 + noise).toFixed(2)));
  return { model: { source: groups }, data: { N, J, x, y, group: range(N).map((row) => 1 + (row % J)) } };
}

/** The page waits for Run only on a problem that is not a preset's. */
function asOwn(preset: Experiment): Experiment {
  return { ...preset, model: { source: `${preset.model.source}\n` } };
}

const WEIGHTING = Object.keys(CATALOGUE).filter((id) => !CATALOGUE[id].filters);

export const JOBS: Readonly<Record<string, () => { [Name in Study]: ExperimentInput<Name> }[Study]>> = {
  'snr: D = 1, K = 1, one estimator': () => ({
    ...gaussianProblem(1),
    estimators: ['dreg'],
    K: [1],
    replicates: 100_000,
  }),
  'snr: D = 3, K = a million': () => ({ ...gaussianProblem(3), K: [1_000_000], replicates: 16 }),
  'snr: D = 999': () => ({ ...gaussianProblem(999), K: [1, 7, 49], replicates: 1_000 }),
  'snr: 21 estimators': () => ({ ...gaussianProblem(7), estimators: WEIGHTING, replicates: 1_000 }),
  'snr: 10 rows': () => logisticProblem(10, 3),
  'snr: 100,000 rows': () => ({ ...logisticProblem(100_000, 3), K: [1, 16], replicates: 32 }),
  'snr: an amortised guide': () => ({
    ...asOwn(presetExperiment('rainforth')),
    batchSize: 37,
    K: [1, 8, 64],
    replicates: 1_000,
  }),
  'snr: a particle filter': () => ({
    ...asOwn(presetExperiment('smc-volatility')),
    estimators: ['aesmc'],
    K: [3, 33],
    replicates: 300,
  }),
  'train: 16 runs': () => ({ ...gaussianProblem(11), study: 'train', learningRates: [0.01] }),
  'fit: 37 groups, 1,001 rows': () => ({ ...groupsProblem(1_001, 37), study: 'fit' }),
  'advise: 101 rows': () => ({ ...logisticProblem(101, 5), study: 'advise', budget: 16 }),
  'cavi: 5 latents': () => ({ ...logisticProblem(23, 5), study: 'cavi', sweeps: 4 }),
  'mechanism: 3 latents': () => ({ ...logisticProblem(23, 3), study: 'mechanism' }),
  'vae: 33 hidden units': () => ({
    study: 'vae',
    network: { hidden: [33], latents: 5 },
    steps: 50,
    evaluation: { samples: 100, images: 8 },
    measure: { K: [1, 8], replicates: 16 },
  }),
};
