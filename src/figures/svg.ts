// Charts as a standalone SVG, for print. Its text stays text, and it needs no stylesheet.

import { clamp } from '../math/arrays.ts';
import type { Panel } from './chart.ts';
import { drawChart, LEFT_MARGIN, type Mark, mark, paint, text } from './marks.ts';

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
const [HEADER, FOOTER] = [52, 22];

/** Characters that XML forbids are replaced, and its own are escaped. */
function escaped(text: string): string {
  return text
    .replace(/[\p{Cc}\p{Cs}\uFFFE\uFFFF]/gu, '\uFFFD')
    .replace(/[<>&"']/g, (character) => `&#${character.charCodeAt(0)};`);
}

function print({ tag, attributes, inside }: Mark): string {
  const written = Object.entries(attributes).flatMap(([key, value]) =>
    value === undefined
      ? []
      : [` ${key}="${escaped(`${value}`.replace(/^var\((.*)\)$/, (_, name) => PRINT_COLOURS[name]))}"`],
  );
  return `<${tag}${written.join('')}>${typeof inside === 'string' ? escaped(inside) : inside.map(print).join('')}</${tag}>\n`;
}

export function drawPanels(panels: readonly Panel[], footer: string): { svg: string; width: number; height: number } {
  const columns = panels.length === 4 ? 2 : clamp(panels.length, 1, 3);
  const [width, height] = [columns * WIDTH, Math.ceil(panels.length / columns) * HEIGHT + FOOTER];
  const parts = [
    mark('title', {}, panels.map(({ title }) => title).join('; ')),
    mark('rect', { width, height, fill: '#fff' }),
    ...panels.map(({ title, note, spec }, n) =>
      mark('g', { transform: `translate(${(n % columns) * WIDTH} ${Math.floor(n / columns) * HEIGHT})` }, [
        text(LEFT_MARGIN, 22, title, { fill: paint('--text'), 'font-size': 14, 'font-weight': 'bold' }),
        text(LEFT_MARGIN, 39, note, { fill: paint('--muted') }),
        ...drawChart(spec, WIDTH, HEIGHT, HEADER).marks,
      ]),
    ),
    text(LEFT_MARGIN, height - 9, footer, { fill: paint('--muted'), 'font-size': 10 }),
  ];
  const root = {
    xmlns: 'http://www.w3.org/2000/svg',
    width,
    height,
    viewBox: `0 0 ${width} ${height}`,
    'font-family': 'Helvetica, Arial, sans-serif',
    'font-size': 12,
  };
  return { svg: print(mark('svg', root, parts)), width, height };
}
