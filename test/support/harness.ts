// Runs in the browser, and hands the library and a device to the tests.
import * as lab from '../../src/index.ts';

const ready = lab.requestDevice(navigator.gpu).then((device) => {
  if (!device) throw new Error('The browser has no WebGPU adapter.');
  return { lab, device };
});
Object.assign(window, { ready });
