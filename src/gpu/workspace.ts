import { type Connection, DeviceLostError } from './connection.ts';
import type { KernelSource } from './kernels.ts';
import { type BufferSpec, Residence, type Submit } from './residence.ts';

type Task<Found> = (residence: Residence) => Promise<Found>;

/**
 * A job's buffers and kernels, which outlive a device. It remembers how they were set up, what was last saved, and every
 * submit since. After a loss it does all that again on a new device, so its callers never see the loss.
 */
export class Workspace {
  private readonly setUp: Task<unknown>[] = [];
  private journal: Task<unknown>[] = [];
  private latest: Residence;
  private ready: Promise<Residence>;
  private isDestroyed = false;

  constructor(
    private readonly connection: Connection,
    private readonly signal?: AbortSignal,
  ) {
    this.latest = new Residence(connection.device);
    this.ready = Promise.resolve(this.latest);
  }

  allocate(specs: Readonly<Record<string, BufferSpec>>): Promise<void> {
    return this.remember(this.setUp, (residence) => residence.allocate(specs));
  }

  bind(sources: readonly KernelSource[]): Promise<void> {
    return this.remember(this.setUp, (residence) => Promise.all(sources.map((source) => residence.bind(source))));
  }

  submit(submit: Submit): Promise<void> {
    return this.remember(this.journal, (residence) => residence.submit(submit));
  }

  read(name: string, bytes?: number, offset?: number): Promise<ArrayBuffer> {
    return this.attempt((residence) => residence.read(name, bytes, offset));
  }

  /** These buffers must hold all that later work needs from earlier submits. */
  async save(names: readonly string[]): Promise<void> {
    const uploads = await Promise.all(names.map(async (name) => ({ name, values: await this.read(name), offset: 0 })));
    this.journal = [(residence) => residence.submit({ uploads, commands: [] })];
  }

  destroy(): void {
    this.isDestroyed = true;
    this.latest.destroy();
  }

  /** A task that is cut short needs no second try, because rebuilding does it. */
  private async remember(list: Task<unknown>[], task: Task<unknown>): Promise<void> {
    list.push(task);
    await this.attempt(task, async () => {});
  }

  private async attempt<Found>(first: Task<Found>, again: Task<Found> = first): Promise<Found> {
    for (let task = first; ; task = again) {
      const tried = this.ready;
      try {
        return await task(await tried);
      } catch (error) {
        if (!(error instanceof DeviceLostError)) throw error;
        if (this.ready === tried) this.ready = this.rebuild(error);
      }
    }
  }

  private async rebuild(loss: DeviceLostError): Promise<Residence> {
    const tasks = [...this.setUp, ...this.journal];
    this.latest.destroy();
    this.latest = new Residence(await this.connection.replace(loss));
    for (const task of tasks) {
      this.signal?.throwIfAborted();
      if (this.isDestroyed) throw new Error(loss.message);
      await task(this.latest);
    }
    return this.latest;
  }
}
