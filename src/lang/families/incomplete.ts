// The regularised incomplete gamma and beta functions, as a fixed number of steps that can be differentiated.
import type { Graph } from '../../ir/graph.ts';
import type { Node } from '../../ir/node.ts';
import { log1mExp, logBeta, logGamma } from '../numerics.ts';
import { fold } from '../sequences.ts';
import type { Tails, Use } from './family.ts';

/** The steps needed grow as the root of the shape. These reach 1e-9 at the largest. */
const [STEPS, LARGEST_SHAPE] = [320, 2_000];

function requireSmall({ translation, name, place }: Use, shape: Node): void {
  translation.requireAtMost(
    shape,
    LARGEST_SHAPE,
    place,
    `the distribution function of ${name} is not supported for shapes or counts above ${LARGEST_SHAPE}.`,
  );
}

/** Both tails, from the log of the lower one where `isLower` is 1 and of the upper one elsewhere. */
function fromOneTail(g: Graph, isLower: Node, logTail: Node): Tails {
  const other = log1mExp(g, logTail);
  return [g.ifLess(0, isLower, logTail, other), g.ifLess(0, isLower, other, logTail)];
}

export function swapped([below, above]: Tails): Tails {
  return [above, below];
}

/** Of a gamma variable with rate 1: a series below the shape, and Legendre's continued fraction above it. */
export function gammaTails(use: Use, shape: Node, x: Node): Tails {
  const { g } = use;
  requireSmall(use, shape);
  const turn = g.add(shape, 1);
  const [low, high] = [g.ifLess(x, turn, x, turn), g.ifLess(x, turn, turn, x)];
  const series = fold(g, STEPS, g.real(1), (inner, step) =>
    g.add(1, g.mul(inner, g.div(low, g.add(shape, g.sub(STEPS, step))))),
  );
  const base = g.sub(high, shape);
  const fraction = fold(g, STEPS, g.add(base, 2 * STEPS + 1), (inner, step) => {
    const n = g.sub(STEPS, step);
    return g.add(g.add(base, g.sub(g.mul(n, 2), 1)), g.div(g.mul(n, g.sub(shape, n)), inner));
  });
  const leading = g.sub(g.mul(shape, g.log(x)), g.add(x, logGamma(g, shape)));
  return fromOneTail(
    g,
    g.ifLess(x, turn, 1, 0),
    g.add(leading, g.ifLess(x, turn, g.log(g.div(series, shape)), g.neg(g.log(fraction)))),
  );
}

/** `rest` is 1 - x. The continued fraction converges below the mean, so above it the two ends trade places. */
export function betaTails(use: Use, alpha: Node, beta: Node, given: Node, rest: Node): Tails {
  const { g } = use;
  const isLower = g.ifLess(given, g.div(g.add(alpha, 1), g.add(g.add(alpha, beta), 2)), 1, 0);
  const [a, b, x] = [
    [alpha, beta],
    [beta, alpha],
    [given, rest],
  ].map(([own, other]) => g.ifLess(0, isLower, own, other));
  requireSmall(use, g.ifLess(alpha, beta, alpha, beta));
  const fraction = fold(g, STEPS / 2, g.real(1), (inner, step) => {
    const m = g.sub(STEPS / 2 - 1, step);
    const depth = g.add(a, g.mul(m, 2));
    const odd = g.div(g.mul(g.mul(g.add(a, m), g.add(g.add(a, b), m)), x), g.mul(depth, g.add(depth, 1)));
    const even = g.div(g.mul(g.mul(g.add(m, 1), g.sub(b, g.add(m, 1))), x), g.mul(g.add(depth, 1), g.add(depth, 2)));
    return g.sub(1, g.div(odd, g.add(1, g.div(even, inner))));
  });
  const leading = g.sub(g.add(g.mul(alpha, g.log(given)), g.mul(beta, g.log(rest))), logBeta(g, alpha, beta));
  return fromOneTail(g, isLower, g.sub(leading, g.log(g.mul(a, fraction))));
}
