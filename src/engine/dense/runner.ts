// What a backend does for the tiled schedule. Values of all rows lie in one array of activations, an element's rows
// together. A row is an example, or one of its samples: sample k of example e is row k × examples + e.

import type { Replay } from '../../estimators/replay.ts';
import type { Input } from '../../ir/node.ts';
import { Source } from '../../ir/node.ts';
import type { Statement } from '../../ir/schedule.ts';
import { sum } from '../../math/arrays.ts';
import type { BatchMoments } from '../../math/moments.ts';
import type { Model } from '../../model/model.ts';

export type Level = 'example' | 'sample';

/** `start` counts elements within its level's part of the activations. */
export interface Slot {
  readonly level: Level;
  readonly start: number;
  readonly size: number;
}

/** A routine that runs once for each row. Its other inputs are data and parameters. */
export interface Stage {
  readonly level: Level;
  readonly routine: readonly Statement[];
  readonly reads: ReadonlyMap<Input, Slot>;
  readonly writes: ReadonlyMap<Input, Slot>;
}

export interface Tile {
  readonly examples: number;
  readonly samples: number;
  /** The first example's and sample's numbers, and the rest of the address of their noise. */
  readonly firstExample: number;
  readonly firstSample: number;
  readonly step: number;
  readonly replicate: number;
  /** Where the samples' part of the activations starts. */
  readonly samplesStart: number;
}

export function rowsOf(level: Level, { examples, samples }: Tile): number {
  return level === 'example' ? examples : examples * samples;
}

export function startOf({ level, start }: Slot, tile: Tile): number {
  return (level === 'example' ? 0 : tile.samplesStart) + start * rowsOf(level, tile);
}

/** What each row is multiplied by: `factor`, and the replayed coefficient with this number if there is one. */
export interface Weighting {
  readonly factor: number;
  readonly coefficient?: number;
}

/** Examples are drawn from the first `pool` images, or else are those from `first` on. */
export type ImageChoice = { readonly pool: number; readonly batchSize: number } | { readonly first: number };

/** The pixels that are binarised from one address in the noise. */
export const PIXELS_PER_DRAW = 16;

export type DenseArray = 'weights' | 'activations' | 'gradients' | 'optimiser';

export interface DenseJob {
  readonly model: Model;
  readonly stages: readonly Stage[];
  readonly replay?: Replay;
  readonly seed: number;
  readonly pixels: Uint8Array<ArrayBuffer>;
  /** The most that a tile needs. */
  readonly activations: number;
  readonly largestTile: Pick<Tile, 'examples' | 'samples'>;
  readonly gradients: number;
  /** Of the gradients' moments. With none, the job has an optimiser instead. */
  readonly batches: number;
}

export interface DenseRunner {
  /** Sets each pixel to 1 with the probability of its brightness. */
  binarise(into: Slot, choice: ImageChoice, tile: Tile): Promise<void>;
  /** `normals` standard normal draws, and then uniforms. Both counts are even. */
  draw(into: Slot, normals: number, stream: number, tile: Tile): Promise<void>;
  run(stage: Stage, tile: Tile): Promise<void>;
  /** Multiplies each row by the matrix that starts at `matrix` among the weights, or by its transpose. */
  multiply(matrix: number, isTransposed: boolean, from: Slot, into: Slot, tile: Tile): Promise<void>;
  /** Adds the weighted sum over rows of left × rightᵀ to the gradients. Without `right`, of `left` alone. */
  addOuter(left: Slot, right: Slot | undefined, weighting: Weighting, gradient: number, tile: Tile): Promise<void>;
  /** Each example's weighted sum over its samples. */
  sumSamples(from: Slot, into: Slot, weighting: Weighting, tile: Tile): Promise<void>;
  /** Takes the log weights and faults in this slot to the coefficients. */
  weigh(samples: Slot, tile: Tile): Promise<void>;
  clearGradients(): Promise<void>;
  adam(learningRate: number, step: number): Promise<void>;
  addToMoments(replicate: number): Promise<void>;
  /** Gives the moments so far, and starts them again. */
  takeMoments(): Promise<BatchMoments>;
  /** The highest fault of any sample so far, or 1 for a gradient that was not finite, or 0. */
  fault(): Promise<number>;
  /** In the backend's own precision. The optimiser has each coordinate's running mean and then its running square. */
  read(name: DenseArray, start: number, count: number): Promise<Float32Array | Float64Array>;
  write(name: DenseArray, start: number, values: Float32Array | Float64Array): Promise<void>;
  close(): void;
}

/** Where each input that is not among the activations starts: the data in one array, and θ and φ in another. */
export function fixedInputs({ bindings, parameters }: Model): {
  data: Map<Input, number>;
  weights: Map<Input, number>;
  values: Float64Array;
} {
  const laidOut = (inputs: readonly Input[]): Map<Input, number> =>
    new Map(inputs.map((input, n) => [input, sum(inputs.slice(0, n).map(({ size }) => size))]));
  const shared = bindings.filter(({ input }) => input.sources === Source.data);
  return {
    data: laidOut(shared.map(({ input }) => input)),
    weights: laidOut(parameters.map(({ input }) => input)),
    values: Float64Array.from(shared.flatMap(({ values }) => [...values])),
  };
}
