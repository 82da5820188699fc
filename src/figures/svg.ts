// Charts as a standalone SVG, for print. Its text stays text, and it needs no stylesheet.

import { lookUp } from '../errors.ts';
import { clamp, largest } from '../math/arrays.ts';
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
} from './axes.ts';
import type { ChartSpec, Curve, Panel } from './chart.ts';

/** The light theme of web/styles/theme.css. */
export const PRINT_COLOURS: Readonly<Record<string, string>> = {
  '--text': '#1b2029',
  '--muted': '#5a6372',
  '--grid': '#eceef2',
  '--pen-0': '#646b78',
  '--pen-1': '#a06a00',
  '--pen-2': '#6f5bd0',
  '--pen-3': '#c94e00',
  '--pen-4': '#00835f',
  '--pen-5': '#0072b2',
  '--pen-6': '#b0508a',
  '--pen-7': '#1b2029',
};

const [WIDTH, HEIGHT] = [520, 380];
const [LEFT, TOP, BOTTOM] = [66, 52, HEIGHT - 48];
const FOOTER = 22;

/** Characters that XML forbids are replaced, and its own are escaped. */
function escaped(text: string): string {
  return text
    .replace(/[\p{Cc}\p{Cs}\uFFFE\uFFFF]/gu, '\uFFFD')
    .replace(/[<>&"']/g, (character) => `&#${character.charCodeAt(0)};`);
}

type Attributes = Readonly<Record<string, string | number | undefined>>;

function element(name: string, attributes: Attributes, inside = ''): string {
  const written = Object.entries(attributes).flatMap(([key, value]) =>
    value === undefined ? [] : [` ${key}="${escaped(lookUp(PRINT_COLOURS, `${value}`) ?? `${value}`)}"`],
  );
  return `<${name}${written.join('')}>${inside}</${name}>`;
}

const text = (x: number, y: number, words: string, attributes: Attributes = {}): string =>
  element('text', { x, y, ...attributes }, escaped(words));

function scale([low, high]: readonly number[], isLog: boolean, from: number, to: number): (value: number) => number {
  const along = (value: number): number => (isLog ? Math.log(Math.max(value, low / 10)) : value);
  return (value) =>
    Number((from + ((to - from) * (along(value) - along(low))) / (along(high) - along(low))).toFixed(2));
}

function drawCurve(
  { pen: { colour, dash, isFaint }, points }: Curve,
  { isScatter, isContinuous }: ChartSpec,
  place: (x: number, y: number) => string,
): string {
  const stroke = (d: string, width: number, more: Attributes = {}): string =>
    d ? element('path', { d, fill: 'none', stroke: colour, 'stroke-width': width, ...more }) : '';
  const known = points.filter(({ y }) => y !== null);
  const runs = isScatter
    ? bandedRuns(points)
        .flat()
        .map((point) => [point])
    : bandedRuns(points);
  const bands = runs.map((run) => {
    const d = `M${[0, 1].flatMap((end) => (end === 0 ? run : run.toReversed()).map(({ x, interval }) => place(x, interval?.[end] ?? 0))).join('L')}`;
    return run.length > 1 ? element('path', { d, fill: colour, 'fill-opacity': 0.18 }) : stroke(d, 1.5);
  });
  const line = points
    .map(({ x, y }, n) => (y === null ? '' : `${n > 0 && points[n - 1].y !== null ? 'L' : 'M'}${place(x, y)}`))
    .join('');
  const bounds = points
    .map(({ x, y, interval }) => (y === null && interval ? `M${place(x, interval[1])}h4.5l-4.5 7.6l-4.5 -7.6z` : ''))
    .join('');
  const dots = isScatter || !isContinuous ? known.map(({ x, y }) => `M${place(x, y as number)}h0`).join('') : '';
  return element(
    'g',
    { opacity: isFaint ? 0.45 : undefined },
    [
      ...bands,
      isScatter ? '' : stroke(line, 2, { 'stroke-dasharray': dash.join(' ') || undefined }),
      stroke(dots, isScatter && !isFaint ? 8 : 5, { 'stroke-linecap': 'round' }),
      stroke(bounds, 1.5),
    ].join(''),
  );
}

function drawPanel({ title, note, spec }: Panel, id: string): string {
  const { xs, xNames, xLabel, logX, logY, curves, isContinuous } = spec;
  const right = WIDTH - labelRoom(curves);
  const [across, up] = [
    xNames ? [0.5, xs.length + 0.5] : paddedRange(xs, logX, 0.02),
    paddedRange(valuesOf(spec), logY, 0.05),
  ];
  const [x, y] = [scale(across, logX, LEFT, right), scale(up, logY, BOTTOM, TOP)];
  const nameOfTick = (tick: number): string =>
    xNames?.[tick - 1] ?? (logX && isContinuous ? formatTick(tick) : `${Number(tick.toPrecision(8))}`);
  const xTicks = isContinuous
    ? (logX ? logTicks : linearTicks)(across[0], across[1], 6)
    : thinned(xs, (right - LEFT) / (10 + 7 * largest(xs.map((tick) => nameOfTick(tick).length))));
  const yTicks = (logY ? logTicks : linearTicks)(up[0], up[1], 8);
  const muted = { fill: '--muted' };
  return [
    text(LEFT, 22, title, { 'font-size': 14, 'font-weight': 'bold' }),
    text(LEFT, 39, note, muted),
    element('path', {
      d: [
        ...xTicks.map((tick) => `M${x(tick)} ${TOP}V${BOTTOM}`),
        ...yTicks.map((tick) => `M${LEFT} ${y(tick)}H${right}`),
      ].join(''),
      stroke: '--grid',
    }),
    element('path', { d: `M${LEFT} ${TOP}V${BOTTOM}H${right}`, fill: 'none', stroke: '--muted' }),
    ...xTicks.map((tick) => text(x(tick), BOTTOM + 17, nameOfTick(tick), { ...muted, 'text-anchor': 'middle' })),
    ...yTicks.map((tick) =>
      text(LEFT - 7, y(tick) + 4, logY ? formatTick(tick) : `${Number(tick.toPrecision(8))}`, {
        ...muted,
        'text-anchor': 'end',
      }),
    ),
    text((LEFT + right) / 2, BOTTOM + 36, xLabel, { 'text-anchor': 'middle' }),
    element('clipPath', { id }, element('rect', { x: LEFT, y: TOP, width: right - LEFT, height: BOTTOM - TOP })),
    element(
      'g',
      { 'clip-path': `url(#${id})` },
      curves.map((curve) => drawCurve(curve, spec, (a, b) => `${x(a)} ${y(b)}`)).join(''),
    ),
    ...placeLabels(curves, y, 14, BOTTOM).map(({ curve, top }) =>
      text(right + 6, top + 4, curve.label, {
        fill: curve.pen.isFaint ? '--muted' : curve.pen.colour,
        'font-weight': 'bold',
      }),
    ),
  ].join('\n');
}

export function drawPanels(panels: readonly Panel[], footer: string): { svg: string; width: number; height: number } {
  const columns = panels.length === 4 ? 2 : clamp(panels.length, 1, 3);
  const [width, height] = [columns * WIDTH, Math.ceil(panels.length / columns) * HEIGHT + FOOTER];
  const parts = [
    element('title', {}, escaped(panels.map(({ title }) => title).join('; '))),
    element('rect', { width, height, fill: '#fff' }),
    ...panels.map((panel, n) =>
      element(
        'g',
        { transform: `translate(${(n % columns) * WIDTH} ${Math.floor(n / columns) * HEIGHT})` },
        drawPanel(panel, `plot${n}`),
      ),
    ),
    text(LEFT, height - 9, footer, { fill: '--muted', 'font-size': 10 }),
  ];
  const root = {
    xmlns: 'http://www.w3.org/2000/svg',
    width,
    height,
    viewBox: `0 0 ${width} ${height}`,
    'font-family': 'Helvetica, Arial, sans-serif',
    'font-size': 12,
    fill: '--text',
  };
  return { svg: `${element('svg', root, parts.join('\n'))}\n`, width, height };
}
