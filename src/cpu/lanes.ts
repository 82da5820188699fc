import type { Lanes } from '../engine/job.ts';
import { Random, Stream } from '../math/random.ts';

/**
 * The place in the batch of a lane's example at one step. The batch is cut into equal runs from a random start, and
 * each slot picks within its own run. So no example comes twice, all are equally likely, and no order is stored.
 */
export function exampleAt(
  seed: number,
  pool: number,
  { examplesPerStep, step }: Pick<Lanes, 'examplesPerStep' | 'step'>,
  laneSeed: number,
  row: number,
): number {
  if (pool === 1) return 0;
  const random = new Random(seed, Stream.batch, step);
  const slot = row % examplesPerStep;
  const start = random.seek(0, 0, laneSeed).state[0] >>> 0;
  const within = random.seek(1, slot, laneSeed).state[0] >>> 0;
  const stride = Math.floor(pool / examplesPerStep);
  return (start + slot * stride + (within % stride)) % pool;
}
