import type { ExperimentInput } from '../experiment/types.ts';
import { dot, range } from '../math/arrays.ts';
import { Random, Stream } from '../math/random.ts';
import localLevel from './models/local-level.stan?raw';
import scalar from './models/state-space.stan?raw';
import vector from './models/vector-state-space.stan?raw';
import volatility from './models/volatility.stan?raw';
import type { Preset } from './preset.ts';
import { powersOfTwo, rounded } from './preset.ts';
// NASA's yearly global temperature anomalies in °C, from 1880 to 2023 (public domain).
import anomalies from './temperature.json';

const ESTIMATORS = ['iwae', 'dreg', 'aesmc', 'aesmc-score'];

/** Runs a model forward. `step` gets fresh standard normal draws, and gives the next state and what is observed. */
function simulate<State, Seen>(
  seed: number,
  steps: number,
  first: State,
  step: (state: State, normal: () => number) => [State, Seen],
): Seen[] {
  const random = new Random(seed, Stream.preset).seek(0);
  let state = first;
  return range(steps).map(() => {
    const [next, seen] = step(state, () => random.fillNormal(new Float64Array(1))[0]);
    state = next;
    return seen;
  });
}

function naesseth(): ExperimentInput<'train'> {
  const [T, D, P] = [10, 5, 3];
  const A = range(D).map((i) => range(D).map((j) => rounded(0.42 ** (Math.abs(i - j) + 1))));
  const x = simulate(2018, T, range(D).fill(0), (z, normal) => {
    const next = A.map((row) => dot(row, z) + normal());
    return [next, range(P).map((n) => rounded(next[n] + Math.sqrt(0.1) * normal()))];
  });
  const all = (value: number): number[][] => range(T).map(() => range(D).fill(value));
  return {
    study: 'train',
    model: { source: vector },
    data: { T, D, P, A, x },
    values: { mu: all(0), beta: all(1), logStd: all(0) },
    estimators: ['iwae', 'aesmc', 'aesmc-score'],
    K: [4],
    yardstickK: 4,
    steps: 1_000,
    learningRates: [0.05],
    schedule: 'cosine',
  };
}

export const SEQUENCE_PRESETS: readonly Preset[] = [
  {
    id: 'smc-le',
    title: 'Sequences: a filter against IWAE',
    description:
      'A scalar linear Gaussian model of up to 200 steps, after Le et al. 2018, with the model’s own transition as the ' +
      'proposal. IWAE’s weights collapse, and its gap to the evidence grows fast with T. A particle filter resamples, and stays close.',
    experiment: () => {
      const x = simulate(2017, 200, 0, (z, normal) => {
        const next = 0.9 * z + normal();
        return [next, rounded(next + normal())];
      });
      return {
        model: { source: scalar },
        data: { T: 200, x },
        values: { a: 0.9, c: 1, qA: 0.9 },
        parameters: ['a', 'qA', 'qC'],
        estimators: ESTIMATORS,
        K: [4, 16, 100],
        replicates: 256,
        axis: { vary: 'dimension', name: 'T', values: [12, 25, 50, 100, 200] },
      };
    },
  },
  {
    id: 'race-naesseth',
    title: 'Sequences: learning a proposal',
    description:
      'Five states over ten steps, after Naesseth et al. 2018. The proposal starts as the bootstrap filter’s, and is ' +
      'trained with four particles. The bound shown is that filter’s own.',
    experiment: naesseth,
  },
  {
    id: 'smc-volatility',
    title: 'Sequences: stochastic volatility',
    description:
      'Simulated returns whose variance drifts. The model is not linear, so no Kalman filter applies. The score of ' +
      'resampling removes AESMC’s bias, and the variance chart shows what it costs.',
    experiment: () => {
      const y = simulate(1998, 100, -1, (h, normal) => {
        const next = -1 + 0.95 * (h + 1) + 0.3 * normal();
        return [next, rounded(Math.exp(next / 2) * normal())];
      });
      return {
        model: { source: volatility },
        data: { T: 100, y },
        values: { mu: -1, persistence: 1.83, logStd: -1.2, qA: 0.95, qB: -0.05, qLogStd: -1.2 },
        estimators: ESTIMATORS,
        K: powersOfTwo(64),
        replicates: 1_000,
      };
    },
  },
  {
    id: 'smc-temperature',
    title: 'Sequences: global temperature',
    description:
      'NASA’s yearly temperature anomalies from 1880 to 2023, as a level that wanders, seen through noise. The proposal ' +
      'moves a little toward each observation.',
    experiment: () => ({
      model: { source: localLevel },
      data: { T: anomalies.length, y: anomalies, firstMean: 0, firstStd: 0.3 },
      values: { logStdLevel: -2.6, logStdObs: -2.8, gain: 0.3, logStd: -2.8 },
      estimators: ESTIMATORS,
      K: powersOfTwo(64),
      replicates: 1_000,
    }),
  },
];
