import { Network } from '../../engine/dense/network.ts';
import type { DenseRunner } from '../../engine/dense/runner.ts';
import { layOutSide } from '../../engine/sides.ts';
import { InputError } from '../../errors.ts';
import type { EstimatorChoice } from '../../estimators/estimator.ts';
import { existsAt, resolveEstimators } from '../../estimators/estimator.ts';
import type { Contender, Lineup } from '../../estimators/lineup.ts';
import { formatCount, LIMITS } from '../../limits.ts';
import { sum } from '../../math/arrays.ts';
import { Stream } from '../../math/random.ts';
import type { Model } from '../../model/model.ts';
import { Pools, quietest } from '../pool.ts';
import { normSnr } from '../snr/signal-to-noise.ts';
import type { Work } from '../study.ts';
import type { LayerRow } from './tables.ts';

export interface ProbeSettings {
  readonly estimators: readonly EstimatorChoice[];
  readonly K: readonly number[];
  /** With 0, nothing is measured. */
  readonly replicates: number;
  /** The first training images make a fixed batch, so that the noise is the estimator's alone. */
  readonly batchSize: number;
  readonly at: 'end' | 'checkpoints';
}

const SIDE_LAYERS = { phi: 'encoder', theta: 'decoder' } as const;

/** Measures estimators' gradients at any weights, and keeps only each layer's totals. */
export class Probe {
  readonly network: Network;
  private readonly contenders: readonly Contender[];

  constructor(
    model: Model,
    lineup: Lineup,
    pixels: Uint8Array<ArrayBuffer>,
    seed: number,
    private readonly settings: ProbeSettings,
  ) {
    const { K, batchSize } = settings;
    this.contenders = lineup
      .usable(resolveEstimators(settings.estimators))
      .map((estimator) => lineup.contender(estimator));
    const measured = this.contenders.flatMap(({ estimator, sameMean }) => [estimator, ...sameMean.phi]);
    this.network = new Network(model, measured, {
      seed,
      pixels,
      examples: batchSize,
      samples: K[K.length - 1],
      measures: true,
    });
    const { gradients } = this.network.job;
    if (gradients > LIMITS.networkValues)
      throw new InputError(
        `measure.estimators: their gradients have ${formatCount(gradients)} values, and the limit is ${formatCount(LIMITS.networkValues)}. List fewer.`,
      );
  }

  /** `onReplicate` gets the share that is done. */
  async measure(
    runner: DenseRunner,
    step: number,
    work: Work,
    onReplicate: (share: number) => Promise<void>,
  ): Promise<LayerRow[]> {
    const { K: Ks, replicates, batchSize } = this.settings;
    const rows: LayerRow[] = [];
    let done = 0;
    for (const K of Ks) {
      for (let replicate = 0; replicate < replicates; replicate++) {
        await this.network.estimate(runner, {
          examples: batchSize,
          samples: K,
          replicate,
          choice: { first: 0 },
          stream: Stream.probe,
        });
        await runner.addToMoments(replicate);
        work.samples += K * batchSize;
        done += K;
        await onReplicate(done / (replicates * sum(Ks)));
      }
      const pools = new Pools({ moments: await runner.takeMoments(), replicates });
      for (const contender of this.contenders.filter(({ estimator }) => existsAt(estimator, K)))
        rows.push(...this.rowsOf(contender, pools, K).map((row) => ({ step, ...row })));
    }
    const fault = await runner.fault();
    if (fault === 0) return rows;
    work.notes.add(
      `At step ${formatCount(step)}, the gradients could not be measured. ${this.network.faults[fault - 1]}`,
    );
    return [];
  }

  private rowsOf({ estimator, sameMean }: Contender, pools: Pools, K: number): Omit<LayerRow, 'step'>[] {
    const { network } = this;
    return (['phi', 'theta'] as const)
      .filter((side) => estimator.record.target[side])
      .flatMap((side) => {
        const { starts, size } = layOutSide(network.model, side);
        const parts = [
          { layer: SIDE_LAYERS[side], start: 0, size },
          ...[...starts].map(([{ name, input }, start]) => ({ layer: name, start, size: input.size })),
        ];
        return parts
          .filter((part) => part.size > 0)
          .map(({ layer, start, size: count }) => {
            const measured = [estimator, ...sameMean[side]]
              .filter((one) => existsAt(one, K))
              .map((one) => ({ pooled: pools.at(network.gradientStart(one, side) + start, count) }));
            const own = measured[0].pooled;
            const { value, interval } = normSnr(quietest(measured)?.pooled ?? own, own);
            const variance = own.totalVarianceFigure;
            return {
              estimator: estimator.label,
              K,
              layer,
              snr: value,
              snrInterval: interval,
              totalVariance: variance.value,
              totalVarianceInterval: variance.interval,
            };
          });
      });
  }
}
