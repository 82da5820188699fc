import type { Figure } from '../studies/estimate.ts';
import type { SummaryRow } from './summaries/snr.ts';

export interface Measure {
  readonly title: string;
  readonly note: string;
  readonly field: 'snr' | 'coordinateSnr' | 'directionalSnr' | 'totalVariance' | 'bias' | 'cosine' | 'meanSquaredError';
}

/** The figures of a gradient that the page can chart and the command can print. */
export const MEASURES = {
  snr: { title: 'SNR', note: 'the norm of the mean over the root of the total variance', field: 'snr' },
  coordinate: { title: 'Coordinate SNR', note: '|mean| / sd, averaged over coordinates', field: 'coordinateSnr' },
  directional: {
    title: 'Directional SNR',
    note: 'an estimate’s length along the mean over its length across it',
    field: 'directionalSnr',
  },
  variance: { title: 'Total variance', note: 'of one estimate, summed over coordinates', field: 'totalVariance' },
  bias: { title: 'Bias', note: 'the distance of the mean from its target’s gradient', field: 'bias' },
  cosine: { title: 'Cosine', note: 'between the mean and its target’s gradient', field: 'cosine' },
  mse: { title: 'Mean squared error', note: 'the total variance plus the squared bias', field: 'meanSquaredError' },
} as const satisfies Record<string, Measure>;

export type MeasureId = keyof typeof MEASURES;

export function figureOf(row: SummaryRow, measure: MeasureId): Figure {
  const { field } = MEASURES[measure];
  return { value: row[field] ?? null, interval: row[`${field}Interval`] ?? null };
}
