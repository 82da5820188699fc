// The pictures of coordinate ascent.

import type { SVGTemplateResult, TemplateResult } from 'lit';
import { html, nothing, svg } from 'lit';
import { UNDEFINED } from '../../src/experiment/format.ts';
import { methodName } from '../../src/experiment/sheets.ts';
import type { CaviSummary } from '../../src/experiment/summaries/cavi.ts';
import { fixed } from '../../src/experiment/summaries/format.ts';
import { NAT_DECIMALS } from '../../src/experiment/summaries/train.ts';
import { clamp, largest } from '../../src/math/arrays.ts';
import type { StepRow } from '../../src/studies/cavi/tables.ts';
import type { Picture, Plane } from '../plane/plane.ts';
import { outlines, SIDE } from '../plane/plane.ts';

const MARGIN = 64;

/** The factors of two latents at the start, and after each update up to `step`. */
export function historyOf(
  { start, steps }: CaviSummary,
  pair: readonly number[],
  step: number,
): Omit<StepRow, 'latent'>[][] {
  const history = [pair.map((n) => start[n] ?? { mean: 0, sd: 1 })];
  for (const row of steps.slice(0, step)) {
    if (pair.includes(row.latent - 1))
      history.push(history[history.length - 1].with(pair.indexOf(row.latent - 1), row));
  }
  return history;
}

/** Above and beside the plane, all to one scale. */
export function marginals(plane: Plane, pictures: Readonly<Record<string, Picture | undefined>>): SVGTemplateResult[] {
  return [0, 1].flatMap((axis) => {
    const curves = Object.entries(pictures).flatMap(([name, picture]) =>
      picture ? [{ name, points: picture.marginals[axis] }] : [],
    );
    const peak = largest(curves.flatMap(({ points }) => points.map(([, density]) => density)));
    return curves.map(({ name, points }) => {
      const places = [[points[0][0], 0], ...points, [points[points.length - 1][0], 0]].map(([at, density]) => {
        const [along, height] = [clamp(plane.place([at, at])[axis], 0, SIDE), 4 + ((MARGIN - 8) * density) / peak];
        return axis === 0 ? [along, -height] : [SIDE + height, along];
      });
      return svg`<g class=${name}><path d="M${places.join('L')}" /></g>`;
    });
  });
}

/** log p(x) = ELBO + KL, on a scale that shows both the first large gap and the last small one. */
export function evidenceBar(
  { elbo, startElbo, logEvidence, logEvidenceError }: CaviSummary,
  step: number,
): TemplateResult {
  const now = step === 0 ? startElbo : elbo[step - 1];
  if (logEvidence === null || now === null)
    return html`<p class="split">ELBO <b class="elbo">${now?.toFixed(NAT_DECIMALS) ?? UNDEFINED}</b></p>`;
  const [gap, widest] = [now, startElbo ?? elbo[0]].map((value) => Math.max(0, logEvidence - value));
  const edge = 100 - (90 * Math.log1p(gap)) / Math.max(Math.log1p(widest), 0.1);
  return html`<p class="split"><span>ELBO <b class="elbo">${now.toFixed(NAT_DECIMALS)}</b></span> <span>+ KL <b>${(logEvidence - now).toFixed(NAT_DECIMALS)}</b></span>
      <span>= log p(x) <b>${fixed(logEvidence, NAT_DECIMALS).toFixed(NAT_DECIMALS)}</b>${logEvidenceError && logEvidenceError > 1e-4 ? ` ± ${logEvidenceError.toFixed(NAT_DECIMALS)}` : nothing}</span></p>
    <svg class="bar" viewBox="0 0 100 1" preserveAspectRatio="none" aria-hidden="true"><rect class="gap" width="100" height="1" /><rect width=${edge} height="1" /></svg>`;
}

export function sideBySide(
  { comparison }: CaviSummary,
  plane: Plane,
  posterior: Picture,
  pair: readonly number[],
): TemplateResult {
  return html`<div class="multiples">${comparison
    .filter(({ method }) => method !== 'posterior')
    .map(
      (row) => html`<div>
      <svg class="plane" viewBox="0 0 ${SIDE} ${SIDE}" role="img" aria-label="Draws from ${methodName(row)}, over the posterior">
        ${outlines(posterior, 'posterior')}<path class="dots" d=${(row.draws ?? []).map((draw) => `M${plane.place(pair.map((n) => draw[n]))}h0`).join('')} />
      </svg>${methodName(row)}</div>`,
    )}</div>`;
}
