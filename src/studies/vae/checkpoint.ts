// Checkpoints, as safetensors. Each parameter has its own name, and Adam's running means have "adam.mean." and
// "adam.square." before it. With several runs, every name starts with its run's, as in "dreg.K5.".

import type { BinaryFile } from '../../data/bytes.ts';
import type { Tensor } from '../../data/safetensors.ts';
import { readTensors, writeTensors } from '../../data/safetensors.ts';
import { fixedInputs } from '../../engine/dense/runner.ts';
import { InputError } from '../../errors.ts';
import { joinParts } from '../../model/coordinates.ts';
import type { Model } from '../../model/model.ts';
import type { RunName } from './tables.ts';

export interface RunState {
  readonly weights: Float32Array | Float64Array;
  readonly optimiser: Float32Array | Float64Array;
}

/** What has to be the same for a run to go on as it would have. */
export type Provenance = Readonly<Record<string, string>>;

const CHECKPOINT_VERSION = 1;
const MOMENTS = ['adam.mean.', 'adam.square.'];

function prefixOf({ estimator, K }: RunName, runs: readonly RunName[]): string {
  return runs.length > 1 ? `${estimator}.K${K}.` : '';
}

export function writeCheckpoint(
  model: Model,
  runs: readonly (RunName & RunState)[],
  step: number,
  provenance: Provenance,
): Uint8Array<ArrayBuffer> {
  const tensors = new Map<string, Tensor>();
  const starts = fixedInputs(model).weights;
  for (const run of runs) {
    for (const { name, shape, input } of model.parameters) {
      const start = starts.get(input) as number;
      const values = run.weights.subarray(start, start + input.size);
      tensors.set(prefixOf(run, runs) + name, { shape, values });
      for (const [place, moment] of MOMENTS.entries())
        tensors.set(prefixOf(run, runs) + moment + name, {
          shape,
          values: values.map((_, n) => run.optimiser[2 * (start + n) + place]),
        });
    }
  }
  return writeTensors({
    metadata: { 'estimator-lab': `${CHECKPOINT_VERSION}`, step: `${step}`, ...provenance },
    tensors,
  });
}

export function readCheckpoint(
  file: BinaryFile,
  model: Model,
  runs: readonly RunName[],
  provenance: Provenance,
): { step: number; states: RunState[] } {
  const { metadata, tensors } = readTensors(file);
  const refuse = (problem: string): InputError => new InputError(`${file.name} ${problem}.`);
  if (!metadata['estimator-lab'] || !/^\d{1,9}$/.test(metadata.step)) throw refuse('is not a checkpoint of this lab');
  if (Number(metadata['estimator-lab']) > CHECKPOINT_VERSION)
    throw refuse('is from a later version. Update estimator-lab');
  const other = Object.keys(provenance).find((field) => metadata[field] !== provenance[field]);
  if (other)
    throw refuse(
      `does not match this experiment in "${other}": it has ${metadata[other]}, and the experiment has ${provenance[other]}`,
    );
  const read = (prefix: string): Float64Array =>
    joinParts(model, ({ name, shape }) => {
      const tensor = tensors.get(prefix + name);
      if (!tensor) throw refuse(`has no tensor "${prefix}${name}"`);
      if (`${tensor.shape}` !== `${shape}`)
        throw refuse(`has "${prefix}${name}" of shape [${tensor.shape}], and the program needs [${shape}]`);
      if (!tensor.values.every(Number.isFinite)) throw refuse(`has a value in "${prefix}${name}" that is not finite`);
      return tensor.values;
    });
  const states = runs.map((run) => {
    const [weights, ...moments] = ['', ...MOMENTS].map((kind) => read(prefixOf(run, runs) + kind));
    return { weights, optimiser: new Float64Array(2 * weights.length).map((_, n) => moments[n % 2][n >> 1]) };
  });
  if (tensors.size !== 3 * runs.length * model.parameters.length) throw refuse('has tensors that this program lacks');
  return { step: Number(metadata.step), states };
}
