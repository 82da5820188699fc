import { isSound } from '../engine/backend.ts';
import type { Job, Lanes, Pass } from '../engine/job.ts';
import { regionOf } from '../engine/prepare.ts';
import type { Role } from '../estimators/record.ts';
import { compileToJavaScript, type Routine } from '../ir/javascript.ts';
import { work } from '../ir/schedule.ts';
import { Random } from '../math/random.ts';
import { exampleAt } from './lanes.ts';
import { WeightedSums } from './weighted-sums.ts';

/** One pass's routines, and the arrays that they work on. */
export class PassRunner {
  /** The log weight, offset and fault of the last sample weighed. */
  readonly sample = new Float64Array(3);
  readonly features: Float64Array;
  readonly sums: WeightedSums;
  /** In statements. */
  readonly sampleCost: number;
  private readonly row: Float64Array;
  private readonly normals: Float64Array;
  private readonly uniforms: Float64Array;
  private readonly laneValues: Float64Array;
  private readonly rowValues: Float64Array;
  private readonly followers: readonly Routine[];
  private readonly weighRoutine: Routine;
  private readonly pullBacks: Record<Role, Routine>;
  private region: Float64Array = new Float64Array();
  private random: Random;
  private example = 0;
  private replicate = 0;

  constructor(
    private readonly job: Job,
    readonly pass: Pass,
  ) {
    const { sampler } = pass;
    const { inputs, counts, uniformsStart, rowLength } = sampler.noise;
    const { shared, perExample, perLane, perRow } = sampler.regions;
    const regions = [shared, perExample, perLane, perRow].map(({ input }) => input);
    const { follow } = sampler;
    this.followers = follow
      ? [follow.lane, follow.row].map((routine) => compileToJavaScript(routine, [...regions, follow.shifts]))
      : [];
    this.laneValues = new Float64Array(perLane.size);
    this.rowValues = new Float64Array(perRow.size);
    const pullBack = (role: Role): Routine =>
      compileToJavaScript(sampler.pullBacks[role], [...regions, sampler.featureValues, sampler.gradient]);
    this.weighRoutine = compileToJavaScript(sampler.weigh, [
      ...regions,
      inputs.normal,
      inputs.uniform,
      sampler.sample,
      sampler.featureValues,
    ]);
    this.pullBacks = { path: pullBack('path'), score: pullBack('score'), theta: pullBack('theta') };
    this.row = new Float64Array(rowLength);
    this.normals = this.row.subarray(0, counts.normal);
    this.uniforms = this.row.subarray(uniformsStart, uniformsStart + counts.uniform);
    this.features = new Float64Array(sampler.featureCount);
    this.sums = new WeightedSums(pass, pass.kind === 'replay' ? (job.replay?.coefficientCount ?? 0) : 0);
    this.random = this.randomAt(0);
    this.sampleCost = work(sampler.weigh) + 50 * rowLength;
  }

  enter(replicate: number, row: number, lanes?: Lanes): void {
    const { sampler, prepared } = this.pass;
    this.replicate = lanes?.seeds[replicate] ?? replicate;
    this.example = row;
    this.region = regionOf(
      sampler.regions,
      prepared.values,
      lanes ? exampleAt(this.job, lanes, this.replicate, row) : row,
    );
    this.sums.clear();
    if (!lanes) return;
    if (row === 0) this.random = this.randomAt(lanes.step);
    for (const follow of this.followers.slice(row === 0 ? 0 : 1))
      follow(prepared.values, this.region, this.laneValues, this.rowValues, lanes.shifts[replicate]);
  }

  /** Draws and weighs one sample, and returns its fault. */
  weigh(k: number): number {
    const { row, normals, uniforms, sample, random } = this;
    const { noise, prepared } = this.pass;
    if ('rows' in noise) {
      row.set(noise.rows.subarray(k * row.length, (k + 1) * row.length));
    } else {
      random.seek(k, this.example, this.replicate).fillNormal(normals);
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
    for (const { role, channel, start } of this.pass.terms.all) {
      this.pullBacks[role](
        this.pass.prepared.values,
        this.region,
        this.laneValues,
        this.rowValues,
        this.sums.normalised(channel, this.features),
        sums.subarray(start),
      );
    }
  }

  private randomAt(step: number): Random {
    const { noise } = this.pass;
    return new Random(this.job.seed, 'stream' in noise ? noise.stream : 0, step);
  }
}
