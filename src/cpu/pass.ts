import { isSound } from '../engine/backend.ts';
import type { Job, Lanes, Pass } from '../engine/job.ts';
import { SAMPLE_FIELDS } from '../engine/sampler.ts';
import type { Routine } from '../ir/javascript.ts';
import { work } from '../ir/schedule.ts';
import { exampleAt } from './lanes.ts';
import { RowRunner } from './rows.ts';
import { WeightedSums } from './weighted-sums.ts';

/** One pass's routines, and the arrays that they work on. */
export class PassRunner extends RowRunner {
  /** The log weight, offset and fault of the last sample weighed. */
  readonly sample = new Float64Array(SAMPLE_FIELDS.length);
  readonly features: Float64Array;
  readonly sums: WeightedSums;
  /** In statements. */
  readonly sampleCost: number;
  private readonly row: Float64Array;
  private readonly normals: Float64Array;
  private readonly uniforms: Float64Array;
  private readonly weighRoutine: Routine;
  private example = 0;

  constructor(job: Job, pass: Pass) {
    super(job, pass);
    const { sampler } = pass;
    const { inputs, counts, uniformsStart, rowLength } = sampler.noise;
    this.weighRoutine = this.compile(sampler.weigh, [
      inputs.normal,
      inputs.uniform,
      sampler.sample,
      sampler.featureValues,
    ]);
    this.row = new Float64Array(rowLength);
    this.normals = this.row.subarray(0, counts.normal);
    this.uniforms = this.row.subarray(uniformsStart, uniformsStart + counts.uniform);
    this.features = new Float64Array(sampler.featureCount);
    this.sums = new WeightedSums(pass, pass.kind === 'replay' ? (job.replay?.coefficientCount ?? 0) : 0);

    this.sampleCost = work(sampler.weigh) + 50 * rowLength;
  }

  enter(replicate: number, row: number, lanes?: Lanes): void {
    if (row === 0) this.enterReplicate(replicate, lanes);
    this.example = row;
    this.enterExample(lanes ? exampleAt(this.job.seed, this.job.batch.length, lanes, this.address, row) : row);
    this.sums.clear();
  }

  /** Draws and weighs one sample, and returns its fault. */
  weigh(k: number): number {
    const { row, normals, uniforms, sample, random } = this;
    const { noise, prepared } = this.pass;
    if ('rows' in noise) {
      row.set(noise.rows.subarray(k * row.length, (k + 1) * row.length));
    } else {
      random.seek(k, this.example, this.address).fillNormal(normals);
      random.fillUniform(uniforms);
    }
    this.weighRoutine(
      prepared.values,
      this.region,
      this.laneValues,
      this.rowValues,
      normals,
      uniforms,
      sample,
      this.features,
    );
    return Math.max(sample[2], isSound(sample[0]) ? 0 : 1);
  }

  /** Adds each term, for the samples so far, to a row of sums. */
  pullBack(sums: Float64Array): void {
    for (const term of this.pass.terms.all) this.addTerm(term, this.sums.normalised(term.channel, this.features), sums);
  }
}
