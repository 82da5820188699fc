import { isSound } from '../engine/backend.ts';
import { type Job, type Lanes, largestK, rowsPerReplicate } from '../engine/job.ts';
import { type Combinations, DIAGNOSTICS } from '../engine/layout.ts';
import { Coefficients } from './coefficients.ts';
import { FilterRunner } from './filter.ts';
import { PassRunner } from './pass.ts';

/** About a millisecond of work, in statements. */
const WORK_PER_STEP = 1_000_000;

/** Makes a job's estimates, one replicate at a time, in f64. */
export class Estimates {
  fault = 0;
  readonly logWeights: Float64Array;
  private replicate = 0;
  private readonly passes: PassRunner[];
  /** One for each K. */
  private readonly filters: readonly FilterRunner[];
  private readonly combinations: Combinations;
  private readonly sums: Float64Array;
  /** Of the current example's samples, for replaying. */
  private readonly rowLogWeights: Float64Array;
  private readonly coefficients?: Coefficients;
  private workDone = 0;

  constructor(private readonly job: Job) {
    const { layout, replay, filter } = job;

    this.logWeights = new Float64Array(job.keptLogWeights);

    this.passes = job.passes.map((pass) => new PassRunner(job, pass));
    this.filters = filter
      ? layout.Ks.map((K) => new FilterRunner(job, filter, K, filter.scheme === 'given' ? this.logWeights : undefined))
      : [];
    this.combinations = layout.combinations(rowsPerReplicate(job));
    this.sums = new Float64Array(layout.sumsPerK * layout.Ks.length);
    this.rowLogWeights = new Float64Array(largestK(job));
    this.coefficients = replay && new Coefficients(replay, this.rowLogWeights);
  }

  /** Works out the sums behind one replicate's outputs. Pauses often within a long one. */
  *run(replicate: number, lanes?: Lanes): Generator<void> {
    this.replicate = replicate;
    this.sums.fill(0);
    for (let row = 0; row < rowsPerReplicate(this.job); row++) {
      for (const runner of this.passes) {
        runner.enter(replicate, row, lanes);
        yield* this.runPass(runner, row);
      }
      for (const kIndex of this.filters.keys()) yield* this.runFilter(kIndex, row, lanes);
    }
  }

  /** NaN if it rests on a faulty sample. */
  output(number: number): number {
    const { width, sources, factors } = this.combinations;
    let value = 0;
    for (let entry = number * width; entry < (number + 1) * width; entry++) {
      const sum = this.sums[sources[entry]];
      value += isSound(sum) ? factors[entry] * sum : Number.NaN;
    }
    return value;
  }

  private *runPass(runner: PassRunner, example: number): Generator<void> {
    const { Ks, sumsPerK } = this.job.layout;
    const { sample, features, sums } = runner;
    const coefficients = runner.pass.kind === 'replay' ? this.coefficients : undefined;
    const isFirst = runner === this.passes[0];
    let fault = 0;
    let k = 0;

    for (const [kIndex, K] of Ks.entries()) {
      if (coefficients) {
        coefficients.reduce(K, this.passes[0].sample[1]);
        sums.clear();
        k = 0;
      }
      for (; k < K; k++) {
        const own = runner.weigh(k);
        fault = Math.max(fault, own);
        if (isFirst) this.keep(k, example, own > 0 ? Number.NaN : sample[0]);
        if (coefficients) sums.addReplayed(coefficients.at(k), features);
        else sums.add(sample[0], sample[1], features);
        this.workDone += runner.sampleCost;
        if (this.workDone < WORK_PER_STEP) continue;
        this.workDone = 0;
        yield;
      }
      const row = this.sums.subarray(kIndex * sumsPerK, (kIndex + 1) * sumsPerK);
      const diagnostics = sums.diagnostics(K);
      if (isFirst)
        for (const [at, name] of DIAGNOSTICS.entries()) row[at] += fault > 0 ? Number.NaN : diagnostics[name];
      if (fault === 0) runner.pullBack(row);
      else for (const { start, size } of runner.pass.terms.all) row.fill(Number.NaN, start, start + size);
    }
    this.fault = Math.max(this.fault, fault);
  }

  private *runFilter(kIndex: number, repeat: number, lanes?: Lanes): Generator<void> {
    const {
      sumsPerK,
      filterBound,
      terms: { filter: terms },
    } = this.job.layout;
    const [runner, row] = [this.filters[kIndex], this.sums.subarray(kIndex * sumsPerK)];
    yield* runner.forward(this.replicate, repeat, lanes);
    this.fault = Math.max(this.fault, runner.fault);
    if (filterBound) row[filterBound.start] += runner.fault > 0 ? Number.NaN : runner.bound;
    if (runner.fault > 0) for (const { start, size } of terms.all) row.fill(Number.NaN, start, start + size);
    else for (const channel of terms.channels()) yield* runner.backward(channel, row);
  }

  private keep(k: number, example: number, logWeight: number): void {
    const place = this.replicate * this.rowLogWeights.length + k;
    this.rowLogWeights[k] = logWeight;
    if (example === 0 && place < this.logWeights.length) this.logWeights[place] = logWeight;
  }
}
