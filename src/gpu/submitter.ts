import { clamp } from '../math/arrays.ts';
import { DISPATCH_FIELDS, type KernelSource } from './kernels.ts';
import { checked, pipelineFor } from './pipelines.ts';
import type { Profile } from './profile.ts';
import type { Workspace } from './workspace.ts';

const MOST_DISPATCHES = 512;
/** WebGPU's default alignment for a dynamic offset. */
const DISPATCH_BYTES = 256;
const MOST_WORKGROUPS = 65_535;
/** A few milliseconds on the slowest adapters. */
const FIRST_BUDGET = 20_000_000;

/** Values for the fields of `Dispatch` in shaders/importance/dispatch.wgsl. Those left out are 0. */
export type DispatchValues = Readonly<Record<string, number>>;

interface Kernel {
  readonly pipeline: GPUComputePipeline;
  readonly bindGroup: GPUBindGroup;
  /** The most threads that one slice may have. */
  readonly mostThreads: number;
}

type Command =
  { readonly kernel: Kernel; readonly workgroups: number } | { readonly cleared: GPUBuffer; readonly bytes?: number };

/** Dispatches that follow one another share a pass, which costs far less to start than they do apart. */
function encode(encoder: GPUCommandEncoder, commands: readonly Command[]): void {
  let pass: GPUComputePassEncoder | undefined;
  for (const [place, command] of commands.entries()) {
    if ('cleared' in command) {
      pass?.end();
      pass = undefined;
      encoder.clearBuffer(command.cleared, 0, command.bytes);
    } else {
      pass ??= encoder.beginComputePass();
      pass.setPipeline(command.kernel.pipeline);
      pass.setBindGroup(0, command.kernel.bindGroup, [place * DISPATCH_BYTES]);
      pass.dispatchWorkgroups(command.workgroups);
    }
  }
  pass?.end();
}

export interface Pace {
  readonly profile: Profile;
  readonly submitMilliseconds: number;
  readonly signal?: AbortSignal;
}

/**
 * Packs dispatches into submits of a set length, and slices any that is too long for one. Drivers reset a device
 * whose submit runs for seconds, and a stop has to wait for the submit in progress.
 */
export class Submitter {
  /** The cost that fits in one submit, as last measured. */
  budget: number;
  private readonly values = new Uint32Array((MOST_DISPATCHES * DISPATCH_BYTES) / 4);
  private commands: Command[] = [];
  private cost = 0;
  private readonly kernels = new Map<KernelSource, Kernel>();

  private constructor(
    private readonly workspace: Workspace,
    private readonly pace: Pace,
  ) {
    this.budget = (FIRST_BUDGET * pace.submitMilliseconds) / 100;
  }

  /** Compiles `sources`, whose buffers must be in the workspace already. */
  static async create(
    workspace: Workspace,
    sources: readonly KernelSource[],
    pace: Pace,
    mostThreads = Infinity,
  ): Promise<Submitter> {
    const { bufferBytes, threadsToFill, workgroupSize } = pace.profile;
    const scratchPerThread = Math.max(...sources.map((source) => source.scratchBytesPerThread));
    const scratchThreads = clamp(
      Math.floor(bufferBytes / scratchPerThread),
      sources.some(({ hasTeams }) => hasTeams) ? workgroupSize : 1,
      Math.min(mostThreads, 4 * threadsToFill),
    );
    await workspace.allocate({ scratch: Math.ceil((scratchPerThread * scratchThreads) / 16) * 16 });
    await workspace.allocate({ dispatch: MOST_DISPATCHES * DISPATCH_BYTES }, GPUBufferUsage.UNIFORM);
    const submitter = new Submitter(workspace, pace);
    await Promise.all(sources.map(async (source) => submitter.kernels.set(source, await submitter.bind(source))));
    return submitter;
  }

  async dispatch(source: KernelSource, threads: number, costPerThread: number, values: DispatchValues): Promise<void> {
    const kernel = this.kernels.get(source) as Kernel;
    const { smallestSlice } = this.pace.profile;
    for (let first = 0; first < threads; ) {
      const affordable = Math.ceil((this.budget - this.cost) / costPerThread / smallestSlice) * smallestSlice;
      const count = Math.min(threads - first, kernel.mostThreads, Math.max(smallestSlice, affordable));
      const offset = this.commands.length * DISPATCH_BYTES;
      const slice: DispatchValues = { ...values, first_thread: first, threads: count };
      this.values.set(
        DISPATCH_FIELDS.map((field) => slice[field] ?? 0),
        offset / 4,
      );
      await this.record(count * costPerThread, { kernel, workgroups: Math.ceil(count / source.workgroupSize) });
      first += count;
    }
  }

  clear(name: string, bytes?: number): Promise<void> {
    return this.record(0, { cleared: this.workspace.buffer(name), bytes });
  }

  /** Submits what has been recorded, and waits for it. */
  async flush(): Promise<void> {
    const { commands, cost, workspace, pace } = this;
    const { device } = workspace;
    if (commands.length === 0) return;
    pace.signal?.throwIfAborted();
    this.commands = [];
    this.cost = 0;
    const started = performance.now();
    await checked(device, 'run a kernel', () => {
      const encoder = device.createCommandEncoder();
      encode(encoder, commands);
      device.queue.writeBuffer(workspace.buffer('dispatch'), 0, this.values, 0, (commands.length * DISPATCH_BYTES) / 4);
      device.queue.submit([encoder.finish()]);
      return device.queue.onSubmittedWorkDone();
    });
    const elapsed = performance.now() - started;
    // A short remainder is mostly overhead, so it can raise the budget but not lower it.
    const least = elapsed > pace.submitMilliseconds ? this.budget / 8 : this.budget;
    this.budget = clamp((cost * pace.submitMilliseconds) / Math.max(elapsed, 0.1), Math.max(1, least), this.budget * 4);
  }

  /** Submits what has been recorded, and reads a buffer after it, with one wait for both. */
  async read(name: string, bytes?: number, offset?: number): Promise<ArrayBuffer> {
    return (await Promise.all([this.flush(), this.workspace.read(name, bytes, offset)]))[1];
  }

  private async bind(source: KernelSource): Promise<Kernel> {
    const { workspace } = this;
    const { pipeline, layout, bindings } = await pipelineFor(workspace.device, source);
    const entries = bindings.map(({ binding, name }) => ({
      binding,
      resource: {
        buffer: workspace.buffer(source.buffers?.[name] ?? name),
        size: name === 'dispatch' ? DISPATCH_BYTES : undefined,
      },
    }));
    const bindGroup = await checked(workspace.device, `bind the ${source.label} kernel`, () =>
      workspace.device.createBindGroup({ label: source.label, layout, entries }),
    );
    const { workgroupSize } = source;
    const unit = source.hasTeams ? workgroupSize : 1;
    const withScratch = unit * Math.floor(workspace.buffer('scratch').size / source.scratchBytesPerThread / unit);
    return { pipeline, bindGroup, mostThreads: Math.min(withScratch, MOST_WORKGROUPS * workgroupSize) };
  }

  private async record(cost: number, command: Command): Promise<void> {
    this.commands.push(command);
    this.cost += cost;
    if (this.cost >= this.budget || this.commands.length === MOST_DISPATCHES) await this.flush();
  }
}

/** An f32 as a dispatch holds it. */
export function bitsOf(value: number): number {
  return new Uint32Array(Float32Array.of(value).buffer)[0];
}
