import { html, nothing, svg, type TemplateResult } from 'lit';
import { formatFigure } from '../../src/experiment/format.ts';
import type { Pen } from '../../src/figures/pens.ts';
import { sum } from '../../src/math/arrays.ts';
import type { Histogram } from '../../src/studies/snr/histogram.ts';

export interface Strip {
  readonly label: string;
  readonly histogram: Histogram;
}

/** So that a histogram far narrower than the others still shows, as a spike. In percent. */
const THINNEST_BAR = 0.4;

/** Histograms one above another on a shared axis, each scaled to its own peak, with a line at `mark`. */
export function histograms(strips: readonly Strip[], { colour }: Pen, mark?: number | null): TemplateResult {
  const low = Math.min(...strips.map(({ histogram }) => histogram.from));
  const high = Math.max(...strips.map(({ histogram }) => histogram.to));
  const percent = (value: number): number => (high > low ? (100 * (value - low)) / (high - low) : 50);
  // Log weights can be large and close together, and three digits would not tell the ends apart.
  const decimals = Math.ceil(2 - Math.log10(high - low));
  const format = (value: number): string =>
    decimals >= 0 && decimals <= 4 ? value.toFixed(decimals) : formatFigure(value);
  const line =
    typeof mark === 'number' && mark >= low && mark <= high
      ? svg`<path class="mark" d="M${percent(mark)} 0V1" />`
      : nothing;
  const rows = strips.map(({ label, histogram: { from, to, counts } }) => {
    const width = (percent(to) - percent(from)) / counts.length;
    const peak = Math.max(1, ...counts);
    const bars = counts
      .map((count, bin) => `M${percent(from) + bin * width} 1v${-count / peak}h${Math.max(width, THINNEST_BAR)}V1z`)
      .join('');
    const description = `${label}: ${sum(counts)} values from ${formatFigure(from)} to ${formatFigure(to)}`;
    return html`<div class="strip"><span>${label}</span>
      <svg viewBox="0 0 100 1" preserveAspectRatio="none" role="img" aria-label=${description}><path d=${bars} fill="var(${colour})" />${line}</svg>
    </div>`;
  });
  return html`<div class="histograms">${rows}<div class="ends"><span>${format(low)}</span><span>${format(high)}</span></div></div>`;
}
