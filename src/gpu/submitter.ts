import { clamp } from '../math/arrays.ts';
import { DISPATCH_FIELDS, type KernelSource } from './kernels.ts';
import type { Profile } from './profile.ts';
import { type Command, DISPATCH_BYTES, type Upload } from './residence.ts';
import type { Workspace } from './workspace.ts';

const MOST_DISPATCHES = 512;
const MOST_WORKGROUPS = 65_535;
/** A few milliseconds on the slowest adapters. */
const FIRST_BUDGET = 20_000_000;
/** How much work a lost device can take with it, unless saving would then take more than this share of the time. */
const [SAVE_MILLISECONDS, SAVE_SHARE] = [1_000, 0.02];

/** Values for the fields of `Dispatch` in shaders/importance/dispatch.wgsl. Those left out are 0. */
export type DispatchValues = Readonly<Record<string, number>>;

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
  private uploads: Upload[] = [];
  private commands: Command[] = [];
  private cost = 0;
  private nextSave = performance.now() + SAVE_MILLISECONDS;

  private constructor(
    private readonly workspace: Workspace,
    private readonly pace: Pace,
    private readonly scratchBytes: number,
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
    const { bufferBytes, threadsToFill } = pace.profile;
    const scratchPerThread = Math.max(...sources.map((source) => source.scratchBytesPerThread));
    const scratchThreads = Math.max(
      Math.min(Math.floor(bufferBytes / scratchPerThread), mostThreads, 4 * threadsToFill),
      ...sources.map(({ teamSize = 1 }) => teamSize),
    );
    const scratch = Math.ceil((scratchPerThread * scratchThreads) / 16) * 16;
    await workspace.allocate({ scratch, dispatch: MOST_DISPATCHES * DISPATCH_BYTES });
    await workspace.bind(sources);
    return new Submitter(workspace, pace, scratch);
  }

  async dispatch(source: KernelSource, wanted: number, costPerThread: number, values: DispatchValues): Promise<void> {
    const { teamSize = 1 } = source;
    const threads = teamSize * Math.ceil(wanted / teamSize);
    const { smallestSlice } = this.pace.profile;
    const mostThreads = this.mostThreads(source);
    for (let first = 0; first < threads; ) {
      const affordable = Math.ceil((this.budget - this.cost) / costPerThread / smallestSlice) * smallestSlice;
      const count = Math.min(threads - first, mostThreads, Math.max(smallestSlice, affordable));
      const offset = this.commands.length * DISPATCH_BYTES;
      const slice: DispatchValues = { ...values, first_thread: first, threads: count };
      this.values.set(
        DISPATCH_FIELDS.map((field) => slice[field] ?? 0),
        offset / 4,
      );
      await this.record(count * costPerThread, { source, workgroups: Math.ceil(count / source.workgroupSize) });
      first += count;
    }
  }

  clear(name: string, bytes?: number): Promise<void> {
    return this.record(0, { cleared: name, bytes });
  }

  async write(name: string, values: ArrayLike<number>, offset = 0): Promise<void> {
    if (this.commands.length > 0) await this.flush();
    this.uploads.push({ name, values: new Float32Array(values).buffer, offset });
  }

  /** Submits what has been recorded, and reads a buffer after it, with one wait for both. */
  async read(name: string, bytes?: number, offset?: number): Promise<ArrayBuffer> {
    return (await Promise.all([this.flush(), this.workspace.read(name, bytes, offset)]))[1];
  }

  /** Marks a place to go on from if the device is lost. The work so far must have left nothing but these buffers. */
  async mark(names: readonly string[]): Promise<void> {
    if (names.length > 0 && performance.now() < this.nextSave) return;
    await this.flush();
    const started = performance.now();
    await this.workspace.save(names);
    this.nextSave = started + Math.max(SAVE_MILLISECONDS, (performance.now() - started) / SAVE_SHARE);
  }

  /** Submits what has been recorded, and waits for it. */
  async flush(): Promise<void> {
    const { uploads, commands, cost, pace } = this;
    if (uploads.length + commands.length === 0) return;
    pace.signal?.throwIfAborted();
    [this.uploads, this.commands, this.cost] = [[], [], 0];
    const started = performance.now();
    const values = this.values.buffer.slice(0, commands.length * DISPATCH_BYTES);
    await this.workspace.submit({ uploads: [...uploads, { name: 'dispatch', values, offset: 0 }], commands });
    const elapsed = performance.now() - started;
    // A short remainder is mostly overhead, so it can raise the budget but not lower it.
    const least = elapsed > pace.submitMilliseconds ? this.budget / 8 : this.budget;
    this.budget = clamp((cost * pace.submitMilliseconds) / Math.max(elapsed, 0.1), Math.max(1, least), this.budget * 4);
  }

  /** Of one slice. */
  private mostThreads({ workgroupSize, teamSize = 1, scratchBytesPerThread }: KernelSource): number {
    const withScratch = scratchBytesPerThread > 0 ? this.scratchBytes / scratchBytesPerThread : Infinity;
    return Math.min(teamSize * Math.floor(withScratch / teamSize), MOST_WORKGROUPS * workgroupSize);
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
