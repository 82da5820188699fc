import type { Job, Lanes, Pass } from '../engine/job.ts';
import { regionOf } from '../engine/prepare.ts';
import type { Term } from '../engine/terms.ts';
import type { Role } from '../estimators/record.ts';
import type { Routine } from '../ir/javascript.ts';
import { compileToJavaScript } from '../ir/javascript.ts';
import type { Input } from '../ir/node.ts';
import type { Statement } from '../ir/schedule.ts';
import { Random } from '../math/random.ts';

/** What any pass needs on the CPU: the regions of the row that it is in, its noise, and the way back to θ and φ. */
export class RowRunner {
  protected readonly laneValues: Float64Array;
  protected readonly rowValues: Float64Array;
  protected region: Float64Array = new Float64Array();
  protected random: Random;
  /** The number that stands for the replicate in the address of its noise. */
  protected address = 0;

  private shifts?: Float64Array;
  private readonly followers: readonly Routine[];
  private readonly pullBacks: Record<Role, Routine>;

  constructor(
    protected readonly job: Job,
    readonly pass: Pass,
  ) {
    const { follow, regions, pullBacks, featureValues, gradient } = pass.sampler;
    const pullBack = (role: Role): Routine => this.compile(pullBacks[role], [featureValues, gradient]);
    this.followers = follow ? [follow.lane, follow.row].map((routine) => this.compile(routine, [follow.shifts])) : [];
    this.pullBacks = { path: pullBack('path'), score: pullBack('score'), theta: pullBack('theta') };
    this.laneValues = new Float64Array(regions.perLane.size);
    this.rowValues = new Float64Array(regions.perRow.size);
    this.random = this.randomAt(0);
  }

  /** The routine takes the four regions, and then these. */
  protected compile(statements: readonly Statement[], inputs: readonly Input[]): Routine {
    const { shared, perExample, perLane, perRow } = this.pass.sampler.regions;
    return compileToJavaScript(statements, [shared.input, perExample.input, perLane.input, perRow.input, ...inputs]);
  }

  protected enterReplicate(replicate: number, lanes?: Lanes): void {
    this.address = lanes?.seeds[replicate] ?? replicate;
    this.shifts = lanes?.shifts[replicate];
    if (!lanes) return;
    this.random = this.randomAt(lanes.step);
    this.follow(0);
  }

  protected enterExample(example: number): void {
    this.region = regionOf(this.pass.sampler.regions, this.pass.prepared.values, example);
    this.follow(1);
  }

  /** Adds a term to a row of sums, from its sums of features. */
  protected addTerm({ role, start }: Term, features: Float64Array, sums: Float64Array): void {
    this.pullBacks[role](
      this.pass.prepared.values,
      this.region,
      this.laneValues,
      this.rowValues,
      features,
      sums.subarray(start),
    );
  }

  private follow(stage: number): void {
    if (this.shifts)
      this.followers[stage](this.pass.prepared.values, this.region, this.laneValues, this.rowValues, this.shifts);
  }

  private randomAt(step: number): Random {
    const { noise } = this.pass;
    return new Random(this.job.seed, 'stream' in noise ? noise.stream : 0, step);
  }
}
