import { afterAll, beforeAll } from 'vitest';
import * as lab from '../../src/index.ts';
import { openSourcePage } from './gpu.ts';

/** The library on the CPU, and on WebGPU under each profile. Fails where there is no adapter. */
export function useBackends() {
  let browser: Awaited<ReturnType<typeof openSourcePage>>;
  beforeAll(async () => {
    browser = await openSourcePage();
  });
  afterAll(() => browser?.close());

  const call = (action, ...args) => browser.call(action, ...args);
  const onGpu = (profile) => {
    const invoke = (method) => (input, options) =>
      call(({ lab, device }, method, input, options) => lab[method](input, { device, ...options }), method, input, {
        profile: lab.PROFILES[profile],
        ...options,
      });
    return { name: `WebGPU, ${profile} profile`, f64: false, run: invoke('run'), evaluate: invoke('evaluate') };
  };
  const cpu = { name: 'CPU', f64: true, run: lab.run, evaluate: lab.evaluate };
  const gpu = onGpu('software');
  const gpuAsHardware = onGpu('hardware');
  const runShader = (...args) => call(({ runShader }, ...args) => runShader(...args), ...args);
  return { cpu, gpu, gpuAsHardware, all: [cpu, gpu, gpuAsHardware], call, runShader };
}
