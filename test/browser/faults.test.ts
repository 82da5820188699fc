// What the GPU backend does when the device fails it.
import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { presetExperiment } from '../../src/index.ts';
import { openSourcePage } from '../support/gpu.ts';
import { oneGaussian } from '../support/problems.ts';

let source: Awaited<ReturnType<typeof openSourcePage>>;
beforeAll(async () => {
  source = await openSourcePage();
  const session = await source.page.browser().target().createCDPSession();
  await source.page.exposeFunction('crashGpu', () => session.send('Browser.crashGpuProcess'));
});
afterAll(() => source?.close());

/** Kills Chrome's GPU process during the submits with these numbers. Each one seems to take a quarter of a second. */
function runWithCrashes(experiment, crashesAt = []) {
  return source.call(
    async ({ lab }, experiment, crashesAt) => {
      const [{ onSubmittedWorkDone }, { requestDevice }] = [GPUQueue.prototype, GPUAdapter.prototype];
      const { dispatchWorkgroups } = GPUComputePassEncoder.prototype;
      let [submits, work, workAtCrash, device] = [0, 0, 0, undefined];
      GPUComputePassEncoder.prototype.dispatchWorkgroups = function (count) {
        work += count;
        dispatchWorkgroups.call(this, count);
      };
      GPUAdapter.prototype.requestDevice = async function (descriptor) {
        device = await requestDevice.call(this, descriptor);
        return device;
      };
      GPUQueue.prototype.onSubmittedWorkDone = async function () {
        if (crashesAt.includes(++submits)) {
          workAtCrash = work;
          await Promise.all([window.crashGpu(), device.lost]);
        }
        return onSubmittedWorkDone.call(this);
      };
      if (experiment.study !== 'advise') performance.now = () => 250 * submits;
      try {
        const options = { device: await lab.requestDevice(navigator.gpu), submitMilliseconds: 250 };
        const { timing, ...result } = await lab.run(experiment, options);
        return { result, work, workAtCrash };
      } finally {
        delete performance.now;
        Object.assign(GPUComputePassEncoder.prototype, { dispatchWorkgroups });
        Object.assign(GPUQueue.prototype, { onSubmittedWorkDone });
        Object.assign(GPUAdapter.prototype, { requestDevice });
      }
    },
    experiment,
    crashesAt,
  );
}

const LOSS = /^The GPU device was lost, and the run went on/;
const race = { ...oneGaussian(), study: 'train', estimators: ['dreg'], checkpoints: 2 };
const plane = {
  model: { source: 'parameters { vector[2] z; } model { z ~ student_t(5, 0, 1); z[1] ~ normal(z[2], 1); }' },
};

describe('a real loss of the device', () => {
  // Two runs do unequal work where submits interleave, and where the second reuses the mechanism's backdrop.
  test.each([
    ['snr', 40, { ...oneGaussian(), estimators: ['dreg'], K: [1, 400], replicates: 40_000 }],
    [
      'a particle filter',
      25,
      { ...presetExperiment('smc-le'), axis: undefined, estimators: ['aesmc'], K: [16], replicates: 1_500 },
    ],
    ['train', 20, { ...race, K: [256], steps: 2_000 }],
    ['two races at once', 6, { ...race, K: [2, 4], steps: 100 }, false],
    ['fit', 9, { ...plane, study: 'fit' }],
    ['cavi', 20, { ...plane, study: 'cavi', sweeps: 6 }],
    ['mechanism', 5, { ...plane, study: 'mechanism' }, false],
    [
      'vae',
      28,
      {
        study: 'vae',
        network: { hidden: [3], latents: 2 },
        estimators: ['iwae'],
        heldOut: 8,
        K: [2],
        steps: 40,
        checkpoints: 1,
        evaluation: { samples: 4, images: 4 },
        measure: { estimators: ['iwae'], K: [2], replicates: 8 },
      },
    ],
  ])('in the middle of %s changes no bit of the result', async (_, crashAt, experiment, isWorkFixed = true) => {
    const { result, work, workAtCrash } = await runWithCrashes(experiment, [crashAt]);
    const whole = await runWithCrashes(experiment);
    const [note, ...warnings] = result.warnings;
    expect(note).toMatch(LOSS);
    expect({ ...result, warnings }).toEqual(whole.result);
    // Starting again would repeat all the work before the crash.
    if (isWorkFixed) expect(work - whole.work).toBeLessThan(workAtCrash / 2);
  });

  test('does not stop advise, even twice in a row', async () => {
    const experiment = { ...oneGaussian(), study: 'advise', estimators: ['iwae', 'dreg'], budget: 4 };
    const { result } = await runWithCrashes(experiment, [40, 41]);
    expect(result.warnings[0]).toMatch(LOSS);
    expect(result.recommendation.estimator).toBe('dreg');
  });
});

test('a device that its owner destroys is an error, and never a result of zeros', async () => {
  const ending = await source.call(async ({ lab }, problem) => {
    const device = await lab.requestDevice(navigator.gpu);
    return lab
      .run({ ...problem, replicates: 1e9 }, { device, onSnapshot: () => device.destroy() })
      .catch((error) => error.message);
  }, oneGaussian());
  expect(ending).toMatch(/device was lost/);
});

test('an error in any call to the device ends the run with a message, and the device is then as good as new', async () => {
  const { endings, before, after } = await source.call(
    async ({ lab }, problem) => {
      const device = await lab.requestDevice(navigator.gpu);
      const spoilers = [
        [GPUDevice, 'createShaderModule', ([shader]) => [{ code: `${shader.code} }` }]],
        [GPUDevice, 'createBuffer', ([buffer]) => [{ ...buffer, size: 2 ** 45 }]],
        [GPUDevice, 'createBindGroup', ([group]) => [{ ...group, entries: [] }]],
        [GPUQueue, 'writeBuffer', ([buffer, , values]) => [buffer, 2 ** 30, values]],
        [GPUComputePassEncoder, 'dispatchWorkgroups', () => [65_536]],
        [GPUCommandEncoder, 'copyBufferToBuffer', (all) => all.with(1, 2 ** 30)],
      ];
      const endings = [];
      for (const [{ prototype }, name, spoil] of spoilers) {
        const real = prototype[name];
        prototype[name] = function (...all) {
          return real.apply(this, spoil(all));
        };
        endings.push(await lab.run(problem, { device }).catch((error) => error.message));
        prototype[name] = real;
      }
      return { endings, after: (await lab.run(problem, { device })).bounds, before: (await lab.run(problem)).bounds };
    },
    { ...oneGaussian(), replicates: 8 },
  );
  expect(endings.map((ending) => /^WebGPU failed to (\w+)/.exec(ending)?.[1])).toEqual([
    'compile',
    'allocate',
    'bind',
    'allocate',
    'run',
    'read',
  ]);
  expect(after[0].mean).toBeCloseTo(before[0].mean, 4);
});

test('five hundred runs, some of them stopped, leave no buffer behind and compile no more shaders', async () => {
  const counts = await source.call(async ({ lab }, problem) => {
    const device = await lab.requestDevice(navigator.gpu);
    const [live, counts] = [new Set(), { finished: 0, stopped: 0, submitsAfterStop: 0, shaders: [] }];
    let [shaders, stop] = [0, undefined];
    device.createShaderModule = (shader) => ++shaders && GPUDevice.prototype.createShaderModule.call(device, shader);
    device.createBuffer = (descriptor) => {
      const buffer = GPUDevice.prototype.createBuffer.call(device, descriptor);
      live.add(buffer);
      buffer.destroy = () => live.delete(buffer) && GPUBuffer.prototype.destroy.call(buffer);
      return buffer;
    };
    device.queue.onSubmittedWorkDone = () => {
      counts.submitsAfterStop += Number(stop?.signal.aborted ?? 0);
      stop?.abort();
      return GPUQueue.prototype.onSubmittedWorkDone.call(device.queue);
    };
    const quick = { ...problem, estimators: ['dreg'], K: [2] };
    const kinds = [
      { ...quick, replicates: 8 },
      { ...quick, replicates: 1e9 },
      { ...quick, study: 'train', steps: 1e6 },
      { ...quick, replicates: 9 },
      { ...problem, study: 'fit' },
    ];
    for (let seed = 0; seed < 500; seed++) {
      const kind = kinds[seed < 25 ? seed % kinds.length : 0];
      stop = kind.replicates < 10 ? undefined : new AbortController();
      await lab.run({ ...kind, seed }, { device, signal: stop?.signal }).then(
        () => counts.finished++,
        (error) => error.name === 'AbortError' && counts.stopped++,
      );
      if (seed === 24 || seed === 499) counts.shaders.push(shaders);
    }
    return { ...counts, left: live.size };
  }, oneGaussian());
  expect(counts).toEqual({
    finished: 485,
    stopped: 15,
    submitsAfterStop: 0,
    left: 0,
    shaders: [counts.shaders[0], counts.shaders[0]],
  });
});
