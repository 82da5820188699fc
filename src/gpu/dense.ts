import type {
  DenseArray,
  DenseJob,
  DenseRunner,
  ImageChoice,
  Slot,
  Stage,
  Tile,
  Weighting,
} from '../engine/dense/runner.ts';
import { fixedInputs, PIXELS_PER_DRAW, rowsOf, startOf } from '../engine/dense/runner.ts';
import { stepFactors } from '../engine/training.ts';
import { work } from '../ir/schedule.ts';
import { range } from '../math/arrays.ts';
import { BatchMoments } from '../math/moments.ts';
import { Stream } from '../math/random.ts';
import { coordinateCount } from '../model/coordinates.ts';
import type { DenseKernels } from './dense-kernels.ts';
import { denseKernels, stageKernel } from './dense-kernels.ts';
import type { KernelSource } from './kernels.ts';
import { addMoments, MOMENT_BYTES } from './measure.ts';
import type { Profile } from './profile.ts';
import { ReplayPlan } from './replay-plan.ts';
import { MEMORY_COST } from './split.ts';
import type { DispatchValues, Pace } from './submitter.ts';
import { bitsOf, Submitter } from './submitter.ts';
import { COORDINATE_COST } from './train.ts';
import type { Workspace } from './workspace.ts';

const BUFFERS: Readonly<Record<DenseArray, string>> = {
  weights: 'shifts',
  activations: 'activations',
  gradients: 'sums',
  optimiser: 'running_means',
};

function valuesFor({ examples, samples, firstExample, firstSample, step, replicate }: Tile): DispatchValues {
  return {
    replicates: 1,
    examples,
    largest_k: samples,
    first_example: firstExample,
    first_sample: firstSample,
    step,
    first_replicate: replicate,
  };
}

function weightedBy({ factor, coefficient = -1 }: Weighting): DispatchValues {
  return { factor: bitsOf(factor), plane: 1 + coefficient };
}

export class GpuDenseRunner implements DenseRunner {
  private readonly kernels: DenseKernels;
  private readonly stages: ReadonlyMap<Stage, KernelSource>;
  private readonly replay?: ReplayPlan;
  private submitter!: Submitter;

  private constructor(
    private readonly job: DenseJob,
    private readonly workspace: Workspace,
    private readonly profile: Profile,
  ) {
    this.kernels = denseKernels(job, profile);
    this.stages = new Map(job.stages.map((stage) => [stage, stageKernel(stage, job, profile)]));
    this.replay = job.replay && new ReplayPlan(job.replay, profile);
  }

  static async open(job: DenseJob, workspace: Workspace, pace: Pace): Promise<GpuDenseRunner> {
    const {
      model,
      largestTile: { examples, samples },
      gradients,
      batches,
    } = job;
    const runner = new GpuDenseRunner(job, workspace, pace.profile);
    const pixels = new Uint32Array(Math.ceil(job.pixels.length / 4));
    new Uint8Array(pixels.buffer).set(job.pixels);
    const trained = batches > 0 ? 0 : gradients;
    await workspace.allocate({
      pixels,
      prepared: Float32Array.from(fixedInputs(model).values),
      shifts: 4 * coordinateCount(model),
      activations: 4 * job.activations,
      sums: 4 * gradients,
      moments: MOMENT_BYTES * gradients * batches,
      running_means: 8 * trained,
      step_scales: new Float32Array(trained).fill(1),
      learning_rates: Float32Array.of(1),
      diverged_at: 4,
      worst_fault: 4,
      row_values: 4 * (1 + (job.replay?.coefficientCount ?? 0)) * (samples + 1) * examples,
      ...runner.replay?.buffers(
        examples,
        range(samples).map((k) => k + 1),
      ),
    });
    const { adam, moments, outer, sumRows, sumSamples, ...forward } = runner.kernels;
    const backward = gradients > 0 ? [outer, sumRows, sumSamples, batches > 0 ? moments : adam] : [];
    runner.submitter = await Submitter.create(
      workspace,
      [...Object.values(forward), ...backward, ...runner.stages.values(), ...(runner.replay?.kernels ?? [])],
      pace,
      examples * samples,
    );
    return runner;
  }

  async binarise(into: Slot, choice: ImageChoice, tile: Tile): Promise<void> {
    // A tile starts here, and reads no activations from the one before.
    await this.submitter.mark(['shifts', 'running_means', 'sums', 'moments', 'diverged_at', 'worst_fault']);
    const chosen: DispatchValues =
      'first' in choice ? { first_image: choice.first } : { pool: choice.pool, batch_size: choice.batchSize };
    const values = {
      ...valuesFor(tile),
      ...chosen,
      seed: this.job.seed,
      stream: Stream.pixels,
      left_size: into.size,
      result: startOf(into, tile),
    };
    return this.submitter.dispatch(
      this.kernels.binarise,
      tile.examples * Math.ceil(into.size / PIXELS_PER_DRAW),
      100 * PIXELS_PER_DRAW,
      values,
    );
  }

  draw(into: Slot, normals: number, stream: number, tile: Tile): Promise<void> {
    const values = {
      ...valuesFor(tile),
      seed: this.job.seed,
      stream,
      left_size: into.size,
      right_size: normals,
      result: startOf(into, tile),
    };
    return this.submitter.dispatch(this.kernels.draw, rowsOf('sample', tile), 100 * (2 + into.size), values);
  }

  run(stage: Stage, tile: Tile): Promise<void> {
    return this.submitter.dispatch(
      this.stages.get(stage) as KernelSource,
      rowsOf(stage.level, tile),
      4 * work(stage.routine),
      { ...valuesFor(tile), result: tile.samplesStart },
    );
  }

  multiply(matrix: number, isTransposed: boolean, from: Slot, into: Slot, tile: Tile): Promise<void> {
    return this.product(this.kernels.layer, {
      left: matrix,
      left_size: into.size,
      left_stride: isTransposed ? 1 : from.size,
      term_stride: isTransposed ? into.size : 1,
      inner_size: from.size,
      right: startOf(from, tile),
      right_size: rowsOf(from.level, tile),
      result: startOf(into, tile),
    });
  }

  addOuter(left: Slot, right: Slot | undefined, weighting: Weighting, gradient: number, tile: Tile): Promise<void> {
    const rows = rowsOf(left.level, tile);
    const values = {
      ...valuesFor(tile),
      ...weightedBy(weighting),
      left: startOf(left, tile),
      left_size: left.size,
      left_stride: rows,
      term_stride: 1,
      inner_size: rows,
      result: gradient,
    };
    if (!right) return this.submitter.dispatch(this.kernels.sumRows, left.size, 2 * MEMORY_COST * rows, values);
    return this.product(this.kernels.outer, { ...values, right: startOf(right, tile), right_size: right.size });
  }

  sumSamples(from: Slot, into: Slot, weighting: Weighting, tile: Tile): Promise<void> {
    const values = {
      ...valuesFor(tile),
      ...weightedBy(weighting),
      left: startOf(from, tile),
      result: startOf(into, tile),
    };
    return this.submitter.dispatch(
      this.kernels.sumSamples,
      from.size * tile.examples,
      2 * MEMORY_COST * tile.samples,
      values,
    );
  }

  async weigh(samples: Slot, tile: Tile): Promise<void> {
    await this.submitter.dispatch(this.kernels.weigh, rowsOf('sample', tile), 4 * MEMORY_COST, {
      ...valuesFor(tile),
      left: startOf(samples, tile),
    });
    await this.replay?.run(this.submitter, tile.samples, valuesFor(tile));
  }

  clearGradients(): Promise<void> {
    return this.submitter.clear('sums');
  }

  adam(learningRate: number, step: number): Promise<void> {
    const [mean, square] = stepFactors(step);
    const run = Math.ceil(this.job.gradients / this.profile.threadsToFill / 4);
    const values = {
      replicates: 1,
      step,
      segment_length: run,
      mean_factor: bitsOf(learningRate * mean),
      square_factor: bitsOf(square),
    };
    return this.submitter.dispatch(
      this.kernels.adam,
      Math.ceil(this.job.gradients / run),
      run * COORDINATE_COST,
      values,
    );
  }

  addToMoments(replicate: number): Promise<void> {
    const { gradients, batches } = this.job;
    return this.submitter.dispatch(this.kernels.moments, gradients, 8 * MEMORY_COST, {
      replicates: 1,
      first_replicate: replicate,
      batches,
    });
  }

  async takeMoments(): Promise<BatchMoments> {
    await this.submitter.flush();
    const moments = await addMoments(this.workspace, new BatchMoments(this.job.gradients, this.job.batches));
    await this.submitter.clear('moments');
    return moments;
  }

  async fault(): Promise<number> {
    await this.submitter.flush();
    const [[fault], [divergedAt]] = await Promise.all(
      ['worst_fault', 'diverged_at'].map(async (name) => new Uint32Array(await this.workspace.read(name))),
    );
    return fault || Number(divergedAt > 0);
  }

  async read(name: DenseArray, start: number, count: number): Promise<Float32Array> {
    return new Float32Array(await this.submitter.read(BUFFERS[name], 4 * count, 4 * start));
  }

  write(name: DenseArray, start: number, values: ArrayLike<number>): Promise<void> {
    return this.submitter.write(BUFFERS[name], values, 4 * start);
  }

  close(): void {
    this.workspace.destroy();
  }

  private product(kernel: KernelSource, values: DispatchValues): Promise<void> {
    const [height, width, depth] = this.profile.tile;
    const across = Math.ceil(values.right_size / width);
    const columnCost = height * depth + MEMORY_COST * (depth + 2 * height);
    const blockCost = MEMORY_COST * height * depth + Math.ceil(values.right_size / across) * columnCost;
    return this.submitter.dispatch(
      kernel,
      Math.ceil(values.left_size / height) * across,
      Math.ceil(values.inner_size / depth) * blockCost,
      values,
    );
  }
}
