import type { TemplateResult } from 'lit';
import { html, nothing } from 'lit';
import { formatFigure } from '../../src/experiment/format.ts';
import { paddedRange } from '../../src/figures/axes.ts';
import type { ChartSpec } from '../../src/figures/chart.ts';
import { pen } from '../../src/figures/pens.ts';
import type { Slice } from '../../src/figures/slice.ts';
import { evidenceGapChart, NOT_IN_LINK } from '../../src/figures/snr.ts';
import { range } from '../../src/math/arrays.ts';
import type { Genealogy } from '../../src/studies/sequence/genealogy.ts';
import { chart, figure } from '../components/figure.ts';

const [WIDTH, HEIGHT] = [1_000, 260];
const MOST_STEPS = 60;

/** Every particle is joined to its ancestor, and the lines of those that survive to the end stand out. */
function genealogyPicture({ states: all, weights, ancestors, K }: Genealogy): TemplateResult {
  const states = all.slice(0, MOST_STEPS);
  const [low, high] = paddedRange(states.flat(), false, 0.04);
  const place = (step: number, k: number): string =>
    `${(((step + 0.5) * WIDTH) / states.length).toFixed(1)} ${((HEIGHT * (high - states[step][k])) / (high - low)).toFixed(1)}`;
  const lines = { lost: '', surviving: '' };
  let alive = new Set(range(K));
  for (let step = states.length - 1; step > 0; step--) {
    for (const [k, ancestor] of ancestors[step].entries())
      lines[alive.has(k) ? 'surviving' : 'lost'] += `M${place(step - 1, ancestor)}L${place(step, k)}`;
    alive = new Set([...alive].map((k) => ancestors[step][k]));
  }
  const dots = states.flatMap((row, step) =>
    row.map((_, k) => {
      const radius = 5 * Math.sqrt(weights[step][k]);
      return `M${place(step, k)}m${-radius} 0a${radius} ${radius} 0 1 0 0 -0.01`;
    }),
  );
  return html`<svg class="genealogy" viewBox="0 0 ${WIDTH} ${HEIGHT}" role="img" aria-label="The ${K} particles at step ${states.length} come from ${alive.size} of those at the first.">
    <path class="lost" d=${lines.lost} /><path d=${dots.join('')} /><path class="surviving" d=${lines.surviving} />
  </svg>`;
}

function essOverTime(genealogy?: Genealogy): ChartSpec {
  const points = (genealogy?.ess ?? []).map((y, n) => ({ x: n + 1, y, interval: null, text: formatFigure(y) }));
  return {
    description: 'The effective sample size at each step.',
    xLabel: 'Step',
    xs: points.map(({ x }) => x),
    logX: false,
    logY: false,
    isContinuous: true,
    whenEmpty: NOT_IN_LINK,
    curves: [{ label: 'ESS', pen: pen(4), points }],
  };
}

/** The figures of a result that has a particle filter. */
export function filterFigures(slice: Slice): TemplateResult {
  const genealogy = slice.summary?.genealogies?.findLast(({ at }) => !slice.againstK || at === slice.at);
  const steps = Math.min(MOST_STEPS, genealogy?.states.length ?? 0);
  return html`<div class="charts">
      ${figure('Gap to the exact evidence', 'in nats, from a Kalman filter', chart(evidenceGapChart(slice)))}
      ${figure('Effective sample size over time', genealogy ? `in one run with ${genealogy.K} particles` : '', chart(essOverTime(genealogy)))}
    </div>
    ${genealogy ? figure('Genealogy', `the state over that run’s first ${steps} steps. Dots are sized by weight, and the coloured paths survive.`, genealogyPicture(genealogy)) : nothing}`;
}
