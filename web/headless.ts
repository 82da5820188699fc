// The page that the command opens in headless Chrome to reach WebGPU.

import type { BridgeWindow, Methods, Outcome } from '../src/cli/bridge.ts';
import { failureOf, findingsOf } from '../src/experiment/remote.ts';
import { type BackendOptions, evaluate, type Result, requestDevice, run, type Study } from '../src/index.ts';

declare const window: BridgeWindow;

let options: BackendOptions = {};
const pieces: string[] = [];

async function outcomeOf(method: keyof Methods): Promise<Outcome<Methods[keyof Methods]>> {
  const onSnapshot = (partial: Result<Study>): void => void window.reportSnapshot(JSON.stringify(findingsOf(partial)));
  try {
    const input = JSON.parse(pieces.splice(0).join(''));
    return {
      value:
        method === 'run'
          ? findingsOf(await run<Study>(input, { ...options, onSnapshot }))
          : await evaluate(input, options),
    };
  } catch (error) {
    return { failure: failureOf(error) };
  }
}

window.bridge = {
  connect: async (fallBack) => {
    options = { device: await requestDevice(navigator.gpu), fallBack };
    return options.device !== undefined;
  },
  receive: (piece) => void pieces.push(piece),
  call: async (method) => JSON.stringify(await outcomeOf(method)),
};
