import type { Estimator } from '../estimators/estimator.ts';
import { nameOf, type Pen, pen, penOf } from './pens.ts';

/** An estimator by its label, with its K where it has a line for each. */
export interface Line {
  readonly estimator: string;
  readonly K?: number;
}

/** The name and the pen of each estimator at each K. */
export class Colours {
  constructor(
    private readonly estimators: readonly Estimator[],
    /** With several, each K gets its own label and dash. */
    private readonly Ks: readonly number[] = [],
  ) {}

  name(label: string): string {
    const estimator = this.find(label);
    return estimator ? nameOf(estimator) : label;
  }

  label({ estimator, K }: Line): string {
    return this.Ks.length > 1 ? `${this.name(estimator)}, ${K}` : this.name(estimator);
  }

  pen({ estimator: label, K = 0 }: Line): Pen {
    const estimator = this.find(label);
    const own = estimator ? penOf(estimator, this.estimators) : pen(0);
    return this.Ks.length > 1 ? { ...own, dash: pen(0, this.Ks.length - 1 - this.Ks.indexOf(K)).dash } : own;
  }

  private find(label: string): Estimator | undefined {
    return this.estimators.find((estimator) => estimator.label === label);
  }
}
