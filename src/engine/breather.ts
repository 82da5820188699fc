const BREATH_MILLISECONDS = 50;

/** Lets the event loop deliver a stop during long work on this thread. */
export class Breather {
  private due = performance.now() + BREATH_MILLISECONDS;

  constructor(private readonly signal?: AbortSignal) {}

  get isDue(): boolean {
    return performance.now() >= this.due;
  }

  /** Throws the signal's reason after an abort. */
  async breathe(): Promise<void> {
    if (!this.isDue) return;
    await new Promise((resolve) => setTimeout(resolve));
    this.signal?.throwIfAborted();
    this.due = performance.now() + BREATH_MILLISECONDS;
  }
}
