import type { TemplateResult } from 'lit';
import { html } from 'lit';
import type { Sheet } from '../../src/experiment/sheets.ts';
import type { Colours } from '../../src/figures/race.ts';
import type { Entry } from '../../src/studies/train/tables.ts';
import { swatch } from '../components/swatch.ts';
import { table } from '../components/table.ts';

/** A sheet whose rows each belong to an estimator at a K. */
export function entryTable(
  name: string,
  { headings, rows }: Sheet,
  entries: readonly Pick<Entry, 'estimator' | 'K'>[],
  colours: Colours,
): TemplateResult {
  const named = rows.map(([label, ...cells], n) => [
    html`${swatch(colours.pen(entries[n]))} ${colours.name(label)}`,
    ...cells,
  ]);
  return table(name, headings, named);
}
