// The page that the command opens in headless Chrome to reach WebGPU.

import type { BridgeWindow, Methods, Outcome, RunCall } from '../src/cli/bridge.ts';
import { fromBase64, toBase64 } from '../src/data/bytes.ts';
import type { BackendOptions } from '../src/experiment/execute.ts';
import { failureOf, findingsOf } from '../src/experiment/remote.ts';
import type { Findings } from '../src/experiment/result.ts';
import { runShard } from '../src/experiment/shards.ts';
import { evaluate, requestDevice, run, type Study } from '../src/index.ts';
import { WEB_THREADS } from './worker/threads.ts';

declare const window: BridgeWindow;

let options: BackendOptions = {};
const pieces: string[] = [];

async function runCall({ experiment, files, wantsCheckpoints }: RunCall): Promise<Findings> {
  const result = await run<Study>(experiment, {
    ...options,
    ...Object.fromEntries(files.map(([field, name, base64]) => [field, { name, bytes: fromBase64(base64) }])),
    onSnapshot: (partial) => void window.reportSnapshot(JSON.stringify(findingsOf(partial))),
    onCheckpoint: wantsCheckpoints ? (bytes, step) => window.reportCheckpoint(toBase64(bytes), step) : undefined,
  });
  return findingsOf(result);
}

async function outcomeOf(method: keyof Methods): Promise<Outcome<Methods[keyof Methods]>> {
  try {
    const input = JSON.parse(pieces.splice(0).join(''));
    const methods = {
      run: () => runCall(input),
      shard: () => runShard(input.experiment, input.shard, options),
      evaluate: () => evaluate(input, options),
    };
    return { value: await methods[method]() };
  } catch (error) {
    return { failure: failureOf(error) };
  }
}

window.bridge = {
  connect: async (fallBack) => {
    options = { device: await requestDevice(navigator.gpu), fallBack, threads: WEB_THREADS };
    return options.device !== undefined;
  },
  receive: (piece) => void pieces.push(piece),
  call: async (method) => JSON.stringify(await outcomeOf(method)),
};
