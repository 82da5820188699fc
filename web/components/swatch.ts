import type { TemplateResult } from 'lit';
import { html, svg } from 'lit';
import type { Pen } from '../../src/figures/pens.ts';

export function swatch({ colour, dash }: Pen): TemplateResult {
  const line = svg`<line x1="0" y1="4" x2="26" y2="4" stroke="var(${colour})" stroke-width="2.5" stroke-dasharray=${dash.join(' ')} />`;
  return html`<svg class="swatch" width="26" height="8" aria-hidden="true">${line}</svg>`;
}
