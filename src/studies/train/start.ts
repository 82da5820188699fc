import { InputError, lookUp, suggest } from '../../errors.ts';
import { Random, Stream } from '../../math/random.ts';
import { joinParts } from '../../model/coordinates.ts';
import { readNumbers } from '../../model/data.ts';
import type { Model, Variables } from '../../model/model.ts';

const SMALL_SPREAD = 0.1;
const MATRIX_GAIN = 0.5;

/** Parameters without a value start at normal draws. A matrix's shrink with its columns, so that its output does not grow. */
export function startingShifts(model: Model, given: Variables, seed: number, runSeed: number): Float64Array {
  return joinParts(model, ({ name, shape, input }, place) => {
    const draws = new Float64Array(input.size);
    if (lookUp(given, name) !== undefined) return draws;
    const spread = shape.length > 1 ? MATRIX_GAIN / Math.sqrt(shape[shape.length - 1]) : SMALL_SPREAD;
    new Random(seed, Stream.start).seek(place, 0, runSeed).fillNormal(draws);
    return draws.map((draw) => Math.fround(spread * draw));
  });
}

export function readStepScales(model: Model, given: Variables = {}): Float64Array {
  const names = model.parameters.map(({ name }) => name);
  const stray = Object.keys(given).find((name) => !names.includes(name));
  if (stray) throw new InputError(`stepScales: "${stray}" is not a parameter that is trained.${suggest(stray, names)}`);
  return joinParts(model, ({ name, shape }) => {
    const scales = lookUp(given, name) ?? 1;
    return readNumbers(
      scales,
      { element: 'real', shape, lower: 0, resizes: typeof scales === 'number' },
      `stepScales.${name}`,
    );
  });
}
