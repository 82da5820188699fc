import { html, nothing, type TemplateResult } from 'lit';
import { formatParetoK } from '../../src/experiment/format.ts';
import { thinned } from '../../src/figures/axes.ts';
import { type Pen, pen } from '../../src/figures/pens.ts';
import type { Entrant, Slice } from '../../src/figures/slice.ts';
import { NOT_IN_LINK } from '../../src/figures/snr.ts';
import type { ParameterRow } from '../../src/studies/snr/tables.ts';
import { histograms, type Strip } from '../components/histograms.ts';

const MOST_STRIPS = 8;

function stripsOrReason(
  { summary }: Slice,
  strips: readonly Strip[],
  colour: Pen,
  mark?: number | null,
): TemplateResult {
  if (strips.length > 0) return histograms(thinned(strips, MOST_STRIPS), colour, mark);
  return html`<div class="histograms">${summary && !summary.gradientHistograms ? html`<p class="empty">${NOT_IN_LINK}</p>` : nothing}</div>`;
}

export function logWeightNote(slice: Slice): string {
  const [weights, another] = slice.rowsOf(slice.summary?.weights);
  return weights && !another ? `Pareto k̂ is ${formatParetoK(weights)}` : 'of single samples, with their Pareto k̂';
}

export function logWeightHistograms(slice: Slice): TemplateResult {
  const weights = slice.rowsOf(slice.summary?.weights);
  const strips = slice.rowsOf(slice.summary?.logWeightHistograms).map((histogram, n) => {
    const tail = weights[n].paretoK === null ? '' : ` (${weights[n].paretoK.toFixed(2)})`;
    return { label: slice.againstK ? 'log w' : `${slice.xLabel} = ${histogram.at}${tail}`, histogram };
  });
  return stripsOrReason(slice, strips, pen(0));
}

export function gradientHistograms(slice: Slice, entrant?: Entrant, parameter?: ParameterRow): TemplateResult {
  const strips = slice
    .rowsOf(slice.summary?.gradientHistograms)
    .filter((row) => row.estimator === entrant?.estimators[0].label && row.parameter === parameter?.name)
    .map((histogram) => ({ label: `${slice.xLabel} = ${slice.xOf(histogram)}`, histogram }));
  return stripsOrReason(slice, strips, entrant?.pen ?? pen(0), 0);
}
