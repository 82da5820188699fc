import type { Filter } from '../../engine/filter.ts';
import { compilePrologue } from '../../engine/prepare.ts';
import { range } from '../../math/arrays.ts';
import { readNumbers } from '../../model/data.ts';
import type { Sequence } from '../../model/sequence/sequence.ts';

/**
 * A filter's rows from given noise and ancestors. Backends need ancestors that ascend, so each step's particles are
 * put in that order. `places[step][k]` is where the user's particle k went.
 */
export function givenRows(
  sequence: Sequence,
  noise: (k: number) => readonly number[],
  given: unknown,
  K: number,
): { rows: Float64Array; places: number[][] } {
  const { steps, stateSize } = sequence;
  const rowLength = sequence.noise.rowLength + 2;
  const ancestors = readNumbers(given, { element: 'int', shape: [steps - 1, K], lower: 0, upper: K - 1 }, 'ancestors');
  const [rows, draws] = [new Float64Array(steps * K * rowLength), range(K).map(noise)];
  const places: number[][] = [];
  for (let step = 0; step < steps; step++) {
    const parentOf = (k: number): number => (step === 0 ? k : places[step - 1][ancestors[(step - 1) * K + k]]);
    places.push([]);
    for (const [place, k] of range(K)
      .sort((a, b) => parentOf(a) - parentOf(b))
      .entries()) {
      places[step][k] = place;
      rows.set(draws[k].slice(step * stateSize, (step + 1) * stateSize), (step * K + place) * rowLength);
      if (step > 0) rows[((step - 1) * K + place + 1) * rowLength - 2] = parentOf(k);
    }
  }
  return { rows, places };
}

/** The log weights of each step, with its offset and in the user's order. */
export function logWeightsByStep(
  { sampler }: Filter,
  kept: Float64Array,
  places: readonly (readonly number[])[],
): number[][] {
  const prepare = compilePrologue(sampler);
  return places.map((own, step) => {
    const { offset } = prepare([step]);
    return own.map((place) => offset + kept[step * own.length + place]);
  });
}
