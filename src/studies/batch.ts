import { InputError } from '../errors.ts';
import { range } from '../math/arrays.ts';
import { Random, Stream } from '../math/random.ts';

export function requireBatchSize(examples: number, size: number): void {
  if (size > examples) throw new InputError(`batchSize: ${size} is more than the number of examples, ${examples}.`);
}

/** The same examples for every seed, so that a seed changes the noise and not the problem. */
export function chooseBatch(examples: number, size = examples): number[] {
  requireBatchSize(examples, size);
  const order = range(examples);
  if (size === examples) return order;
  const random = new Random(0, Stream.batch).seek(0);
  for (let place = 0; place < size; place++) {
    const pick = place + Math.floor(random.nextUniform() * (examples - place));
    [order[place], order[pick]] = [order[pick], order[place]];
  }
  return order.slice(0, size);
}
