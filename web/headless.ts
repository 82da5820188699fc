// The page that the command opens in headless Chrome to reach WebGPU.

import type { BridgeWindow, Methods, Outcome } from '../src/cli/bridge.ts';
import { failureOf, findingsOf } from '../src/experiment/remote.ts';
import { evaluate, type Result, requestDevice, run } from '../src/index.ts';

declare const window: BridgeWindow;

let device: GPUDevice | undefined;
const pieces: string[] = [];

async function outcomeOf(method: keyof Methods): Promise<Outcome<Methods[keyof Methods]>> {
  const onSnapshot = (partial: Result): void => void window.reportSnapshot(JSON.stringify(findingsOf(partial)));
  try {
    const input = JSON.parse(pieces.splice(0).join(''));
    return {
      value:
        method === 'run' ? findingsOf(await run(input, { device, onSnapshot })) : await evaluate(input, { device }),
    };
  } catch (error) {
    return { failure: failureOf(error) };
  }
}

window.bridge = {
  connect: async () => {
    device = await requestDevice(navigator.gpu);
    return device !== undefined;
  },
  receive: (piece) => void pieces.push(piece),
  call: async (method) => JSON.stringify(await outcomeOf(method)),
};
