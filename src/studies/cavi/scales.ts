import type { Density } from '../../engine/density.ts';
import type { Rebinding } from '../../engine/host.ts';
import { namesIn } from '../../lang/walk.ts';
import { largest, range } from '../../math/arrays.ts';
import { freeType } from '../../model/constraints.ts';
import { elementNames, Reporter } from '../fit/reporter.ts';
import { Factor } from './factor.ts';
import type { FactorRow, Moments } from './tables.ts';

/** Names the unconstrained latents, and takes them to their own scale where each has one to itself. */
export class Scales {
  /** On the unconstrained scale, and on the one that is reported. */
  readonly freeNames: string[] = [];
  readonly ownNames: string[] = [];
  private readonly reporter: Reporter;
  private readonly columns: readonly number[];
  private readonly origin: Rebinding;

  constructor(density: Density) {
    const { latents } = density.model;
    for (const { declaration, type } of latents) {
      const { name, lower, upper, offset, multiplier, structure } = declaration;
      const parts = [lower, upper, offset, multiplier].filter((part) => part !== undefined);
      const read = namesIn(parts);
      const isCoupled = structure || latents.some((other) => read.has(other.declaration.name));
      const isLog = parts.length === 1 && lower?.kind === 'number' && lower.value === 0;
      for (const element of elementNames(name, freeType(declaration, type).shape)) {
        const free = isLog ? `log ${element}` : parts.length > 0 || structure ? `${element} unconstrained` : element;
        this.freeNames.push(free);
        this.ownNames.push(isCoupled ? free : element);
      }
    }
    this.reporter = new Reporter(density.model, false);
    this.columns = this.ownNames.map((name, n) =>
      name === this.freeNames[n] ? -1 : this.reporter.names.indexOf(name),
    );
    this.origin = density.at(new Float64Array(density.size));
  }

  toOwn(point: Float64Array): Float64Array {
    if (this.columns.every((column) => column < 0)) return point;
    const values = new Float64Array(this.reporter.names.length);
    this.reporter.report(point, new Float64Array(), values, this.origin);
    return point.map((value, n) => values[this.columns[n]] ?? value);
  }

  factorRows(all: readonly Moments[]): FactorRow[] {
    const factors = all.map(Factor.of);
    const points = range(largest(factors.map(({ masses }) => masses.length))).map((node) =>
      this.toOwn(Float64Array.from(factors, ({ grid }) => grid.centre + (grid.offsets[node] ?? 0))),
    );
    return factors.map((factor, n) => {
      const name = this.ownNames[n];
      if (this.columns[n] < 0) return { name, mean: all[n].mean, sd: all[n].sd };
      const values = Float64Array.from(points, (point) => point[n]);
      const mean = factor.expect(values);
      return { name, mean, sd: Math.sqrt(factor.expect(values.map((value) => (value - mean) ** 2))) };
    });
  }
}
