import type { Job } from '../../engine/job.ts';
import { buildJob, type JobSettings, type Lanes } from '../../engine/job.ts';
import { Layout } from '../../engine/layout.ts';
import type { Estimator } from '../../estimators/estimator.ts';
import type { Lineup } from '../../estimators/lineup.ts';
import type { Model } from '../../model/model.ts';

/** Sleep has no rule for θ. With wake's, it is the wake-sleep algorithm. */
export function withThetaRule(estimator: Estimator): Estimator {
  return estimator.record.sleeps ? { ...estimator, record: { ...estimator.record, theta: 'w' } } : estimator;
}

/** The job that makes one estimator's gradient at one K, and nothing else. */
export function jobAlone(
  model: Model,
  lineup: Lineup,
  estimator: Estimator,
  K: number,
  settings: Pick<JobSettings, 'batch' | 'replicates' | 'seed'> & { lanes?: Lanes },
): Job {
  const whole = withThetaRule(estimator);
  const layout = new Layout(model, [K]);
  layout.add(whole, 'theta');
  layout.add(whole, 'phi');
  const { stream, replay, sleep, filter } = layout.terms;
  const draws = {
    wake:
      stream.all.length + replay.all.length > 0 || sleep.all.length + filter.all.length === 0
        ? { draw: model.wake }
        : undefined,
    sleep: sleep.all.length > 0 && lineup.sleep.draw ? { draw: lineup.sleep.draw } : undefined,
  };
  return buildJob(model, layout, draws, { ...settings, keptLogWeights: 0, traced: [], tracedReplicates: 0 });
}
