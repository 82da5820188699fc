import * as z from 'zod/mini';
import { isRecord } from '../errors.ts';
import { doublings } from '../math/arrays.ts';
import type { Values } from '../model/coordinates.ts';
import type { CheckpointRow } from '../studies/train/tables.ts';
import { parseExperiment } from './schema.ts';
import type { Experiment, TrainExperiment } from './types.ts';

const LARGEST_K = 256;
const REPLICATES = 1_000;
const MOST_EXAMPLES = 8;

export const checkpointsSchema: z.ZodMiniType<{ checkpoints: CheckpointRow[] }> = z.object({
  checkpoints: z.array(
    z.object({
      estimator: z.string(),
      K: z.number(),
      learningRate: z.number(),
      seed: z.number(),
      step: z.number(),
      values: z.custom<Values>(isRecord),
    }),
  ),
});

/** The experiment that measures a race's estimators at one of its checkpoints. */
export function snrAt(race: TrainExperiment, { values }: CheckpointRow): Experiment {
  const { model, data, guide, examples, estimators, seed, freeze, resampling, essThreshold } = race;
  const [entries] = Object.values(examples ?? {}) as unknown[][];
  return parseExperiment({
    model,
    data,
    guide,
    values,
    estimators,
    seed,
    resampling,
    essThreshold,
    K: doublings(1, LARGEST_K),
    replicates: REPLICATES,
    ...(entries && { examples, batchSize: Math.min(race.batchSize ?? entries.length, MOST_EXAMPLES) }),
    ...(freeze && { parameters: Object.keys(values).filter((name) => !freeze.includes(name)) }),
  });
}
