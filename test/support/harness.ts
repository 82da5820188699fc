// Runs in the browser, and hands the library and a device to the tests.

import { pipelineFor } from '../../src/gpu/pipelines.ts';
import { Workspace } from '../../src/gpu/workspace.ts';
import * as lab from '../../src/index.ts';

/** Runs `body` in one thread, and returns the words that it writes to `out`. */
async function runShader(device, library, body, count) {
  const code = `${library}
    @group(0) @binding(0) var<storage, read_write> out: array<u32>;
    @compute @workgroup_size(1) fn main() { ${body} }`;
  const { pipeline, layout } = await pipelineFor(device, { label: 'test', code });
  const workspace = new Workspace(device);
  await workspace.allocate({ out: 4 * count });
  const encoder = device.createCommandEncoder();
  const pass = encoder.beginComputePass();
  pass.setPipeline(pipeline);
  pass.setBindGroup(
    0,
    device.createBindGroup({ layout, entries: [{ binding: 0, resource: { buffer: workspace.buffer('out') } }] }),
  );
  pass.dispatchWorkgroups(1);
  pass.end();
  device.queue.submit([encoder.finish()]);
  return [...new Uint32Array(await workspace.read('out'))];
}

window.ready = lab.requestDevice(navigator.gpu).then((device) => {
  if (!device) throw new Error('The browser has no WebGPU adapter.');
  return { lab, device, runShader: (...args) => runShader(device, ...args) };
});
