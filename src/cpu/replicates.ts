import { batchesFor, type Job, LARGEST_SUM, seedOf } from '../engine/backend.ts';
import { type Combinations, DIAGNOSTICS } from '../engine/layout.ts';
import { regionOf } from '../engine/prepare.ts';
import type { Role } from '../engine/sampler.ts';
import { compileToJavaScript, type Routine } from '../ir/javascript.ts';
import { work } from '../ir/schedule.ts';
import { BatchMoments } from '../math/moments.ts';
import { Random, Stream } from '../math/random.ts';
import { WeightedSums } from './weighted-sums.ts';

/** About a millisecond of work, in statements. */
const WORK_PER_STEP = 1_000_000;

/** Runs a job's replicates one after another, in f64. */
export class ReplicateRunner {
  readonly moments: BatchMoments;
  finished = 0;
  fault = 0;
  /** The log weight, offset and fault of the last sample weighed. */
  readonly sample = new Float64Array(3);
  private readonly noise: Float64Array;
  private readonly features: Float64Array;
  private readonly row: Float64Array;
  private readonly sums: WeightedSums;
  private readonly random: Random;
  private readonly weighRoutine: Routine;
  private readonly pullBacks: Record<Role, Routine>;
  private readonly combinations: Combinations;
  private readonly samplesPerStep: number;

  constructor(private readonly job: Job) {
    const { sampler, layout, prepared } = job;
    const { model, shared, perExample, featureValues } = sampler;
    const regions = [shared.input, perExample.input];
    const pullBack = (role: Role): Routine =>
      compileToJavaScript(sampler.pullBacks[role], [...regions, featureValues, sampler.gradient]);
    this.weighRoutine = compileToJavaScript(sampler.weigh, [...regions, model.noise, sampler.sample, featureValues]);
    this.pullBacks = { path: pullBack('path'), score: pullBack('score'), theta: pullBack('theta') };
    this.moments = new BatchMoments(layout.outputs, batchesFor(job));
    this.noise = new Float64Array(model.noise.size);
    this.features = new Float64Array(sampler.featureCount);
    this.row = new Float64Array(layout.sumsPerK * layout.Ks.length);
    this.sums = new WeightedSums(sampler, layout);
    this.random = new Random(seedOf(job), Stream.guide);
    this.combinations = layout.combinations(prepared.examples);
    this.samplesPerStep = Math.ceil(WORK_PER_STEP / (work(sampler.weigh) + 50 * model.noise.size));
  }

  /** Pauses after each replicate, and often within a long one. */
  *run(): Generator<void> {
    const { sampler, prepared, layout, replicates } = this.job;
    const { sample, sums, row } = this;
    let untilPause = this.samplesPerStep;
    while (this.finished < replicates) {
      row.fill(0);
      for (let example = 0; example < prepared.examples; example++) {
        const region = regionOf(sampler, prepared.values, example);
        let faulty = false;
        let k = 0;
        sums.clear();
        for (const [kIndex, K] of layout.Ks.entries()) {
          for (; k < K; k++) {
            if (this.weigh(k, example, region) > 0) faulty = true;
            sums.add(sample[0], sample[1], this.features);
            if (--untilPause > 0) continue;
            untilPause = this.samplesPerStep;
            yield;
          }
          const rowAtK = row.subarray(kIndex * layout.sumsPerK, (kIndex + 1) * layout.sumsPerK);
          if (faulty) rowAtK.fill(Number.NaN);
          else this.addEstimates(K, region, rowAtK);
        }
      }
      this.addToMoments(this.finished++ % this.moments.batches);
      yield;
    }
  }

  /** Draws and weighs one sample of the current replicate, and returns its fault. */
  weigh(k: number, example: number, region: Float64Array): number {
    const { noise, prepared } = this.job;
    const { length } = this.noise;
    if ('draws' in noise) this.noise.set(noise.draws.subarray(k * length, (k + 1) * length));
    else this.random.seek(k, example, this.finished).fillNormal(this.noise);
    this.weighRoutine(prepared.values, region, this.noise, this.sample, this.features);
    const fault = Math.max(this.sample[2], Math.abs(this.sample[0]) < LARGEST_SUM ? 0 : 1);
    this.fault = Math.max(this.fault, fault);
    return fault;
  }

  private addEstimates(K: number, region: Float64Array, row: Float64Array): void {
    const { layout, prepared } = this.job;
    const diagnostics = this.sums.diagnostics(K);
    for (const [at, name] of DIAGNOSTICS.entries()) row[at] += diagnostics[name];
    for (const { role, channel, start } of layout.terms) {
      this.pullBacks[role](prepared.values, region, this.sums.normalised(channel, this.features), row.subarray(start));
    }
  }

  private addToMoments(batch: number): void {
    const { moments, row } = this;
    const { width, sources, factors } = this.combinations;
    for (let output = 0; output < moments.outputs; output++) {
      let value = 0;
      for (let entry = output * width; entry < (output + 1) * width; entry++) {
        const sum = row[sources[entry]];
        value += Math.abs(sum) < LARGEST_SUM ? factors[entry] * sum : Number.NaN;
      }
      if (!Number.isNaN(value)) moments.add(output * moments.batches + batch, 1, value, 0);
    }
  }
}
