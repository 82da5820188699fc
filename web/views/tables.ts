import { html, type TemplateResult } from 'lit';
import { TARGETS } from '../../src/estimators/targets.ts';
import { formatInterval, formatMean, formatMeasured, formatRange, formatSigned } from '../../src/experiment/format.ts';
import { figureOf, MEASURES, type MeasureId } from '../../src/experiment/measures.ts';
import { nameOf } from '../../src/figures/pens.ts';
import type { Entrant, Slice } from '../../src/figures/slice.ts';
import { OBJECTIVE_NAMES } from '../../src/figures/snr.ts';
import type { SlopeRow } from '../../src/studies/snr/tables.ts';
import { objectivesIn } from '../../src/studies/snr/tables.ts';
import { swatch } from '../components/swatch.ts';
import type { Cell } from '../components/table.ts';
import { table } from '../components/table.ts';

function heading({ estimators, pen }: Entrant): TemplateResult {
  return html`${swatch(pen)} ${estimators.map(nameOf).join(', ')}`;
}

function verdict(slice: Slice, { rows, estimators: [{ record }] }: Entrant): Cell {
  if (record.bias) return html`<span class="tag">biased</span> as ${record.bias}`;
  const flagged = rows.filter(({ biased }) => biased).map((row) => slice.xOf(row));
  if (flagged.length === 0) return rows.some(({ biased }) => biased === false) ? 'none found' : 'not tested';
  const span = flagged.length > 1 ? `${flagged[0]} to ${flagged.at(-1)}` : flagged[0];
  return html`<span class="tag">biased</span> at ${slice.xLabel} = ${span}`;
}

function slopeCells(slope: SlopeRow): Cell[] {
  return [
    html`<b>${formatSigned(slope.slope)}</b>`,
    formatSigned(slope.theory, 1),
    formatInterval(slope.interval, formatSigned),
    formatRange(slope),
  ];
}

export function slopesTable(slice: Slice, entrants: readonly Entrant[]): TemplateResult {
  const rows = entrants.map((entrant) => [
    heading(entrant),
    TARGETS[entrant.rows[0].target].name,
    verdict(slice, entrant),
    ...(entrant.slope ? slopeCells(entrant.slope) : []),
  ]);
  return table(
    'slopes',
    ['Estimator', 'Target', 'Bias', ...(slice.againstK ? ['Slope', 'Theory', '95% interval', 'Over K'] : [])],
    rows,
  );
}

export function figuresTable(
  slice: Slice,
  entrants: readonly Entrant[],
  measures: readonly MeasureId[],
): TemplateResult {
  const rows = entrants.flatMap((entrant) =>
    entrant.rows.map((row) => [
      heading(entrant),
      slice.xOf(row),
      ...measures
        .map((measure) => figureOf(row, measure))
        .flatMap((figure) => [formatMeasured(figure), formatInterval(figure.interval)]),
    ]),
  );
  return table(
    'figures',
    ['Estimator', slice.xLabel, ...measures.flatMap((measure) => [MEASURES[measure].title, '95% interval'])],
    rows,
  );
}

export function boundsTable(slice: Slice): TemplateResult {
  const bounds = slice.rowsOf(slice.summary?.bounds);
  const rows = slice
    .rowsOf(slice.summary?.ess)
    .map((row) => [
      slice.xOf(row),
      ...bounds.filter((bound) => slice.xOf(bound) === slice.xOf(row)).map(formatMean),
      formatMean(row),
    ]);
  return table(
    'bounds',
    [slice.xLabel, ...objectivesIn(bounds).map((objective) => OBJECTIVE_NAMES[objective]), 'ESS'],
    rows,
  );
}
