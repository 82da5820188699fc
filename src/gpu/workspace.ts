import { DeviceLimitError } from '../errors.ts';
import { formatCount } from '../limits.ts';
import { checked } from './pipelines.ts';

/** A buffer's size in bytes, or what it starts with. */
export type BufferSpec = number | Float32Array<ArrayBuffer> | Uint32Array<ArrayBuffer>;

/** The storage buffers of one job, under the names that the shaders give them. */
export class Workspace {
  private readonly buffers = new Map<string, GPUBuffer>();

  constructor(readonly device: GPUDevice) {}

  async allocate(specs: Readonly<Record<string, BufferSpec>>, usage: number = GPUBufferUsage.STORAGE): Promise<void> {
    const { device } = this;
    const largest = Math.min(device.limits.maxStorageBufferBindingSize, device.limits.maxBufferSize);
    await checked(device, 'allocate memory', () => {
      for (const [label, spec] of Object.entries(specs)) {
        // A binding must hold at least one element of any array type.
        const size = (typeof spec === 'number' ? spec : spec.byteLength) || 32;
        if (size > largest) {
          throw new DeviceLimitError(
            `This experiment needs a buffer of ${formatCount(size)} bytes, and the device allows ${formatCount(largest)}.`,
          );
        }
        const buffer = device.createBuffer({
          label,
          size,
          usage: usage | GPUBufferUsage.COPY_SRC | GPUBufferUsage.COPY_DST,
        });
        this.buffers.set(label, buffer);
        if (typeof spec !== 'number') device.queue.writeBuffer(buffer, 0, spec);
      }
    });
  }

  buffer(name: string): GPUBuffer {
    const buffer = this.buffers.get(name);
    if (!buffer) throw new Error(`A shader binds "${name}", which was never allocated.`);
    return buffer;
  }

  write(name: string, values: Float32Array<ArrayBuffer>, offset = 0): void {
    this.device.queue.writeBuffer(this.buffer(name), offset, values);
  }

  async read(name: string, bytes = this.buffer(name).size, offset = 0): Promise<ArrayBuffer> {
    const { device } = this;
    const source = this.buffer(name);
    let copy: GPUBuffer | undefined;
    try {
      // Each wait is a round trip to the GPU's process, so the copy is mapped while it is being checked.
      return await checked(device, `read ${name}`, async () => {
        copy = device.createBuffer({
          label: `${name} copy`,
          size: bytes,
          usage: GPUBufferUsage.MAP_READ | GPUBufferUsage.COPY_DST,
        });
        const encoder = device.createCommandEncoder();
        encoder.copyBufferToBuffer(source, offset, copy, 0, bytes);
        device.queue.submit([encoder.finish()]);
        await copy.mapAsync(GPUMapMode.READ);
        return copy.getMappedRange().slice(0);
      });
    } finally {
      copy?.destroy();
    }
  }

  destroy(): void {
    for (const buffer of this.buffers.values()) buffer.destroy();
  }
}
