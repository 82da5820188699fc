import { describeAdapter, subgroupsAreQuads } from './profile.ts';

/** Of one run. More would suggest that the work itself brings the driver down. */
const MOST_LOSSES = 8;

const origins = new WeakMap<GPUDevice, GPU>();

/** A device on the fastest adapter, with buffers as large as it allows. Gives nothing where there is no WebGPU. */
export async function requestDevice(gpu: GPU | undefined): Promise<GPUDevice | undefined> {
  const adapter = await gpu?.requestAdapter({ powerPreference: 'high-performance' });
  if (!gpu || !adapter) return undefined;
  const { maxBufferSize, maxStorageBufferBindingSize } = adapter.limits;
  const device = await adapter.requestDevice({
    label: 'estimator-lab',
    requiredFeatures: subgroupsAreQuads(adapter.features, adapter.info) ? ['subgroups'] : [],
    requiredLimits: { maxBufferSize, maxStorageBufferBindingSize },
  });
  origins.set(device, gpu);
  return device;
}

export class DeviceLostError extends Error {
  constructor(
    readonly device: GPUDevice,
    readonly info: GPUDeviceLostInfo,
  ) {
    super(`The GPU device was lost. ${info.message}`.trim());
  }
}

/** A run's device, and the ones that take its place. */
export class Connection {
  private readonly replacements = new Map<GPUDevice, Promise<GPUDevice>>();
  private readonly owned: GPUDevice[] = [];

  constructor(
    public device: GPUDevice,
    private readonly onReplaced: (note: string) => void,
  ) {}

  /** Every workspace that meets a loss gets the same new device. */
  replace(loss: DeviceLostError): Promise<GPUDevice> {
    const replacement = this.replacements.get(loss.device) ?? this.reconnect(loss);
    this.replacements.set(loss.device, replacement);
    return replacement;
  }

  close(): void {
    for (const device of this.owned) device.destroy();
  }

  private async reconnect({ device: lost, info, message }: DeviceLostError): Promise<GPUDevice> {
    const mayRetry = info.reason !== 'destroyed' && this.owned.length < MOST_LOSSES;
    const device = mayRetry && (await requestDevice(origins.get(lost)));
    if (!device) throw new Error(message);
    this.device = device;
    this.owned.push(device);
    this.onReplaced(
      `The GPU device was lost, and the run went on with a new one (${describeAdapter(device.adapterInfo)}).`,
    );
    return device;
  }
}
