import { type Estimator, resolveEstimators } from '../estimators/estimator.ts';
import type { Summary, SummaryRow } from '../experiment/summaries/snr.ts';
import type { Experiment } from '../experiment/types.ts';
import { axisName } from '../studies/snr/axis.ts';
import type { CurveRow, ParameterRow, Row, SlopeRow } from '../studies/snr/tables.ts';
import { type Pen, penOf } from './pens.ts';

/** What the reader has picked. Anything left out, or absent from this experiment, takes its default. */
export interface Picks {
  readonly parameter?: string;
  readonly againstK?: boolean;
  readonly K?: number;
  readonly at?: number;
}

/** One line of the charts: an estimator, or several whose gradients are identical. */
export interface Entrant {
  readonly estimators: Estimator[];
  readonly pen: Pen;
  readonly rows: readonly SummaryRow[];
  readonly slope?: SlopeRow;
}

/** A cut through a result: along K at one value on the axis, or along the axis at one K. */
export class Slice {
  readonly againstK: boolean;
  readonly K: number;
  readonly at?: number;
  readonly xLabel: string;
  readonly xs: readonly number[];
  readonly logX: boolean;

  constructor(
    private readonly experiment: Experiment,
    readonly summary: Summary | undefined,
    picks: Picks,
  ) {
    const { K, axis } = experiment;
    this.againstK = !axis || Boolean(picks.againstK);
    this.K = K.find((k) => k === picks.K) ?? K[K.length - 1];
    this.at = axis?.values.find((value) => value === picks.at) ?? axis?.values[0];
    this.xLabel = axis && !this.againstK ? axisName(axis) : 'K';
    this.xs = axis && !this.againstK ? axis.values : K;
    this.logX = this.againstK || (this.xs[0] > 0 && this.xs[this.xs.length - 1] >= 8 * this.xs[0]);
  }

  /** A table's rows that lie on the cut. Those without a K hold for every K. */
  rowsOf<Kept extends Row & { K?: number }>(rows: readonly Kept[] = []): Kept[] {
    return rows.filter((row) => (this.againstK ? row.at === this.at : (row.K ?? this.K) === this.K));
  }

  xOf(row: Row & { K: number }): number {
    return this.againstK ? row.K : (row.at as number);
  }

  entrants(parameter?: ParameterRow): Entrant[] {
    const all = resolveEstimators(this.experiment.estimators);
    const entrants = new Map<string, Entrant>();
    for (const estimator of all) {
      const isOwn = (row: CurveRow): boolean => row.estimator === estimator.label && row.parameter === parameter?.name;
      const rows = this.rowsOf(this.summary?.gradients).filter(isOwn);
      const slope = this.againstK ? this.rowsOf(this.summary?.slopes).find(isOwn) : undefined;
      // Most estimators share their θ gradient, and their lines would hide each other.
      const key =
        parameter?.side === 'theta'
          ? JSON.stringify(rows.map((row) => [row.target, row.totalVariance]))
          : estimator.label;
      const entrant = entrants.get(key) ?? { estimators: [], pen: penOf(estimator, all), rows, slope };
      entrant.estimators.push(estimator);
      if (rows.length > 0) entrants.set(key, entrant);
    }
    return [...entrants.values()];
  }
}
