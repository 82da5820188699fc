// Runs in the browser, and hands the library and a device to the tests.

import { Residence } from '../../src/gpu/residence.ts';
import * as lab from '../../src/index.ts';

/** Runs `body` in one thread, and returns the words that it writes to `out`. */
async function runShader(device, library, body, count) {
  const code = `${library}
    @group(0) @binding(0) var<uniform> dispatch: u32;
    @group(0) @binding(1) var<storage, read_write> out: array<u32>;
    @compute @workgroup_size(1) fn main() { ${body} }`;
  const [residence, source] = [new Residence(device), { label: 'test', code }];
  await residence.allocate({ out: 4 * count, dispatch: 256 });
  await residence.bind(source);
  await residence.submit({ uploads: [], commands: [{ source, workgroups: 1 }] });
  return [...new Uint32Array(await residence.read('out'))];
}

// The device has WebGPU's default limits, which is all that the lab may count on. Its one optional feature is used only
// under the software profile, so the hardware profile's tests show that the lab can do without.
window.ready = navigator.gpu.requestAdapter().then(async (adapter) => {
  if (!adapter) throw new Error('There is no WebGPU adapter.');
  const device = await adapter.requestDevice({
    requiredFeatures: adapter.features.has('subgroups') ? ['subgroups'] : [],
  });
  return { lab, device, runShader: (...args) => runShader(device, ...args) };
});
