import { sum } from '../math/arrays.ts';
import { halfWidth } from '../math/student.ts';

export type Interval = [low: number, high: number];

/**
 * A statistic with each batch's share of its error, to first order. Batches are independent, so the shares give a
 * standard error. They also combine linearly, which accounts for statistics that come from the same samples.
 */
export class Estimate {
  constructor(
    readonly value: number,
    readonly shares: readonly number[],
  ) {}

  /** A function of several estimates, given its value and its derivative in each. */
  static of(value: number, parts: readonly (readonly [derivative: number, part: Estimate])[]): Estimate {
    const shares = parts[0][1].shares.map((_, batch) =>
      sum(parts.map(([derivative, part]) => derivative * part.shares[batch])),
    );
    return new Estimate(value, shares);
  }

  get standardError(): number {
    const batches = this.shares.length;
    return Math.sqrt((batches / (batches - 1)) * sum(this.shares.map((share) => share * share)));
  }

  /** Half the width of an interval. */
  margin(level = 0.95): number {
    return halfWidth(this.shares.length - 1, level) * this.standardError;
  }

  interval(): Interval {
    return [this.value - this.margin(), this.value + this.margin()];
  }

  /** The 95% interval of a positive statistic, symmetric on the log scale. */
  logInterval(): Interval {
    const factor = this.value > 0 ? Math.exp(this.margin() / this.value) : 1;
    return [this.value / factor, this.value * factor];
  }
}

/** A value with its 95% interval. One that cannot be told from zero is null, and its interval starts at 0. */
export interface Figure {
  readonly value: number | null;
  readonly interval: Interval | null;
}

export const UNKNOWN: Figure = { value: null, interval: null };
export const EXACTLY_ZERO: Figure = { value: 0, interval: [0, 0] };

export function finiteOrNull(value: number): number | null {
  return Number.isFinite(value) ? value : null;
}

/** The mean of independent values, with Student's interval where there are at least two. */
export function meanOf(values: readonly number[]): Figure {
  if (values.length === 0) return UNKNOWN;
  const value = sum(values) / values.length;
  const shares = values.map((own) => (own - value) / values.length);
  return { value, interval: values.length > 1 ? new Estimate(value, shares).interval() : null };
}
