import { range } from './arrays.ts';

/** With so few values, sorting is as quick as anything. */
const FEWEST_TO_BIN = 32;
const MOST_BINS = 1_024;
/** Keeps the width of the bins finite. */
const FARTHEST = 1e300;

function bySorting(values: Float64Array, weights: Float64Array, share: number): number {
  const order = range(values.length).sort((a, b) => values[a] - values[b]);
  let below = 0;
  for (const n of order) {
    below += weights[n];
    if (below >= share) return values[n];
  }
  return values[order[order.length - 1]];
}

/** Equal bins from the least value to the most: the one that each value is in, and the count and weight in each. */
function binsOf(
  values: Float64Array,
  weights: Float64Array,
): { places: Int32Array; counts: Int32Array; masses: Float64Array } {
  let [least, most] = [FARTHEST, -FARTHEST];
  for (let n = 0; n < values.length; n++) {
    if (values[n] < least) least = Math.max(values[n], -FARTHEST);
    if (values[n] > most) most = Math.min(values[n], FARTHEST);
  }
  const bins = Math.min(values.length, MOST_BINS);
  const scale = (bins - 1) / (most - least);
  const [places, counts, masses] = [new Int32Array(values.length), new Int32Array(bins), new Float64Array(bins)];
  for (let n = 0; n < values.length; n++) {
    const bin = Math.min(Math.max((values[n] - least) * scale, 0), bins - 1) | 0;
    places[n] = bin;
    counts[bin]++;
    masses[bin] += weights[n];
  }
  return { places, counts, masses };
}

/**
 * For each of `shares`, the smallest value at which the weights so far reach it. A sort would take most of a fit's
 * time, so the values are put in bins, and only a bin that holds an answer is looked into.
 */
export function weightedQuantiles(values: Float64Array, weights: Float64Array, shares: readonly number[]): number[] {
  if (values.length < FEWEST_TO_BIN) return shares.map((share) => bySorting(values, weights, share));
  const { places, counts, masses } = binsOf(values, weights);
  const last = counts.findLastIndex((count) => count > 0);
  return shares.map((share) => {
    let [bin, below] = [0, 0];
    for (; bin < last && (counts[bin] === 0 || below + masses[bin] < share); bin++) below += masses[bin];
    if (counts[bin] === values.length) return bySorting(values, weights, share);
    const [own, ownWeights] = [new Float64Array(counts[bin]), new Float64Array(counts[bin])];
    for (let n = 0, at = -1; n < own.length; n++) {
      at = places.indexOf(bin, at + 1);
      own[n] = values[at];
      ownWeights[n] = weights[at];
    }
    return weightedQuantiles(own, ownWeights, [share - below])[0];
  });
}
