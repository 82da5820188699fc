import { messageOf } from '../errors.ts';
import { DeviceLostError } from './connection.ts';

const FILTERS: readonly GPUErrorFilter[] = ['out-of-memory', 'internal', 'validation'];
/** When the GPU's process dies, calls can fail before the device says why. */
const LOSS_NOTICE_MILLISECONDS = 200;

const losses = new WeakMap<GPUDevice, GPUDeviceLostInfo | undefined>();

/** Once for each device, because every wait on `device.lost` stays in memory until the device is lost. */
function watch(device: GPUDevice): void {
  if (losses.has(device)) return;
  losses.set(device, undefined);
  device.lost.then((info) => losses.set(device, info));
}

/**
 * Runs `work`, and throws any error that the device meets in what it does before its first wait. WebGPU would otherwise
 * carry on and read back zeros.
 */
export async function checked<Made>(device: GPUDevice, what: string, work: () => Made | Promise<Made>): Promise<Made> {
  watch(device);
  for (const filter of FILTERS.toReversed()) device.pushErrorScope(filter);
  const made = (async () => work())();
  const [outcome, ...scopes] = await Promise.allSettled([made, ...FILTERS.map(() => device.popErrorScope())]);
  const error = scopes
    .map((scope) => (scope.status === 'fulfilled' ? scope.value?.message : messageOf(scope.reason)))
    .find(Boolean);
  const hasFailed = error !== undefined || outcome.status === 'rejected';
  if (hasFailed)
    await Promise.race([device.lost, new Promise((resolve) => setTimeout(resolve, LOSS_NOTICE_MILLISECONDS))]);
  // A lost device reports no errors. It only stops doing the work.
  const loss = losses.get(device);
  if (loss) throw new DeviceLostError(device, loss);
  if (error) throw new Error(`WebGPU failed to ${what}: ${error}`);
  return made;
}
