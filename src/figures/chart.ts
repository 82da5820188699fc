import type { Interval } from '../studies/estimate.ts';
import type { Pen } from './pens.ts';

export interface Point {
  readonly x: number;
  /** Null with an interval means that only its upper end is known. */
  readonly y: number | null;
  readonly interval: Interval | null;
  /** For the hover readout. */
  readonly text: string;
}

export interface Curve {
  readonly label: string;
  readonly pen: Pen;
  readonly points: readonly Point[];
}

export interface ChartSpec {
  readonly description: string;
  readonly xLabel: string;
  readonly xs: readonly number[];
  readonly logX: boolean;
  readonly logY: boolean;
  /** Whether x is a quantity with round ticks, whose curves need not share their points. */
  readonly isContinuous?: boolean;
  /** Draws points and their intervals alone. With names, x counts them from 1. */
  readonly isScatter?: boolean;
  readonly xNames?: readonly string[];
  /** Anything lower is cut off. */
  readonly floor?: number;
  /** Shown in place of the curves when none has anything to draw. */
  readonly whenEmpty?: string;
  readonly curves: readonly Curve[];
}

export interface Panel {
  readonly title: string;
  readonly note: string;
  readonly spec: ChartSpec;
}
