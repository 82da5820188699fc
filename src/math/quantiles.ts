/**
 * For each of the ascending `shares`, the smallest value at which the weights so far reach it. The weights add up to 1.
 * A sort would take most of a fit's time, so this is quickselect, which follows only the parts that hold an answer.
 */
export function weightedQuantiles(
  given: Float64Array,
  givenWeights: Float64Array,
  shares: readonly number[],
): number[] {
  const [values, weights] = [given.slice(), givenWeights.slice()];
  function swap(a: number, b: number): void {
    const [value, weight] = [values[a], weights[a]];
    values[a] = values[b];
    weights[a] = weights[b];
    values[b] = value;
    weights[b] = weight;
  }
  function select(first: number, end: number, before: number, wanted: readonly number[]): number[] {
    if (wanted.length === 0) return [];
    const pivot = values[(first + end) >>> 1];
    let [low, high, below, through] = [first, end, before, 0];
    for (let at = first; at < high; ) {
      if (values[at] < pivot) {
        below += weights[at];
        swap(at++, low++);
      } else if (values[at] > pivot) swap(at, --high);
      else through += weights[at++];
    }
    const lower = wanted.filter((share) => low > first && share <= below);
    const higher = wanted.filter((share) => high < end && share > below + through);
    return [
      ...select(first, low, before, lower),
      ...wanted.slice(lower.length, wanted.length - higher.length).map(() => pivot),
      ...select(high, end, below + through, higher),
    ];
  }
  return select(0, values.length, 0, shares);
}
