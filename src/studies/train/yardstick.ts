import { isSound, tallyOf } from '../../engine/backend.ts';
import { buildJob, type Job, type Lanes, rowsPerReplicate } from '../../engine/job.ts';
import { Layout } from '../../engine/layout.ts';
import { compilePrologue } from '../../engine/prepare.ts';
import { Hoister } from '../../ir/hoist.ts';
import { clamp, range } from '../../math/arrays.ts';
import { Stream } from '../../math/random.ts';
import { shiftedBy } from '../../model/coordinates.ts';
import type { Model } from '../../model/model.ts';
import { chooseBatch } from '../batch.ts';
import { finiteOrNull } from '../estimate.ts';
import type { Work } from '../study.ts';
import type { Reading } from './tables.ts';

/** How carefully to read. `step` gives each kind of reading its own noise. */
interface Care {
  readonly mostExamples: number;
  readonly leastSamples: number;
  readonly step: number;
}

export const FINAL_CARE: Care = { mostExamples: 1_024, leastSamples: 4_096, step: 1 };

/** For the readings along a run, each of which can afford about this many examples. */
export function traceCare(examples: number): Care {
  return { mostExamples: clamp(Math.floor(examples), 32, FINAL_CARE.mostExamples), leastSamples: 512, step: 0 };
}

export const NO_READING: Reading = { bound: null, elbo: null, kl: null };

/** Measures any θ and φ in one way, whichever estimator found them. */
export class Yardstick {
  private readonly job: Job & { readonly lanes: Lanes };
  private readonly totalsAt: ReturnType<typeof compilePrologue>;
  private readonly filterTotalsAt?: ReturnType<typeof compilePrologue>;

  constructor(
    private readonly model: Model,
    private readonly K: number,
    seed: number,
    { mostExamples, leastSamples, step }: Care,
    /** Whether the bound is a particle filter's. */
    isFiltered: boolean,
  ) {
    const batch = chooseBatch(model.exampleCount, Math.min(mostExamples, model.exampleCount));
    const layout = new Layout(model, [K]);
    const repeats = Math.ceil(leastSamples / K / batch.length);
    const lanes = { seeds: [], shifts: [], examplesPerStep: batch.length, repeats, step };
    const traced = [
      isFiltered ? layout.filterOutput(0) : layout.diagnosticOutput('iwae', 0),
      layout.diagnosticOutput('elbo', 0),
    ];
    const settings = { batch, lanes, seed, replicates: 0, keptLogWeights: 0, traced, tracedReplicates: 0 };
    this.job = {
      ...buildJob(
        model,
        layout,
        { wake: { draw: model.wake, stream: Stream.yardstick }, filter: { stream: Stream.yardstick } },
        settings,
      ),
      lanes,
    };
    // The large part of a bound is worked out here, in f64, with nothing else to fill.
    const { regions } = new Hoister(model.g);
    this.totalsAt = compilePrologue({ ...this.job.passes[0].sampler, regions, fixedChecks: [] });
    this.filterTotalsAt = this.job.filter && compilePrologue({ ...this.job.filter.sampler, regions, fixedChecks: [] });
  }

  get examples(): number {
    return this.job.batch.length;
  }

  /** One reading for each lane. A lane with a faulty sample has none. */
  async read(work: Work, seeds: readonly number[], shifts: readonly Float64Array[]): Promise<Reading[]> {
    const count = seeds.length;
    if (count === 0) return [];
    const job = {
      ...this.job,
      lanes: { ...this.job.lanes, seeds, shifts },
      replicates: count,
      tracedReplicates: count,
    };
    const { traces } = await tallyOf(work.backend, job, work.signal);
    work.samples += count * rowsPerReplicate(job) * this.K;
    return shifts.map((own, lane) => {
      const values = shiftedBy(this.model, own);
      const { offset, elbo, logEvidence } = this.totalsAt(job.batch, values);
      const steps = job.filter?.sequence.steps ?? 0;
      const boundOffset = this.filterTotalsAt ? steps * this.filterTotalsAt(range(steps), values).offset : offset;
      if (![offset, boundOffset, traces[lane], traces[count + lane]].every(isSound)) return NO_READING;
      return {
        bound: boundOffset + traces[lane],
        elbo: finiteOrNull(elbo) ?? offset + traces[count + lane],
        kl: finiteOrNull(Math.max(0, logEvidence - elbo)),
      };
    });
  }
}
