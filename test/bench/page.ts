// The contenders that run in the browser.

import { presetExperiment, requestDevice, run } from '../../src/index.ts';
import { tune } from './jax-js.ts';
import { tuneTraining } from './train-jax-js.ts';

const source = `
  data { int D; vector[D] mu; vector[D] x; }
  parameters { vector[D] z; }
  model { z ~ normal(mu, 1); x ~ normal(z, 1); }`;
const IDS = ['reinforce', 'reparam', 'iwae', 'stl', 'dreg', 'rws'];

async function prepareLab({ mu, x, mean, logStd, K, replicates }, device, dreg = 'dreg') {
  const estimators = IDS.map((id) => (id === 'dreg' ? dreg : id));
  const experiment = {
    model: { source },
    data: { D: mu.length, mu, x },
    values: { mean, logStd },
    estimators,
    K: [K],
    replicates,
  };
  const first = await run({ ...experiment, replicates: 1 }, { device });
  const timed = async () => {
    const { gradients, timing } = await run(experiment, { device });
    const table = (field) =>
      IDS.map((id) => gradients.filter((row) => row.estimator === id).flatMap((row) => row[field]));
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
  const { environment } = await run({ ...experiment, steps: 1 }, { device });
  const timed = async () => {
    const { runs, timing } = await run(experiment, { device });
    return {
      seconds: timing.seconds,
      values: runs.map(({ values: { mu, b, logStd, A } }) => [mu, b, logStd, A].flat(2)),
    };
  };
  return { setting: `${environment.adapter}${environment.software ? ' (software adapter)' : ''}`, run: timed };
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
};

window.ready = Promise.resolve({
  async prepare(study, name, job) {
    prepared[name] = await PREPARE[study][name](job);
    return prepared[name].setting;
  },
  run: (name) => prepared[name].run(),
});
