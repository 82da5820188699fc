import { InputError } from '../../errors.ts';
import { CATALOGUE } from '../../estimators/catalogue.ts';
import { type EstimatorChoice, existsAt, resolveEstimators } from '../../estimators/estimator.ts';
import { Lineup, steadyEstimator } from '../../estimators/lineup.ts';
import { clamp, doublings } from '../../math/arrays.ts';
import { compileModel } from '../../model/compile.ts';
import type { Values } from '../../model/coordinates.ts';
import type { ModelSource } from '../../model/model.ts';
import { chooseBatch } from '../batch.ts';
import { fitValues, roundReporter, warningsAbout } from '../fit/fitted.ts';
import { defaultBatchSize } from '../fit/settle.ts';
import { SnrStudy } from '../snr/study.ts';
import type { SnrTables } from '../snr/tables.ts';
import type { Report, Work } from '../study.ts';
import { jobAlone } from '../train/job-alone.ts';
import { raceOf } from '../train/standings.ts';
import { type TrainSettings, TrainStudy } from '../train/study.ts';
import type { RunRow } from '../train/tables.ts';
import { rankCandidates, stepsFor, timeAlone } from './candidates.ts';
import { courseFor, stagesAlong } from './course.ts';
import { type AdvisedTarget, type AdviseTables, STAGES, type Stage } from './tables.ts';
import { chooseK, verdictOn } from './verdict.ts';

export interface AdviseSettings {
  readonly target: AdvisedTarget;
  /** The cost of a step for each example, as samples of the fastest candidate. */
  readonly budget: number;
  /** By default, the whole catalogue. Only those with the target take part. */
  readonly estimators?: readonly EstimatorChoice[];
  readonly batchSize?: number;
  readonly seed: number;
}

const NOT_YET: AdviseTables = {
  recommendation: null,
  verdict: null,
  reason: '',
  candidates: [],
  standings: [],
  curves: [],
  warnings: [],
};

const REPLICATES = 1_000;
const RACERS = 3;
const SEEDS = 8;
const LEARNING_RATES = [0.003, 0.02, 0.1];
const [FEWEST_STEPS, MOST_STEPS, SECONDS_PER_RACER] = [50, 300, 3];
/** Under the ELBO, K only averages, as M does. A few samples give a leave-one-out baseline most of its worth. */
const ELBO_K = 8;

export async function runAdvise(
  source: ModelSource,
  settings: AdviseSettings,
  work: Work,
  report: Report<AdviseTables>,
): Promise<AdviseTables> {
  const { target, budget, seed } = settings;
  const choices = settings.estimators ?? Object.keys(CATALOGUE);
  const resolved = resolveEstimators(choices);
  const choiceOf = (label: string): EstimatorChoice =>
    choices[resolved.findIndex((estimator) => estimator.label === label)];
  const unfitted = compileModel(source);
  const withTarget = resolved.filter(({ record }) => record.target.phi === target);
  if (withTarget.length === 0) throw new InputError(`estimators: none of these has the target "${target}".`);
  if (!unfitted.parameters.some(({ side }) => side === 'phi'))
    throw new InputError('The guide has nothing to learn, so there is no estimator to choose.');
  const usable = new Lineup(unfitted).usable(withTarget);
  const batchSize = settings.batchSize ?? defaultBatchSize(unfitted);
  const batch = chooseBatch(unfitted.exampleCount, batchSize);

  const fitted = await fitValues(source, { seed, batchSize }, work, roundReporter(report, NOT_YET, 0.2));
  const course = courseFor(source, fitted, seed);
  const measure = (values: Values, estimators: readonly EstimatorChoice[], K: readonly number[]): Promise<SnrTables> =>
    new SnrStudy({ ...source, values }, { estimators, K, replicates: REPLICATES, seed, batchSize }).run(work);
  const steady = steadyEstimator(unfitted);
  const { K, why } =
    target === 'elbo'
      ? { K: Math.min(ELBO_K, budget), why: 'under the ELBO a larger K only averages, as M does' }
      : chooseK(await measure(fitted.values, [steady], doublings(1, budget)));
  const candidates = usable.filter((estimator) => existsAt(estimator, K));
  if (candidates.length === 0) throw new InputError(`estimators: none of these exists at K = ${K}.`);

  const model = compileModel({ ...source, values: fitted.values });
  const lineup = new Lineup(model);
  const seconds = new Map<string, number>();
  for (const estimator of candidates) {
    await report(0.25 + (0.2 * seconds.size) / candidates.length, () => NOT_YET);
    seconds.set(
      estimator.label,
      await timeAlone(jobAlone(model, lineup, estimator, K, { batch, replicates: 1, seed }), work),
    );
  }
  const secondsPerStep = (SEEDS * LEARNING_RATES.length * Math.min(...seconds.values()) * budget) / K;
  const steps = clamp(50 * Math.floor(SECONDS_PER_RACER / secondsPerStep / 50), FEWEST_STEPS, MOST_STEPS);
  const training = (estimator: EstimatorChoice, M: number): TrainSettings => ({
    estimators: [estimator],
    K: [K],
    M,
    steps,
    learningRates: LEARNING_RATES,
    schedule: 'constant',
    seeds: SEEDS,
    seed,
    batchSize,
    stepScales: course.stepScales,
    checkpoints: 8,
    yardstickK: target === 'elbo' ? 1 : K,
  });

  const stages = await stagesAlong(course, fitted, training(steady, Math.ceil(budget / K)), work);
  const measured = {} as Record<Stage, SnrTables>;
  for (const [n, stage] of STAGES.entries()) {
    await report(0.5 + 0.05 * n, () => NOT_YET);
    measured[stage] = await measure(stages[stage], [...seconds.keys()].map(choiceOf), [K]);
  }
  const ranked = rankCandidates(measured, seconds, K, budget);
  const racers = ranked.filter(({ biased }) => biased === ranked[0].biased).slice(0, RACERS);

  const runs: RunRow[] = [];
  for (const [n, racer] of racers.entries()) {
    const own = { ...training(choiceOf(racer.estimator), racer.M), steps: stepsFor(racer, racers[0], steps) };
    const onStep: Report<unknown> = (progress) =>
      report(0.65 + (0.35 * (n + progress)) / racers.length, () => ({
        ...NOT_YET,
        candidates: ranked,
        ...raceOf(runs),
      }));
    runs.push(...(await new TrainStudy(course.start, own).run(work, onStep)).runs);
  }
  const race = raceOf(runs);
  const warnings = [
    ...warningsAbout(fitted),
    ...measured.late.warnings.map((warning) => `At the fit: ${warning}`),
    ...(racers[0].biased ? ['The bias test flagged every candidate.'] : []),
    ...(race.standings[0].diverged > 0 ? ['Some runs diverged at every learning rate, so the race says little.'] : []),
  ];
  return { ...verdictOn(racers, race, why, steps), candidates: ranked, ...race, warnings };
}
