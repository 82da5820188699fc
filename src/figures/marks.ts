// A chart as a tree of SVG elements. The page makes nodes of it, and an export prints it.

import { largest } from '../math/arrays.ts';
import {
  bandedRuns,
  formatTick,
  labelRoom,
  linearTicks,
  logTicks,
  paddedRange,
  placeLabels,
  thinned,
  valuesOf,
  widthOf,
} from './axes.ts';
import type { ChartSpec, Curve } from './chart.ts';

type Attributes = Readonly<Record<string, string | number | undefined>>;

export interface Mark {
  readonly tag: string;
  readonly attributes: Attributes;
  readonly inside: string | readonly Mark[];
}

export interface Drawing {
  readonly marks: readonly Mark[];
  readonly placeOf: (x: number) => number;
  readonly bottom: number;
}

export const LEFT_MARGIN = 60;
const BOTTOM_MARGIN = 44;

export function mark(tag: string, attributes: Attributes, inside: Mark['inside'] = []): Mark {
  return { tag, attributes, inside };
}

export function text(x: number, y: number, words: string, attributes: Attributes = {}): Mark {
  return mark('text', { x, y, ...attributes }, words);
}

export function paint(variable: string): string {
  return `var(${variable})`;
}

function scale([low, high]: readonly number[], isLog: boolean, from: number, to: number): (value: number) => number {
  const along = (value: number): number => (isLog ? Math.log(Math.max(value, low / 10)) : value);
  return (value) =>
    Number((from + ((to - from) * (along(value) - along(low))) / (along(high) - along(low))).toFixed(2));
}

function drawCurve(
  { pen: { colour, dash, isFaint }, points }: Curve,
  { isScatter, isContinuous }: ChartSpec,
  place: (x: number, y: number) => string,
): Mark {
  const stroke = (d: string, width: number, more: Attributes = {}): Mark =>
    mark('path', { d, fill: 'none', stroke: paint(colour), 'stroke-width': width, ...more });
  const known = points.filter(({ y }) => y !== null);
  const runs = isScatter
    ? bandedRuns(points)
        .flat()
        .map((point) => [point])
    : bandedRuns(points);
  const bands = runs.map((run) => {
    const d = `M${[0, 1].flatMap((end) => (end === 0 ? run : run.toReversed()).map(({ x, interval }) => place(x, interval?.[end] ?? 0))).join('L')}`;
    return run.length > 1 ? mark('path', { d, fill: paint(colour), 'fill-opacity': 0.18 }) : stroke(d, 1.5);
  });
  const line = points
    .map(({ x, y }, n) => (y === null ? '' : `${n > 0 && points[n - 1].y !== null ? 'L' : 'M'}${place(x, y)}`))
    .join('');
  const bounds = points
    .map(({ x, y, interval }) => (y === null && interval ? `M${place(x, interval[1])}h4.5l-4.5 7.6l-4.5 -7.6z` : ''))
    .join('');
  const dots = isScatter || !isContinuous ? known.map(({ x, y }) => `M${place(x, y as number)}h0`).join('') : '';
  const paths = [
    ...(isFaint && !isScatter ? [] : bands),
    stroke(isScatter ? '' : line, 2, { class: 'line', 'stroke-dasharray': dash.join(' ') || undefined }),
    stroke(dots, isScatter && !isFaint ? 8 : 5, { 'stroke-linecap': 'round' }),
    stroke(bounds, 1.5),
  ];
  return mark(
    'g',
    { opacity: isFaint ? 0.45 : undefined },
    paths.filter(({ attributes }) => attributes.d),
  );
}

export function drawChart(spec: ChartSpec, width: number, height: number, top: number): Drawing {
  const { xs, xNames, xLabel, logX, logY, curves, isContinuous } = spec;
  const [left, right, bottom] = [LEFT_MARGIN, width - Math.min(labelRoom(curves), width / 3), height - BOTTOM_MARGIN];
  const across = xNames ? [0.5, xs.length + 0.5] : paddedRange(xs, logX, 0.02);
  const up = paddedRange(valuesOf(spec), logY, 0.05);
  const [x, y] = [scale(across, logX, left, right), scale(up, logY, bottom, top)];
  const nameOf = (tick: number, isLog: boolean): string =>
    isLog ? formatTick(tick) : `${Number(tick.toPrecision(8))}`;
  const nameOfX = (tick: number): string => xNames?.[tick - 1] ?? nameOf(tick, logX && Boolean(isContinuous));
  const xTicks = isContinuous
    ? (logX ? logTicks : linearTicks)(across[0], across[1], (right - left) / 60)
    : thinned(xs, (right - left) / (10 + largest(xs.map((tick) => widthOf(nameOfX(tick))))));
  const yTicks = (logY ? logTicks : linearTicks)(up[0], up[1], (bottom - top) / 36);
  const grid = [
    ...xTicks.map((tick) => `M${x(tick)} ${top}V${bottom}`),
    ...yTicks.map((tick) => `M${left} ${y(tick)}H${right}`),
  ];
  const plotArea = { x: left, y: top, width: right - left, height: bottom - top };
  const muted = paint('--muted');
  const room = width - right - 6;
  const marks = [
    mark('path', { d: grid.join(''), stroke: paint('--grid') }),
    mark('path', { d: `M${left} ${top}V${bottom}H${right}`, fill: 'none', stroke: muted }),
    ...xTicks.map((tick) => text(x(tick), bottom + 17, nameOfX(tick), { fill: muted, 'text-anchor': 'middle' })),
    ...yTicks.map((tick) => text(left - 7, y(tick) + 4, nameOf(tick, logY), { fill: muted, 'text-anchor': 'end' })),
    text((left + right) / 2, bottom + 36, xLabel, { fill: paint('--text'), 'text-anchor': 'middle' }),
    // An inner svg cuts off what falls outside it.
    mark(
      'svg',
      { ...plotArea, viewBox: Object.values(plotArea).join(' ') },
      curves.map((curve) => drawCurve(curve, spec, (a, b) => `${x(a)} ${y(b)}`)),
    ),
    ...placeLabels(curves, y, 14, bottom).map(({ curve: { label, pen }, top: height }) =>
      text(right + 6, height + 4, label, {
        fill: pen.isFaint ? muted : paint(pen.colour),
        'font-weight': 'bold',
        ...(widthOf(label) > room && { textLength: room, lengthAdjust: 'spacingAndGlyphs' }),
      }),
    ),
  ];
  return { marks, placeOf: x, bottom };
}
