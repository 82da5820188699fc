import type { Filter } from '../engine/filter.ts';
import { sum } from '../math/arrays.ts';

/**
 * Fills in ascending ancestors, as shaders/filter/forward.wgsl does. `weights` need no normalising. There is a uniform
 * for each particle, and one spare.
 */
export function chooseAncestors(
  scheme: Filter['scheme'],
  weights: Float64Array,
  uniforms: Float64Array,
  spare: number,
  ancestors: Uint32Array,
): void {
  const K = weights.length;
  if (scheme === 'given') {
    ancestors.set(uniforms);
    return;
  }
  const gaps = scheme === 'multinomial' ? uniforms.map((uniform) => -Math.log(uniform)) : undefined;
  const scale = sum(weights) / (gaps ? sum(gaps) - Math.log(spare) : K);
  let [ancestor, soFar, position] = [0, weights[0], 0];
  for (let k = 0; k < K; k++) {
    position = gaps ? position + gaps[k] : k + (scheme === 'systematic' ? spare : uniforms[k]);
    while (ancestor < K - 1 && soFar <= position * scale) soFar += weights[++ancestor];
    ancestors[k] = ancestor;
  }
}
