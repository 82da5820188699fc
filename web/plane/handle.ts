import type { SVGTemplateResult } from 'lit';
import { svg } from 'lit';
import { decimalsBeside } from '../../src/experiment/summaries/fit.ts';
import { fixed } from '../../src/experiment/summaries/format.ts';
import type { Variables } from '../../src/model/model.ts';
import type { Moments } from '../../src/studies/cavi/tables.ts';
import { emitEdit } from '../components/fields.ts';
import type { Plane } from './plane.ts';
import { SIDE } from './plane.ts';

const KEY_MOVES: Readonly<Record<string, readonly number[]>> = {
  ArrowLeft: [-10, 0],
  ArrowRight: [10, 0],
  ArrowUp: [0, -10],
  ArrowDown: [0, 10],
};

/** A point on a plane that can be dragged, or moved with the arrow keys. */
function handle(
  plane: Plane,
  point: readonly number[],
  label: string,
  move: (to: number[], event: Event) => void,
): SVGTemplateResult {
  const [x, y] = plane.place(point);
  const moveTo = (place: number[], event: Event): void => {
    const decimals = (axis: number): number => decimalsBeside(Math.abs(SIDE / plane.scale(axis)));
    move(
      plane.pointAt(place).map((value, axis) => fixed(value, decimals(axis))),
      event,
    );
  };
  const grab = (event: PointerEvent): void => (event.target as Element).setPointerCapture(event.pointerId);
  const drag = (event: PointerEvent): void => {
    const target = event.target as SVGGraphicsElement;
    if (!target.hasPointerCapture(event.pointerId)) return;
    const place = new DOMPoint(event.clientX, event.clientY).matrixTransform(target.getScreenCTM()?.inverse());
    moveTo([place.x, place.y], event);
  };
  const nudge = (event: KeyboardEvent): void => {
    const step = KEY_MOVES[event.key];
    if (!step) return;
    event.preventDefault();
    moveTo([x + step[0], y + step[1]], event);
  };
  return svg`<circle class="handle" cx=${x} cy=${y} r="8" tabindex="0" role="button" aria-label="${label}. Drag it, or use the arrow keys." @pointerdown=${grab} @pointermove=${drag} @keydown=${nudge} />`;
}

/** Edits two latents' `mean` in `values`. Where that has none yet, the means start as those of `factors`. */
export function meanHandle(
  plane: Plane,
  pair: readonly number[],
  factors: readonly Moments[],
  values: Variables,
  label: string,
): SVGTemplateResult {
  const means = factors.map(({ mean }, n) => (Array.isArray(values.mean) ? values.mean[n] : mean) as number);
  const point = pair.map((n) => means[n]);
  return handle(plane, point, label, ([x, y], event) =>
    emitEdit(event, () => ({ values: { ...values, mean: means.with(pair[0], x).with(pair[1], y) } })),
  );
}
