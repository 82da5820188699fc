// The contenders that run in the browser.

import { JOBS } from '../../src/cli/bench/jobs.ts';
import { presetExperiment, requestDevice, run } from '../../src/index.ts';
import logistic from '../../src/presets/models/logistic-regression.stan?raw';
import { WEB_THREADS } from '../../web/worker/threads.ts';
import { outcomeOf, tuneDensity } from './density-jax-js.ts';
import { tuneFilter } from './filter-jax-js.ts';
import { tune } from './jax-js.ts';
import { tuneTraining } from './train-jax-js.ts';
import { prepareAutoEncoder } from './vae-jax-js.ts';

const gaussian = `
  data { int D; vector[D] mu; vector[D] x; }
  parameters { vector[D] z; }
  model { z ~ normal(mu, 1); x ~ normal(z, 1); }`;
const IDS = ['reinforce', 'reparam', 'iwae', 'stl', 'dreg', 'rws'];

async function prepareLab({ mu, x, X, y, mean, logStd, K, replicates }, device, dreg = 'dreg') {
  const estimators = IDS.map((id) => (id === 'dreg' ? dreg : id));
  const experiment = {
    model: { source: X ? logistic : gaussian },
    data: X ? { N: y.length, D: mean.length, X, y } : { D: mean.length, mu, x },
    values: { mean, logStd },
    estimators,
    K,
    replicates,
  };
  const first = await run({ ...experiment, replicates: 1 }, { device });
  const timed = async () => {
    const { gradients, timing } = await run(experiment, { device, threads: WEB_THREADS });
    const table = (field) =>
      K.flatMap((k) =>
        IDS.map((id) => gradients.filter((row) => row.estimator === id && row.K === k).flatMap((row) => row[field])),
      );
    return { seconds: timing.seconds, mean: table('mean'), variance: table('variance') };
  };
  const { adapter, software } = first.environment;
  return {
    setting: `${adapter}${software ? ' (software adapter)' : ''}; first compiles in ${first.timing.seconds.toFixed(2)} s`,
    run: timed,
  };
}

async function prepareRace({ x, K, lanes, rate, steps }, device) {
  const D = x[0].length;
  const zeros = new Array(D).fill(0);
  const experiment = {
    study: 'train',
    model: presetExperiment('rainforth').model,
    data: { D },
    examples: { x },
    values: { mu: zeros, b: zeros, logStd: zeros, A: zeros.map(() => zeros) },
    batchSize: 1,
    estimators: ['dreg'],
    K: [K],
    learningRates: [rate],
    seeds: lanes,
    steps,
    // The peers measure nothing, so the lab measures as little as it can. That is still in its time.
    checkpoints: 1,
    yardstickK: 1,
  };
  const setting = settingOf(await run({ ...experiment, steps: 1 }, { device }));
  const timed = async () => {
    const { runs, timing } = await run(experiment, { device });
    return {
      seconds: timing.seconds,
      values: runs.map(({ values: { mu, b, logStd, A } }) => [mu, b, logStd, A].flat(2)),
    };
  };
  return { setting, run: timed };
}

const settingOf = ({ environment: { adapter, software } }) => `${adapter}${software ? ' (software adapter)' : ''}`;

async function prepareFilter({ x, K, replicates, values }, device) {
  const parameters = ['qA', 'qC', 'qB', 'logStd'];
  const experiment = {
    model: presetExperiment('smc-le').model,
    data: { T: x.length, x },
    values,
    parameters,
    estimators: ['aesmc'],
    resampling: 'systematic',
    K: [K],
    replicates,
  };
  const timed = async () => {
    const { gradients, bounds, timing } = await run(experiment, { device, threads: WEB_THREADS });
    const { mean, standardError } = bounds.find(({ objective }) => objective === 'smc');
    return {
      seconds: timing.seconds,
      moments: [...gradients.map((row) => [row.mean[0], row.variance[0] / replicates]), [mean, standardError ** 2]],
    };
  };
  return { setting: settingOf(await run({ ...experiment, replicates: 1 }, { device })), run: timed };
}

async function prepareNetwork({ pixels, batchSize, K, steps, rate }, device) {
  const images = {
    name: 'stripes',
    bytes: Uint8Array.from([0, 0, 8, 3, 0, 0, 1, 0, 0, 0, 0, 28, 0, 0, 0, 28, ...pixels.flat()]),
  };
  const experiment = {
    study: 'vae',
    images: images.name,
    heldOut: 4,
    estimators: ['iwae'],
    K: [K],
    batchSize,
    steps,
    learningRate: rate,
    checkpoints: 1,
    evaluation: { samples: 1, images: 1 },
    measure: { replicates: 0 },
  };
  // From the first checkpoint to the last, so that making the start is left out, as it is for the peers.
  const timed = async () => {
    const times = [];
    const { readings } = await run(experiment, {
      device,
      images,
      onCheckpoint: () => void times.push(performance.now()),
    });
    return { seconds: (times[1] - times[0]) / 1000, bound: readings[1].bound };
  };
  return { setting: settingOf(await run({ ...experiment, steps: 1 }, { device, images })), run: timed };
}

async function prepareStudy(experiment, device) {
  const timed = async () => {
    const result = await run(experiment, { device });
    return outcomeOf(result, result.timing.seconds);
  };
  return { setting: settingOf(await run(experiment, { device })), run: timed };
}

async function gpu() {
  const device = await requestDevice(navigator.gpu);
  if (!device) throw new Error('The browser has no WebGPU adapter.');
  return device;
}

const prepared = {};
const PREPARE = {
  snr: {
    'lab, WebGPU': async (job) => prepareLab(job, await gpu()),
    'lab, WebGPU, DReG typed': async (job) =>
      prepareLab(job, await gpu(), { id: 'custom', label: 'dreg', path: 'w * w' }),
    'lab, CPU': (job) => prepareLab(job),
    'jax-js, WebGPU': (job) => tune(job, 'webgpu'),
    'jax-js, Wasm': (job) => tune(job, 'wasm'),
  },
  train: {
    'lab, WebGPU': async (job) => prepareRace(job, await gpu()),
    'lab, CPU': (job) => prepareRace(job),
    'jax-js, WebGPU': (job) => tuneTraining(job, 'webgpu'),
    'jax-js, Wasm': (job) => tuneTraining(job, 'wasm'),
  },
  filter: {
    'lab, WebGPU': async (job) => prepareFilter(job, await gpu()),
    'lab, CPU': (job) => prepareFilter(job),
    'jax-js, WebGPU': (job) => tuneFilter(job, 'webgpu'),
    'jax-js, Wasm': (job) => tuneFilter(job, 'wasm'),
  },
  density: {
    'lab, WebGPU': async (job) => prepareStudy(job, await gpu()),
    'lab, CPU': (job) => prepareStudy(job),
    'jax-js, WebGPU': (job) => tuneDensity(job, 'webgpu'),
    'jax-js, Wasm': (job) => tuneDensity(job, 'wasm'),
  },
  vae: {
    'lab, WebGPU': async (job) => prepareNetwork(job, await gpu()),
    'lab, CPU': (job) => prepareNetwork(job),
    'jax-js, WebGPU': (job) => prepareAutoEncoder(job, 'webgpu'),
    'jax-js, Wasm': (job) => prepareAutoEncoder(job, 'wasm'),
  },
};

window.ready = Promise.resolve({
  async prepare(study, name, job) {
    prepared[name] = await PREPARE[study][name](job.named ? JOBS[job.named]() : job);
    return prepared[name].setting;
  },
  run: (name) => prepared[name].run(),
});
