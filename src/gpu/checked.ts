import { messageOf } from '../errors.ts';
import { DeviceLostError } from './connection.ts';

const FILTERS: readonly GPUErrorFilter[] = ['out-of-memory', 'internal', 'validation'];
/** When the GPU's process dies, calls can fail before the device says why. */
const LOSS_NOTICE_MILLISECONDS = 200;

/**
 * Runs `work`, and throws any error that the device meets in what it does before its first wait. WebGPU would otherwise
 * carry on and read back zeros.
 */
export async function checked<Made>(device: GPUDevice, what: string, work: () => Made | Promise<Made>): Promise<Made> {
  for (const filter of FILTERS.toReversed()) device.pushErrorScope(filter);
  const made = (async () => work())();
  const [outcome, ...scopes] = await Promise.allSettled([made, ...FILTERS.map(() => device.popErrorScope())]);
  const error = scopes
    .map((scope) => (scope.status === 'fulfilled' ? scope.value?.message : messageOf(scope.reason)))
    .find(Boolean);
  const hasFailed = error !== undefined || outcome.status === 'rejected';
  const patience = hasFailed && new Promise<false>((resolve) => setTimeout(resolve, LOSS_NOTICE_MILLISECONDS, false));
  // A lost device reports no errors. It only stops doing the work.
  const loss = await Promise.race([device.lost, patience]);
  if (loss) throw new DeviceLostError(device, loss);
  if (error) throw new Error(`WebGPU failed to ${what}: ${error}`);
  return made;
}
