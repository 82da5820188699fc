import { DeviceLimitError } from '../errors.ts';
import { formatCount } from '../limits.ts';
import { checked } from './checked.ts';
import type { KernelSource } from './kernels.ts';
import { pipelineFor } from './pipelines.ts';

/** WebGPU's default alignment for a dynamic offset. */
export const DISPATCH_BYTES = 256;

/** A buffer's size in bytes, or what it starts with. */
export type BufferSpec = number | Float32Array<ArrayBuffer> | Uint32Array<ArrayBuffer>;

export type Command =
  | { readonly source: KernelSource; readonly workgroups: number }
  | { readonly cleared: string; readonly bytes?: number };

export interface Upload {
  readonly name: string;
  readonly values: ArrayBuffer;
  readonly offset: number;
}

/** The uploads come first. The n-th command reads the n-th block of the buffer called `dispatch`. */
export interface Submit {
  readonly uploads: readonly Upload[];
  readonly commands: readonly Command[];
}

/** A job's buffers and kernels on one device. Buffers have the names that the shaders give them. */
export class Residence {
  private readonly buffers = new Map<string, GPUBuffer>();
  private readonly kernels = new Map<KernelSource, { pipeline: GPUComputePipeline; bindGroup: GPUBindGroup }>();

  constructor(private readonly device: GPUDevice) {}

  async allocate(specs: Readonly<Record<string, BufferSpec>>): Promise<void> {
    const { device } = this;
    const largest = Math.min(device.limits.maxStorageBufferBindingSize, device.limits.maxBufferSize);
    // A binding must hold at least one element of any array type.
    const sizeOf = (spec: BufferSpec): number => (typeof spec === 'number' ? spec : spec.byteLength) || 32;
    const needed = Math.max(...Object.values(specs).map(sizeOf));
    if (needed > largest) {
      throw new DeviceLimitError(
        `This experiment needs a buffer of ${formatCount(needed)} bytes, and the device allows ${formatCount(largest)}.`,
      );
    }
    await checked(device, 'allocate memory', () => {
      for (const [label, spec] of Object.entries(specs)) {
        const binding = label === 'dispatch' ? GPUBufferUsage.UNIFORM : GPUBufferUsage.STORAGE;
        const usage = binding | GPUBufferUsage.COPY_SRC | GPUBufferUsage.COPY_DST;
        const buffer = device.createBuffer({ label, size: sizeOf(spec), usage });
        this.buffers.set(label, buffer);
        if (typeof spec !== 'number') this.write(label, spec);
      }
    });
  }

  /** Compiles a kernel, whose buffers must be allocated already. */
  async bind(source: KernelSource): Promise<void> {
    const { device } = this;
    const { pipeline, layout, bindings } = await pipelineFor(device, source);
    const entries = bindings.map(({ binding, name }) => ({
      binding,
      resource: {
        buffer: this.buffer(source.buffers?.[name] ?? name),
        size: name === 'dispatch' ? DISPATCH_BYTES : undefined,
      },
    }));
    const bindGroup = await checked(device, `bind the ${source.label} kernel`, () =>
      device.createBindGroup({ label: source.label, layout, entries }),
    );
    this.kernels.set(source, { pipeline, bindGroup });
  }

  async submit({ uploads, commands }: Submit): Promise<void> {
    const { device } = this;
    await checked(device, 'run a kernel', () => {
      for (const { name, values, offset } of uploads) this.write(name, values, offset);
      device.queue.submit([this.encode(commands)]);
      return device.queue.onSubmittedWorkDone();
    });
  }

  async read(name: string, bytes = this.buffer(name).size, offset = 0): Promise<ArrayBuffer> {
    const { device } = this;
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
        encoder.copyBufferToBuffer(this.buffer(name), offset, copy, 0, bytes);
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

  private buffer(name: string): GPUBuffer {
    const buffer = this.buffers.get(name);
    if (!buffer) throw new Error(`A shader binds "${name}", which was never allocated.`);
    return buffer;
  }

  private write(name: string, values: BufferSource, offset = 0): void {
    // An empty write is valid, but it crashes Deno.
    if (values.byteLength > 0) this.device.queue.writeBuffer(this.buffer(name), offset, values);
  }

  /** Dispatches that follow one another share a pass, which costs far less to start than they do apart. */
  private encode(commands: readonly Command[]): GPUCommandBuffer {
    const encoder = this.device.createCommandEncoder();
    let pass: GPUComputePassEncoder | undefined;
    for (const [place, command] of commands.entries()) {
      if ('cleared' in command) {
        pass?.end();
        pass = undefined;
        encoder.clearBuffer(this.buffer(command.cleared), 0, command.bytes);
      } else {
        const kernel = this.kernels.get(command.source);
        if (!kernel) throw new Error(`The ${command.source.label} kernel was never compiled.`);
        pass ??= encoder.beginComputePass();
        pass.setPipeline(kernel.pipeline);
        pass.setBindGroup(0, kernel.bindGroup, [place * DISPATCH_BYTES]);
        pass.dispatchWorkgroups(command.workgroups);
      }
    }
    pass?.end();
    return encoder.finish();
  }
}
