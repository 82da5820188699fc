import type { Layout } from '../../engine/layout.ts';
import { type Estimator, existsAt } from '../../estimators/estimator.ts';
import type { Contender } from '../../estimators/lineup.ts';
import type { Target } from '../../estimators/record.ts';
import { TARGETS } from '../../estimators/targets.ts';
import type { Parameter } from '../../model/model.ts';
import { type Estimate, finiteOrNull, UNKNOWN } from '../estimate.ts';
import { type Pooled, type Pools, quietest } from '../pool.ts';
import { cosine, meanSquaredError, testBias, UNTESTED } from './bias.ts';
import { coordinateSnr, directionalSnr, fitSlope, normSnr } from './signal-to-noise.ts';
import type { GradientRow, SlopeRow } from './tables.ts';

const THETA_SLOPE = 0.5;

interface Measured {
  readonly label: string;
  readonly pooled: Pooled;
}

/** The rows of one estimator's gradient in one parameter. */
export class Curve {
  constructor(
    private readonly layout: Layout,
    private readonly pools: Pools,
    private readonly contender: Contender,
    private readonly parameter: Parameter,
  ) {}

  tabulate(slopeFromK: number): { rows: GradientRow[]; slope: SlopeRow } {
    const { estimator } = this.contender;
    const found = this.layout.Ks.flatMap((K, kIndex) => (existsAt(estimator, K) ? [this.row(kIndex)] : []));
    const points = found.flatMap(({ row, logSnr }) =>
      logSnr && row.K >= slopeFromK ? [[row.K, logSnr] as const] : [],
    );
    const fit = points.length > 1 ? fitSlope(points.map(([K, logSnr]) => [Math.log(K), logSnr])) : undefined;
    const slope: SlopeRow = {
      estimator: estimator.label,
      parameter: this.parameter.name,
      slope: fit?.value ?? null,
      interval: fit?.interval() ?? null,
      range: fit ? [points[0][0], points[points.length - 1][0]] : null,
      theory:
        this.parameter.side === 'theta' && !estimator.record.filters
          ? THETA_SLOPE
          : (estimator.record.slope?.(estimator.options) ?? null),
    };
    return { rows: found.map(({ row }) => row), slope };
  }

  private measure(estimators: readonly Estimator[], kIndex: number): Measured[] {
    const { layout, parameter } = this;
    return estimators
      .filter((estimator) => existsAt(estimator, layout.Ks[kIndex]))
      .map((estimator) => ({
        label: estimator.label,
        pooled: this.pools.at(layout.gradientOutput(estimator, parameter, kIndex), parameter.input.size),
      }));
  }

  private referencesFor(target: Target, kIndex: number): Measured[] {
    const references = this.contender.references[this.parameter.side];
    if (!TARGETS[target].isLimit) return this.measure(references, kIndex);
    const last = this.layout.Ks.length - 1;
    const atLast = kIndex < last ? this.measure(references, last) : [];
    return atLast.map(({ label, pooled }) => ({ label: `${label} at K = ${this.layout.Ks[last]}`, pooled }));
  }

  private row(kIndex: number): { row: GradientRow; logSnr?: Estimate } {
    const { contender, parameter } = this;
    const K = this.layout.Ks[kIndex];
    const target = contender.estimator.record.target[parameter.side] as Target;
    const [self, ...sameMean] = this.measure([contender.estimator, ...contender.sameMean[parameter.side]], kIndex);
    const own = self.pooled;
    const signal = quietest([self, ...sameMean]) as Measured;
    const snr = normSnr(signal.pooled, own);
    const [coordinate, directional] = [coordinateSnr, directionalSnr].map((measure) =>
      snr.value ? measure(signal.pooled, own) : UNKNOWN,
    );

    const references = this.referencesFor(target, kIndex);
    const truth = quietest(references)?.pooled;
    // An estimator is tested against another where there is one, even if it is itself the best reference.
    const witness = quietest(references.filter(({ pooled }) => pooled !== own)) ?? references[0];
    const bias = witness ? testBias(own, witness.pooled, K) : UNTESTED;
    const angle = truth ? cosine(signal.pooled, truth) : UNKNOWN;
    const error = truth ? meanSquaredError(own, signal.pooled, truth) : UNKNOWN;
    const variance = own.totalVarianceFigure;
    const row: GradientRow = {
      estimator: self.label,
      parameter: parameter.name,
      K,
      target,
      mean: own.mean.map(finiteOrNull),
      variance: own.variance.map(finiteOrNull),
      totalVariance: variance.value,
      totalVarianceInterval: variance.interval,
      snr: snr.value,
      snrInterval: snr.interval,
      resolved: snr.value !== null,
      signalFrom: signal.label,
      coordinateSnr: coordinate.value,
      coordinateSnrInterval: coordinate.interval,
      directionalSnr: directional.value,
      directionalSnrInterval: directional.interval,
      bias: bias.value,
      biasInterval: bias.interval,
      biased: contender.estimator.record.bias && K > 1 ? true : bias.biased,
      biasReference: witness?.label ?? null,
      cosine: angle.value,
      cosineInterval: angle.interval,
      meanSquaredError: error.value,
      meanSquaredErrorInterval: error.interval,
    };
    return { row, logSnr: snr.log };
  }
}
