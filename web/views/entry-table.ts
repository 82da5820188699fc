import type { TemplateResult } from 'lit';
import { html } from 'lit';
import type { Sheet } from '../../src/experiment/sheets.ts';
import type { Colours, Line } from '../../src/figures/colours.ts';
import { swatch } from '../components/swatch.ts';
import { table } from '../components/table.ts';

/** A sheet whose rows each belong to an estimator, and start with its swatch. */
export function entryTable(
  name: string,
  { headings, rows }: Sheet,
  entries: readonly Line[],
  colours: Colours,
): TemplateResult {
  const named = rows.map(([label, ...cells], n) => [
    html`${swatch(colours.pen(entries[n]))} ${colours.name(label)}`,
    ...cells,
  ]);
  return table(name, headings, named);
}
