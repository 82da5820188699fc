// Trains a written guide, or θ, until it stops improving. Each round races a ladder of learning rates from the best
// values so far, and the next ladder is centred on the winner.

import { InputError } from '../../errors.ts';
import { steadyEstimator } from '../../estimators/lineup.ts';
import type { Values } from '../../model/coordinates.ts';
import type { Model, ModelSource } from '../../model/model.ts';
import type { Work } from '../study.ts';
import { type TrainSettings, TrainStudy } from '../train/study.ts';
import type { RunRow } from '../train/tables.ts';

const K = 16;
const STEPS = 400;
const LADDER = [1 / 16, 1 / 4, 1, 4];
const FIRST_RATE = 0.04;
const MOST_ROUNDS = 20;
/** In nats, for each example. */
const TOLERANCE = 0.005;
const SMALL_GAINS_TO_STOP = 2;
const BATCH_SIZE = 16;

export function defaultBatchSize({ exampleCount }: Model): number {
  return Math.min(BATCH_SIZE, exampleCount);
}

export async function settle(
  source: ModelSource,
  model: Model,
  { seed, batchSize }: Pick<TrainSettings, 'seed' | 'batchSize'>,
  work: Work,
  onRound: () => Promise<void>,
): Promise<{ values: Values; converged: boolean }> {
  let [values, rate, smallGains] = [source.values as Values, FIRST_RATE, 0];
  for (let round = 0; round < MOST_ROUNDS && smallGains < SMALL_GAINS_TO_STOP; round++) {
    await onRound();
    const settings: TrainSettings = {
      estimators: [steadyEstimator(model)],
      K: [K],
      M: 1,
      steps: STEPS,
      // The lane that stands still is measured on the same noise as the others.
      learningRates: [0, ...LADDER.map((rung) => rung * rate)],
      schedule: 'cosine',
      seeds: [round + 1],
      seed,
      batchSize: batchSize ?? defaultBatchSize(model),
      checkpoints: 1,
      yardstickK: K,
    };
    const { runs, warnings } = await new TrainStudy({ ...source, values }, settings).run(work);
    const [still, ...moved] = runs;
    const boundOf = ({ bound }: RunRow): number => bound ?? -Infinity;
    const [best] = moved.filter(({ diverged }) => !diverged).sort((a, b) => boundOf(b) - boundOf(a));
    if (!best && still.diverged) throw new InputError(`Training cannot start from these values. ${warnings.at(-1)}`);
    const gain = best ? boundOf(best) - boundOf(still) : -Infinity;
    const hasMoved = gain > -TOLERANCE;
    values = (hasMoved ? best : still).values;
    rate = hasMoved ? best.learningRate : rate / 64;
    smallGains = Math.abs(gain) < TOLERANCE ? smallGains + 1 : 0;
  }
  return { values, converged: smallGains === SMALL_GAINS_TO_STOP };
}
