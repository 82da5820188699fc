// Measures the adapter's arithmetic peak: independent chains of multiply-adds that touch no memory.

import { range } from '../../src/math/arrays.ts';
import { openSourcePage } from '../support/gpu.ts';

const CHAINS = 12;
const ROUNDS = 64;
const chains = (line) => range(CHAINS).map(line).join(' ');
const code = `
  @group(0) @binding(0) var<storage, read_write> out: array<f32>;
  @compute @workgroup_size(64) fn main(@builtin(global_invocation_id) id: vec3u) {
    let a = out[0] + 0.5;
    let b = out[1] + f32(id.x);
    ${chains((n) => `var x${n} = b + ${n}.0;`)}
    for (var n = 0; n < 256; n++) { ${chains((n) => `x${n} = x${n} * a + b;`).repeat(ROUNDS)} }
    out[2] = ${chains((n) => `x${n} +`)} 0.0;
  }`;

const browser = await openSourcePage();
const rate = await browser.call(
  async ({ device }, code, flopPerGroup) => {
    const pipeline = device.createComputePipeline({
      layout: 'auto',
      compute: { module: device.createShaderModule({ code }) },
    });
    const buffer = device.createBuffer({ size: 16, usage: GPUBufferUsage.STORAGE });
    const bindings = device.createBindGroup({
      layout: pipeline.getBindGroupLayout(0),
      entries: [{ binding: 0, resource: { buffer } }],
    });
    let best = 0;
    for (let groups = 16; groups < 65_536; groups *= 2) {
      const encoder = device.createCommandEncoder();
      const pass = encoder.beginComputePass();
      pass.setPipeline(pipeline);
      pass.setBindGroup(0, bindings);
      pass.dispatchWorkgroups(groups);
      pass.end();
      const started = performance.now();
      device.queue.submit([encoder.finish()]);
      await device.queue.onSubmittedWorkDone();
      const seconds = (performance.now() - started) / 1000;
      best = Math.max(best, (groups * flopPerGroup) / seconds);
      if (groups > 256 && seconds > 1) break;
    }
    return best;
  },
  code,
  64 * 256 * ROUNDS * CHAINS * 2,
);
console.log(`${(rate / 1e9).toFixed(1)} GFLOP/s`);
await browser.close();
process.exit();
