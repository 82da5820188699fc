import type { CaviSummary } from '../experiment/summaries/cavi.ts';
import { NAT_DECIMALS } from '../experiment/summaries/train.ts';
import type { ChartSpec, Panel, Point } from './chart.ts';
import { pen } from './pens.ts';
import { upTo } from './picks.ts';

function gapChart({ elbo, logEvidence, quadratureErrors: errors }: CaviSummary, step: number): ChartSpec {
  const name = logEvidence === null ? 'ELBO' : 'KL';
  const points = elbo.map((value, n): Point => {
    const y = logEvidence === null ? value : logEvidence - value;
    return { x: n + 1, y, interval: [y - errors[n], y + errors[n]], text: y.toFixed(NAT_DECIMALS) };
  });
  return {
    description: `${name} after each update. The table of updates has the values.`,
    xLabel: 'Update',
    xs: points.map(({ x }) => x),
    logX: false,
    logY: logEvidence !== null && points.every(({ y }) => (y ?? 0) > 1e-4),
    isContinuous: true,
    curves: [
      {
        label: 'To come',
        pen: { colour: '--muted', dash: [2, 3] },
        points:
          step < elbo.length ? points.slice(Math.max(0, step - 1)).map((point) => ({ ...point, interval: null })) : [],
      },
      { label: name, pen: pen(3), points: points.slice(0, step) },
    ],
  };
}

export function ascentPanels(
  _: unknown,
  summary: CaviSummary | undefined,
  picks: { readonly step?: unknown },
): Panel[] {
  if (!summary) return [];
  const note = `no update lowers the ELBO${summary.updates === 'exact' ? '' : ' by more than the band, the quadrature’s error'}`;
  return [
    { title: 'The climb', note, spec: gapChart(summary, upTo(summary.elbo.length, picks.step, summary.elbo.length)) },
  ];
}
