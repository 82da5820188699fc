// Moves a grid until it holds a factor's mass, wherever that has gone and however narrow it is.

import { InputError } from '../../errors.ts';
import { clamp, largest } from '../../math/arrays.ts';
import type { Factor } from './factor.ts';
import { FEWEST_NODES, Grid } from './factor.ts';

/** In nats below the top: where a grid may end, and where its closely spaced middle does. */
const [DEPTH, CORE_DEPTH] = [22, 2];
const MOST_NODES = 8 * FEWEST_NODES;
const COARSE_TOLERANCE = 3e-4;
const GROWTH = 8;
const WIDEST = 1e15;
const MOST_MOVES = 100;

/** The nodes just outside those whose values are within `depth` of the top. They may lie off the grid. */
function bracket(values: Float64Array, depth: number): [before: number, after: number] {
  const least = largest(values) - depth;
  return [values.findIndex((value) => value > least) - 1, values.findLastIndex((value) => value > least) + 1];
}

/** A better grid, unless this one is good. */
function nextGrid({ grid, masses, logDensities, coarseError }: Factor): Grid | undefined {
  const { centre, offsets } = grid;
  const count = offsets.length;
  const [before, after] = bracket(masses.map(Math.log), DEPTH);
  const isFramed = before >= 0 && after < count && after - before > count / 2;
  if (isFramed && (coarseError < COARSE_TOLERANCE || count >= MOST_NODES)) return undefined;
  const [from, to] = bracket(logDensities, CORE_DEPTH).map((node) => offsets[clamp(node, 0, count - 1)]);
  const middle = (from + to) / 2;
  const reach = GROWTH * (offsets[count - 1] - offsets[0]);
  // A margin lets the mass drift a little without another move.
  const low = before < 0 ? offsets[0] - reach : middle + 1.1 * (offsets[before] - middle);
  const high = after < count ? middle + 1.1 * (offsets[after] - middle) : offsets[count - 1] + reach;
  const isCoreResolved = offsets.filter((offset) => offset > from && offset < to).length > count / 12;
  const moved = centre + middle;
  return new Grid(
    moved,
    (to - from) / 2,
    centre - moved + low,
    centre - moved + high,
    isFramed && isCoreResolved ? 2 * count : count,
  );
}

/** `weigh` gives the factor on a grid, with whatever else the caller needs of it. */
export async function follow<Found extends { readonly factor: Factor }>(
  name: string,
  start: Grid,
  weigh: (grid: Grid) => Promise<Found>,
): Promise<Found> {
  for (let grid = start, moves = 0; ; moves++) {
    const found = await weigh(grid);
    const next = nextGrid(found.factor);
    if (!next || moves === MOST_MOVES) return found;
    if (largest(next.widths) > WIDEST)
      throw new InputError(`The factor of ${name} is improper: its density never falls. Give every latent a prior.`);
    grid = next;
  }
}
