// Makes one size ten times larger at a time, and reports how much longer the library then takes.

import { openSourcePage } from '../support/gpu.ts';
import { ensureChrome } from '../support/setup.ts';

await ensureChrome();
const browser = await openSourcePage();
const rows = await browser.page.evaluate(`window.ready.then(async ({ lab, device }) => {
  const { gaussianProblem, logisticProblem } = await import('/src/cli/bench/jobs.ts');
  const sequence = (T) => ({ ...lab.presetExperiment('smc-le'), axis: undefined, data: { T, x: gaussianProblem(T).data.x } });
  const sizes = {
    replicates: [2_000, (replicates) => ({ ...gaussianProblem(11), K: [128], replicates })],
    K: [300, (K) => ({ ...gaussianProblem(11), K: [K], replicates: 1_000 })],
    rows: [1_001, (N) => ({ ...logisticProblem(N, 5), K: [32], replicates: 128 })],
    D: [99, (D) => ({ ...gaussianProblem(D), K: [64], replicates: 256 })],
    T: [101, (T) => ({ ...sequence(T), estimators: ['aesmc'], K: [16], replicates: 128 })],
  };
  const rows = {};
  for (const [name, [size, experimentAt]] of Object.entries(sizes)) {
    rows[name] = { from: size };
    for (const [backend, options] of [['WebGPU', { device }], ['CPU', {}]]) {
      const seconds = [];
      for (const experiment of [experimentAt(size), experimentAt(10 * size)]) {
        await lab.run({ ...experiment, replicates: 8 }, options);
        seconds.push((await lab.run(experiment, options)).timing.seconds);
      }
      rows[name][backend] = seconds.map((time) => time.toFixed(2)).join(' to ') + ' s: ' + (seconds[1] / seconds[0]).toFixed(1) + 'x';
    }
  }
  return rows;
})`);
console.table(rows);
await browser.close();
