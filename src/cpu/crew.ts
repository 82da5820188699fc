// Other threads that work out a job's replicates, while the calling one adds them up.

import type { Job } from '../engine/job.ts';
import { clamp, range, sum } from '../math/arrays.ts';
import type { Stretch } from './replicates.ts';

/** A recipe replaces the thread's job. Either way, it answers with that stretch of replicates. */
export interface Order {
  readonly recipe?: unknown;
  readonly first: number;
  readonly count: number;
}

export interface Threads {
  readonly count: number;
  /** Starts a thread that passes each order to `fulfil`, in src/experiment/thread.ts. */
  start(onAnswer: (stretch: Stretch) => void, onError: (error: Error) => void): Thread;
}

export interface Thread {
  postMessage(order: Order): void;
  terminate(): unknown;
}

const STRETCH_MILLISECONDS = 50;
const MOST_STRETCH_VALUES = 250_000;
/** Each thread has its own copy of the job's data, and all copies together stay under this. */
const MOST_COPIED_VALUES = 64_000_000;

export class Crew {
  /** Whether every thread has compiled the job. */
  isReady = false;
  private readonly members: { readonly thread: Thread; readonly waiting: ((stretch: Stretch) => void)[] }[];
  private readonly ended = new AbortController();
  private readonly signal: AbortSignal;

  constructor(
    threads: Threads,
    private readonly job: Job,
    signal?: AbortSignal,
  ) {
    this.signal = AbortSignal.any([this.ended.signal, ...(signal ? [signal] : [])]);
    this.members = range(Crew.sizeFor(threads, job)).map(() => {
      const waiting: ((stretch: Stretch) => void)[] = [];
      const thread = threads.start(
        (stretch) => waiting.shift()?.(stretch),
        (error) => this.ended.abort(error),
      );
      return { thread, waiting };
    });
    Promise.all(this.members.map((_, n) => this.ask(n, { recipe: job.recipe, first: 0, count: 0 }))).then(() => {
      this.isReady = true;
    });
  }

  static sizeFor({ count }: Threads, { recipe, passes }: Job): number {
    const values = sum(passes.map(({ prepared }) => prepared.values.length));
    return recipe ? Math.min(count, Math.floor(MOST_COPIED_VALUES / values)) : 0;
  }

  /** The job's replicates from `first` on, in order. Each thread has a second order waiting, so that it never idles. */
  async *stretches(first: number, millisecondsEach: number): AsyncGenerator<Stretch> {
    const { job, members } = this;
    const most = Math.ceil(MOST_STRETCH_VALUES / job.layout.outputs);
    const size = clamp(Math.floor(STRETCH_MILLISECONDS / millisecondsEach), 1, most);
    const asked: Promise<Stretch>[] = [];
    for (let [next, turn] = [first, 0]; next < job.replicates || asked.length > 0; ) {
      for (; next < job.replicates && asked.length < 2 * members.length; next += size)
        asked.push(this.ask(turn++ % members.length, { first: next, count: Math.min(size, job.replicates - next) }));
      yield await this.unlessEnded(asked.shift() as Promise<Stretch>);
    }
  }

  dismiss(): void {
    for (const { thread } of this.members) thread.terminate();
  }

  private ask(member: number, order: Order): Promise<Stretch> {
    const { thread, waiting } = this.members[member];
    thread.postMessage(order);
    return new Promise((resolve) => waiting.push(resolve));
  }

  private unlessEnded(answer: Promise<Stretch>): Promise<Stretch> {
    const { signal } = this;
    signal.throwIfAborted();
    return new Promise((resolve, reject) => {
      const stop = (): void => reject(signal.reason);
      signal.addEventListener('abort', stop);
      answer.then(resolve).then(() => signal.removeEventListener('abort', stop));
    });
  }
}
