import { execute } from '../../src/experiment/execute.ts';
import { failureOf, findingsOf } from '../../src/experiment/remote.ts';
import type { Result } from '../../src/experiment/result.ts';
import type { Study } from '../../src/experiment/types.ts';
import { requestDevice } from '../../src/gpu/connection.ts';
import type { Reply, Request } from './protocol.ts';
import { WEB_THREADS } from './threads.ts';

let connection: Promise<GPUDevice | undefined> | undefined;
let running = new AbortController();

/** Nothing where there is no WebGPU, and the work then runs on the CPU. A lost device is replaced for the next run. */
function connect(): Promise<GPUDevice | undefined> {
  connection ??= requestDevice(navigator.gpu).then(
    (device) => {
      device?.lost.then(() => {
        connection = undefined;
      });
      return device;
    },
    () => undefined,
  );
  return connection;
}

self.addEventListener('message', async ({ data: { id, experiment, files } }: MessageEvent<Request>) => {
  running.abort();
  if (!experiment) return;
  running = new AbortController();
  const { signal } = running;
  const reply = (message: Reply): void => self.postMessage(message);

  try {
    const device = await connect();
    signal.throwIfAborted();
    const report = (result: Result<Study>): void =>
      reply({ id, findings: findingsOf(result), hasDevice: device !== undefined });
    report(
      await execute<Study>(experiment, {
        ...files,
        device,
        fallBack: true,
        threads: WEB_THREADS,
        signal,
        onSnapshot: report,
        onCheckpoint: (checkpoint) => reply({ id, checkpoint }),
      }),
    );
  } catch (error) {
    if (!signal.aborted) reply({ id, failure: failureOf(error) });
  }
});
