import type { SVGTemplateResult } from 'lit';
import { nothing, svg } from 'lit';

const HEAD = 7;

/** Nothing if it is too short to see. Both are in the units of the SVG. */
export function arrow(
  [x, y]: readonly number[],
  [right, down]: readonly number[],
  name: string,
): SVGTemplateResult | typeof nothing {
  const length = Math.hypot(right, down);
  if (!(length > 1)) return nothing;
  const head = Math.min(HEAD, length / 2);
  return svg`<path class="arrow ${name}" transform="translate(${x} ${y}) rotate(${(Math.atan2(down, right) * 180) / Math.PI})" d="M0 0H${length}m${-head} ${-head / 2}l${head} ${head / 2}l${-head} ${head / 2}" />`;
}
