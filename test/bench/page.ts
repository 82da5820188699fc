// The contenders that run in the browser.
import { requestDevice, run } from '../../src/index.ts';
import { tune } from './jax-js.ts';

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

async function gpu() {
  const device = await requestDevice(navigator.gpu);
  if (!device) throw new Error('The browser has no WebGPU adapter.');
  return device;
}

const prepared = {};
const PREPARE = {
  'lab, WebGPU': async (job) => prepareLab(job, await gpu()),
  'lab, WebGPU, DReG typed': async (job) =>
    prepareLab(job, await gpu(), { id: 'custom', label: 'dreg', path: 'w * w' }),
  'lab, CPU': (job) => prepareLab(job),
  'jax-js, WebGPU': (job) => tune(job, 'webgpu'),
  'jax-js, Wasm': (job) => tune(job, 'wasm'),
};

window.ready = Promise.resolve({
  async prepare(name, job) {
    prepared[name] = await PREPARE[name](job);
    return prepared[name].setting;
  },
  run: (name) => prepared[name].run(),
});
