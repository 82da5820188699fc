import type { Input, Write } from '../ir/node.ts';
import type { Translation } from '../lang/translation.ts';
import { markStored, storedIn } from '../lang/value.ts';
import type { Inputs } from './inputs.ts';
import type { Parameter } from './model.ts';

/** A learned matrix times a vector. The product is left out of the graph, so that it can be made for many rows at once. */
export interface Layer {
  readonly parameter: Parameter;
  /** Which gradient the matrix takes here. */
  readonly sources: number;
  /** Element by element, over one loop. */
  readonly vector: Write;
  readonly product: Input;
}

/** Takes over the products that a translation offers. Each layer comes after those that it reads. */
export function collectLayers(
  { g }: Translation,
  inputs: Inputs,
  layers: Layer[],
): NonNullable<Translation['onProduct']> {
  return (matrix, given) => {
    const found = inputs.copyOf(matrix);
    if (!found || matrix.element !== 'matrix' || given.element !== 'vector' || given.shape[0] !== matrix.shape[1])
      return undefined;
    const { loops, body: value } = g.nest(given.shape, (at) => g.toReal(given.at(at)));
    // Inside a loop, it would be another product at each iteration.
    if (loops[0].level > 0) return undefined;
    const { parameter, sources } = found;
    const known = layers.find(
      (own) => own.parameter === parameter && own.sources === sources && own.vector.value === value,
    );
    const layer = known ?? {
      parameter,
      sources,
      vector: { loops, at: loops[0], value },
      product: g.input(matrix.shape[0], value.sources | sources),
    };
    if (!known) layers.push(layer);
    return markStored(storedIn(g, { element: 'vector', shape: [matrix.shape[0]] }, layer.product));
  };
}
