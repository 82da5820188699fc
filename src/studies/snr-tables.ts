import type { Job, Tally } from '../engine/backend.ts';
import type { Diagnostic } from '../engine/layout.ts';
import type { Estimator } from '../estimators/estimator.ts';
import { formatCount } from '../limits.ts';
import type { Parameter } from '../model/model.ts';
import type { Estimate } from './estimate.ts';
import { FEWEST_FOR_INTERVALS, Pooled } from './pool.ts';
import { fitSlope, signalToNoise } from './signal-to-noise.ts';
import { finiteOrNull, type GradientRow, type MeanRow, type SlopeRow, type SnrTables } from './tables.ts';

/** An estimator that the user chose, with those that are measured beside it because they have the same mean. */
export interface Contender {
  readonly estimator: Estimator;
  readonly sameMean: readonly Estimator[];
}

const THETA_SLOPE = 0.5;

/** Turns a tally into the tables of a result. */
export class SnrTabulator {
  private readonly pools = new Map<number, Pooled>();

  constructor(
    private readonly job: Job,
    private readonly tally: Tally,
  ) {}

  tabulate(contenders: readonly Contender[], slopeFromK: number): SnrTables {
    const { parameters } = this.job.sampler.model;
    const curves = contenders.flatMap((contender) =>
      parameters.map((parameter) => this.curve(contender, parameter, slopeFromK)),
    );
    const objectives = ['elbo', 'iwae', 'eubo'] as const;
    return {
      replicates: this.tally.replicates,
      parameters: parameters.map(({ name, side, shape }) => ({ name, side, shape })),
      gradients: curves.flatMap(({ rows }) => rows),
      slopes: curves.map(({ slope }) => slope),
      bounds: objectives.flatMap((objective) =>
        this.means(objective, this.job.prepared.offset).map((row) => ({ objective, ...row })),
      ),
      ess: this.means('ess', 0),
      warnings: this.warnings(),
    };
  }

  private pool(first: number, size: number): Pooled {
    const pooled = this.pools.get(first) ?? new Pooled(this.tally.moments, this.tally.replicates, first, size);
    this.pools.set(first, pooled);
    return pooled;
  }

  private means(name: Diagnostic, offset: number): MeanRow[] {
    const { layout } = this.job;
    return layout.Ks.map((K, kIndex) => {
      const { mean, floor } = this.pool(layout.diagnosticOutput(name, kIndex), 1);
      return { K, mean: finiteOrNull(offset + mean[0]), standardError: finiteOrNull(Math.sqrt(floor)) };
    });
  }

  private curve(
    { estimator, sameMean }: Contender,
    parameter: Parameter,
    slopeFromK: number,
  ): { rows: GradientRow[]; slope: SlopeRow } {
    const { layout } = this.job;
    const names = { estimator: estimator.label, parameter: parameter.name };
    const points: [K: number, logSnr: Estimate][] = [];
    const rows = layout.Ks.map((K, kIndex): GradientRow => {
      const pooled = (of: Estimator): Pooled =>
        this.pool(layout.gradientOutput(of, parameter, kIndex), parameter.input.size);
      const own = pooled(estimator);
      const quietest = sameMean.reduce(
        (best, other) => (pooled(other).floor < pooled(best).floor ? other : best),
        estimator,
      );
      const { snr, interval, log } = signalToNoise(pooled(quietest), own);
      if (log && K >= slopeFromK) points.push([K, log]);
      return {
        ...names,
        K,
        target: estimator.record.target[parameter.side],
        mean: own.mean.map(finiteOrNull),
        variance: own.variance.map(finiteOrNull),
        totalVariance: finiteOrNull(own.totalVariance.value),
        totalVarianceInterval: own.hasIntervals ? own.totalVariance.logInterval() : null,
        snr,
        snrInterval: interval,
        resolved: snr !== null,
        signalFrom: quietest.label,
      };
    });
    const fit = points.length > 1 ? fitSlope(points.map(([K, logSnr]) => [Math.log(K), logSnr])) : undefined;
    const slope: SlopeRow = {
      ...names,
      slope: fit?.value ?? null,
      interval: fit?.interval() ?? null,
      range: fit ? [points[0][0], points[points.length - 1][0]] : null,
      theory: parameter.side === 'theta' ? THETA_SLOPE : estimator.record.slope,
    };
    return { rows, slope };
  }

  /** Call after every output has been pooled. */
  private warnings(): string[] {
    const { replicates, fault } = this.tally;
    const warnings: string[] = [];
    const kept = [...this.pools.values()].reduce((fewest, { count }) => Math.min(fewest, count), replicates);
    if (kept < replicates) {
      const cause = this.job.sampler.faults[fault - 1] ?? 'A gradient was not finite.';
      warnings.push(
        `${cause} Up to ${formatCount(replicates - kept)} of ${formatCount(replicates)} replicates held such a sample and ` +
          'were left out, so the figures describe only the rest.',
      );
    }
    if (this.job.replicates < FEWEST_FOR_INTERVALS) {
      warnings.push(`An SNR and its interval need at least ${FEWEST_FOR_INTERVALS} replicates.`);
    }
    return warnings;
  }
}
