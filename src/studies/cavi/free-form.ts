import { InputError } from '../../errors.ts';
import { dot, sum } from '../../math/arrays.ts';
import { Estimate } from '../estimate.ts';
import type { Surveyor } from '../fit/surveyor.ts';
import type { Ascent, Update } from './ascent.ts';
import type { Grid } from './factor.ts';
import { Factor } from './factor.ts';
import { follow } from './follow.ts';
import type { Rule } from './rules.ts';
import { latticeRule, latticeShares, MOST_QUADRATURE_LATENTS, productRule } from './rules.ts';
import type { CaviTables, Moments } from './tables.ts';

/** In nats. An update whose densities are rounded by more is done in f64. */
const ROUNDING_TOLERANCE = 1e-3;
const STANDARD_ERRORS = 4;

/** Coordinate ascent with each factor free on a grid. */
export class FreeFormAscent implements Ascent {
  readonly kind: CaviTables['updates'];
  private readonly factors: Factor[];
  private readonly shares?: readonly Float64Array[];

  constructor(
    private readonly surveyor: Surveyor,
    private readonly names: readonly string[],
    start: readonly Moments[],
    seed: number,
  ) {
    this.factors = start.map(Factor.of);
    this.shares = start.length > MOST_QUADRATURE_LATENTS ? latticeShares(start.length, seed) : undefined;
    this.kind = this.shares ? 'quasi-random' : 'quadrature';
  }

  async startElbo(): Promise<number> {
    const [first] = this.factors;
    const { factor } = await this.weigh(0, this.ruleFor(0), first.grid);
    return first.expect(factor.logDensities) + this.entropy();
  }

  async update(latent: number): Promise<Update> {
    const rule = this.ruleFor(latent);
    const { factor, error } = await follow(this.names[latent], this.factors[latent].grid, (grid) =>
      this.weigh(latent, rule, grid),
    );
    this.factors[latent] = factor;
    const elbo = factor.logTotal - factor.entropy + this.entropy();
    return { factor, elbo, error: error + 1e-9 * (1 + Math.abs(elbo)) };
  }

  private entropy(): number {
    return sum(this.factors.map(({ entropy }) => entropy));
  }

  private ruleFor(latent: number): Rule {
    return this.shares ? latticeRule(this.factors, this.shares) : productRule(this.factors, latent);
  }

  private async weigh(
    latent: number,
    { groupCount, groups, weights, columns }: Rule,
    grid: Grid,
  ): Promise<{ factor: Factor; error: number }> {
    const [size, count] = [columns.length, weights.length];
    const centre = Float64Array.from(this.factors, ({ mean }) => mean).with(latent, grid.centre);
    const deviations = new Float64Array(grid.offsets.length * count * size);
    for (const [other, column] of columns.entries())
      for (let n = 0; n < count; n++) deviations[n * size + other] = column[n];
    for (const [node, offset] of grid.offsets.entries()) {
      deviations.copyWithin(node * count * size, 0, count * size);
      for (let n = node * count; n < (node + 1) * count; n++) deviations[n * size + latent] = offset;
    }
    const { logDensities, fault, rounding } = await this.surveyor.survey(centre, deviations, ROUNDING_TOLERANCE);
    const factor = new Factor(
      grid,
      grid.offsets.map((_, node) => dot(weights, logDensities.subarray(node * count))),
    );
    if (Number.isNaN(factor.logTotal))
      throw new InputError(
        `No value of ${this.names[latent]} has a finite density over the other factors. Declare each latent's bounds, or start elsewhere with "values". ${fault ?? ''}`.trim(),
      );

    const [totals, shares] = [new Float64Array(groupCount), new Float64Array(groupCount)];
    for (const [node, mass] of factor.masses.entries()) {
      for (let n = 0; n < count && mass > 0; n++)
        totals[groups[n]] += mass * weights[n] * (logDensities[node * count + n] - factor.logDensities[node]);
    }
    for (const [n, group] of groups.entries()) shares[group] += weights[n];
    const spread =
      groupCount > 1
        ? new Estimate(0, [...totals.map((total, group) => total / shares[group] / groupCount)]).standardError
        : 0;
    return { factor, error: STANDARD_ERRORS * spread + factor.coarseError + 2 * rounding };
  }
}
