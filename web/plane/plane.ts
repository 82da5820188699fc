import { contours } from 'd3-contour';
import type { SVGTemplateResult } from 'lit';
import { svg } from 'lit';
import { linearTicks } from '../../src/figures/axes.ts';
import { clamp, range, sum } from '../../src/math/arrays.ts';
import type { Span, Surface } from './field.ts';

/** The side of the plotted square, in the units of its SVG. */
export const SIDE = 400;
/** The shares of the mass inside each contour. */
const SHARES = [0.99, 0.9, 0.5];

export interface Picture {
  /** From the outermost in. */
  readonly outlines: readonly string[];
  /** For each axis, places and the marginal density at each. */
  readonly marginals: readonly (readonly (readonly number[])[])[];
}

/** A window on two latents. */
export class Plane {
  constructor(readonly spans: readonly [Span, Span]) {}

  /** The smallest plane that holds all these spans. */
  static around(...all: readonly (readonly [Span, Span])[]): Plane {
    const spanOf = (axis: number): Span => [
      Math.min(...all.map((spans) => spans[axis][0])),
      Math.max(...all.map((spans) => spans[axis][1])),
    ];
    return new Plane([spanOf(0), spanOf(1)]);
  }

  /** The length in the SVG of a step along an axis. */
  scale(axis: number): number {
    return ((axis === 0 ? 1 : -1) * SIDE) / (this.spans[axis][1] - this.spans[axis][0]);
  }

  place(point: readonly number[]): number[] {
    return point.map((value, axis) =>
      Number((axis * SIDE + (value - this.spans[axis][0]) * this.scale(axis)).toFixed(2)),
    );
  }

  pointAt(place: readonly number[]): number[] {
    return place.map((value, axis) => this.spans[axis][0] + (clamp(value, 0, SIDE) - axis * SIDE) / this.scale(axis));
  }

  /** `spans` is where the field has its mass, so that a narrow one is sampled as finely as a wide one. */
  picture({ field, spans, cells }: Surface): Picture {
    const along = (axis: number, cell: number): number =>
      spans[axis][0] + (cell / cells) * (spans[axis][1] - spans[axis][0]);
    const values = range(cells * cells).map((n) =>
      field(along(0, (n % cells) + 0.5), along(1, Math.floor(n / cells) + 0.5)),
    );
    const [sorted, total] = [values.toSorted((a, b) => b - a), sum(values)];
    const outlines = SHARES.map((share) => {
      let inside = 0;
      const level = sorted.find((value) => {
        inside += value;
        return inside >= share * total;
      });
      const rings = contours()
        .size([cells, cells])
        .contour(values, level ?? 0)
        .coordinates.flat();
      return rings
        .map((ring) => `M${ring.map(([x, y]) => this.place([along(0, x), along(1, y)])).join('L')}Z`)
        .join('');
    });
    const marginals = [0, 1].map((axis) =>
      range(cells).map((cell) => {
        const mass = sum(range(cells).map((other) => values[axis === 0 ? other * cells + cell : cell * cells + other]));
        return [along(axis, cell + 0.5), (mass * cells) / total / (spans[axis][1] - spans[axis][0])];
      }),
    );
    return { outlines, marginals };
  }

  /** The frame, with ticks and names. */
  axes(names: readonly string[]): SVGTemplateResult {
    const [xs, ys] = this.spans.map(([low, high]) => linearTicks(low, high, 6));
    const text = (tick: number): string => `${Number(tick.toPrecision(12))}`;
    return svg`<rect class="frame" width=${SIDE} height=${SIDE} />
      ${xs.map((tick) => svg`<text x=${this.place([tick])[0]} y=${SIDE + 18}>${text(tick)}</text>`)}
      ${ys.map((tick) => svg`<text transform="translate(-8 ${this.place([0, tick])[1]}) rotate(-90)">${text(tick)}</text>`)}
      <text class="name" x=${SIDE / 2} y=${SIDE + 38}>${names[0]}</text>
      <text class="name" transform="translate(-28 ${SIDE / 2}) rotate(-90)">${names[1]}</text>`;
  }
}

export function outlines({ outlines: paths }: Picture, name: string): SVGTemplateResult {
  return svg`<g class=${name}>${paths.map((path) => svg`<path d=${path} />`)}</g>`;
}
