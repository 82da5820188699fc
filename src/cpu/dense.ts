import { isSound } from '../engine/backend.ts';
import type { Breather } from '../engine/breather.ts';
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
import { compileToJavaScript } from '../ir/javascript.ts';
import type { Input } from '../ir/node.ts';
import { range } from '../math/arrays.ts';
import { BatchMoments } from '../math/moments.ts';
import { Random, Stream } from '../math/random.ts';
import { coordinateCount } from '../model/coordinates.ts';
import { adamStep } from './adam.ts';
import { Coefficients } from './coefficients.ts';
import { exampleAt } from './lanes.ts';

/** The f64 counterpart of shaders/dense/. */
export class CpuDenseRunner implements DenseRunner {
  private readonly arrays: Readonly<Record<DenseArray, Float64Array>>;
  private readonly stages: ReadonlyMap<Stage, (tile: Tile) => void>;
  private readonly logWeights: Float64Array;
  private readonly formulas?: Coefficients;
  /** For each replayed coefficient, its value in each row. */
  private readonly coefficients: readonly Float64Array[];
  private moments: BatchMoments;
  private worstFault = 0;

  constructor(
    private readonly job: DenseJob,
    private readonly breather: Breather,
  ) {
    const { model, replay, largestTile, gradients, batches } = job;
    this.arrays = {
      weights: new Float64Array(coordinateCount(model)),
      activations: new Float64Array(job.activations),
      gradients: new Float64Array(gradients),
      optimiser: new Float64Array(batches > 0 ? 0 : 2 * gradients),
    };
    const { data, weights, values } = fixedInputs(model);
    const fixed = new Map([
      ...[...data].map(([input, start]) => [input, values.subarray(start)] as const),
      ...[...weights].map(([input, start]) => [input, this.arrays.weights.subarray(start)] as const),
    ]);
    this.stages = new Map(job.stages.map((stage) => [stage, this.compile(stage, fixed)]));
    this.logWeights = new Float64Array(largestTile.samples);
    this.formulas = replay && new Coefficients(replay, this.logWeights);
    this.coefficients = range(replay?.coefficientCount ?? 0).map(
      () => new Float64Array(largestTile.examples * largestTile.samples),
    );
    this.moments = new BatchMoments(gradients, batches);
  }

  async binarise(into: Slot, choice: ImageChoice, tile: Tile): Promise<void> {
    const { seed, pixels } = this.job;
    const [out, random, uniforms] = [
      this.valuesIn(into, tile),
      new Random(seed, Stream.pixels, tile.step),
      new Float64Array(PIXELS_PER_DRAW),
    ];
    for (let example = 0; example < tile.examples; example++) {
      const slot = tile.firstExample + example;
      const image =
        'first' in choice
          ? choice.first + slot
          : exampleAt(seed, choice.pool, { examplesPerStep: choice.batchSize, step: tile.step }, 0, slot);
      for (let at = 0; at < into.size; at++) {
        if (at % PIXELS_PER_DRAW === 0) random.seek(at, image).fillUniform(uniforms);
        out[at * tile.examples + example] = Number(
          Math.fround(255 * uniforms[at % PIXELS_PER_DRAW]) < pixels[image * into.size + at],
        );
      }
    }
  }

  async draw(into: Slot, normals: number, stream: number, tile: Tile): Promise<void> {
    const [out, rows, own] = [this.valuesIn(into, tile), rowsOf('sample', tile), new Float64Array(into.size)];
    const random = new Random(this.job.seed, stream, tile.step);
    for (let row = 0; row < rows; row++) {
      random
        .seek(
          tile.firstSample + Math.floor(row / tile.examples),
          tile.firstExample + (row % tile.examples),
          tile.replicate,
        )
        .fillNormal(own.subarray(0, normals));
      random.fillUniform(own.subarray(normals));
      for (let at = 0; at < own.length; at++) out[at * rows + row] = own[at];
    }
  }

  async run(stage: Stage, tile: Tile): Promise<void> {
    this.stages.get(stage)?.(tile);
    await this.breather.breathe();
  }

  async multiply(matrix: number, isTransposed: boolean, from: Slot, into: Slot, tile: Tile): Promise<void> {
    const [source, out, rows] = [
      this.valuesIn(from, tile),
      this.valuesIn(into, tile).fill(0),
      rowsOf(from.level, tile),
    ];
    const { weights } = this.arrays;
    for (let i = 0; i < into.size; i++) {
      for (let j = 0; j < from.size; j++) {
        const weight = weights[matrix + (isTransposed ? j * into.size + i : i * from.size + j)];
        for (let row = 0; row < rows; row++) out[i * rows + row] += weight * source[j * rows + row];
      }
    }
  }

  async addOuter(
    left: Slot,
    right: Slot | undefined,
    weighting: Weighting,
    gradient: number,
    tile: Tile,
  ): Promise<void> {
    const rows = rowsOf(left.level, tile);
    const [a, b] = [
      this.weighted(left, weighting, tile),
      right ? this.valuesIn(right, tile) : new Float64Array(rows).fill(1),
    ];
    const columns = right?.size ?? 1;
    for (let i = 0; i < left.size; i++) {
      for (let j = 0; j < columns; j++) {
        let total = 0;
        for (let row = 0; row < rows; row++) total += a[i * rows + row] * b[j * rows + row];
        this.arrays.gradients[gradient + i * columns + j] += total;
      }
    }
  }

  async sumSamples(from: Slot, into: Slot, weighting: Weighting, tile: Tile): Promise<void> {
    const [values, out, rows] = [
      this.weighted(from, weighting, tile),
      this.valuesIn(into, tile).fill(0),
      rowsOf('sample', tile),
    ];
    for (let at = 0; at < from.size; at++)
      for (let row = 0; row < rows; row++) out[at * tile.examples + (row % tile.examples)] += values[at * rows + row];
  }

  async weigh(samples: Slot, tile: Tile): Promise<void> {
    const [values, rows] = [this.valuesIn(samples, tile), rowsOf('sample', tile)];
    for (let row = 0; row < rows; row++)
      this.worstFault = Math.max(this.worstFault, values[rows + row], isSound(values[row]) ? 0 : 1);
    for (let example = 0; example < tile.examples && this.formulas; example++) {
      for (let k = 0; k < tile.samples; k++) this.logWeights[k] = values[k * tile.examples + example];
      this.formulas.reduce(tile.samples, 0);
      for (let k = 0; k < tile.samples; k++)
        for (const [n, value] of this.formulas.at(k).entries())
          this.coefficients[n][k * tile.examples + example] = value;
    }
  }

  async clearGradients(): Promise<void> {
    this.arrays.gradients.fill(0);
  }

  async adam(learningRate: number, step: number): Promise<void> {
    const { weights, optimiser, gradients } = this.arrays;
    if (!adamStep(weights, optimiser, gradients, stepFactors(step), () => learningRate)) this.worstFault ||= 1;
  }

  async addToMoments(replicate: number): Promise<void> {
    const {
      moments,
      arrays: { gradients },
    } = this;
    for (let n = 0; n < gradients.length; n++)
      if (isSound(gradients[n])) moments.add(n * moments.batches + (replicate % moments.batches), 1, gradients[n], 0);
  }

  async takeMoments(): Promise<BatchMoments> {
    const { moments } = this;
    this.moments = new BatchMoments(moments.outputs, moments.batches);
    return moments;
  }

  async fault(): Promise<number> {
    return this.worstFault;
  }

  async read(name: DenseArray, start: number, count: number): Promise<Float64Array> {
    return this.arrays[name].slice(start, start + count);
  }

  async write(name: DenseArray, start: number, values: ArrayLike<number>): Promise<void> {
    this.arrays[name].set(values, start);
  }

  close(): void {}

  private valuesIn(slot: Slot, tile: Tile): Float64Array {
    const start = startOf(slot, tile);
    return this.arrays.activations.subarray(start, start + slot.size * rowsOf(slot.level, tile));
  }

  private weighted(slot: Slot, { factor, coefficient }: Weighting, tile: Tile): Float64Array {
    const [rows, own] = [rowsOf(slot.level, tile), this.coefficients[coefficient ?? -1]];
    return this.valuesIn(slot, tile).map((value, n) => factor * value * (own ? own[n % rows] : 1));
  }

  /** Each row's arrays are copied out of the activations and back, since a routine takes them in one piece. */
  private compile(
    { level, routine: statements, reads, writes }: Stage,
    fixed: ReadonlyMap<Input, Float64Array>,
  ): (tile: Tile) => void {
    const copies = [...reads, ...writes].map(([input, slot]) => ({ input, slot, own: new Float64Array(slot.size) }));
    const routine = compileToJavaScript(statements, [...fixed.keys(), ...copies.map(({ input }) => input)]);
    const arrays = [...fixed.values(), ...copies.map(({ own }) => own)];
    return (tile) => {
      const placed = copies.map(({ slot, own }) => ({
        own,
        all: this.valuesIn(slot, tile),
        rows: rowsOf(slot.level, tile),
      }));
      const [read, written] = [placed.slice(0, reads.size), placed.slice(reads.size)];
      for (let row = 0; row < rowsOf(level, tile); row++) {
        for (const { own, all, rows } of read)
          for (let at = 0; at < own.length; at++) own[at] = all[at * rows + (row % rows)];
        routine(...arrays);
        for (const { own, all, rows } of written)
          for (let at = 0; at < own.length; at++) all[at * rows + row] = own[at];
      }
    };
  }
}
