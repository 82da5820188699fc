import { tallyOf } from '../../engine/backend.ts';
import type { Job } from '../../engine/job.ts';
import { clamp, sum } from '../../math/arrays.ts';
import type { SnrTables } from '../snr/tables.ts';
import type { Work } from '../study.ts';
import { type CandidateRow, STAGES, type Stage } from './tables.ts';

const LEAST_TIMED_MILLISECONDS = 60;
const MOST_TIMED_REPLICATES = 2 ** 22;
/** Timings of the same work differ by up to this factor. */
const TIMING_NOISE = 1.15;
/** At an exact posterior a variance is zero, and a ratio to it has to stay finite. */
const LARGEST_RATIO = 1e9;

/** The seconds that one estimate takes. The difference between two sizes of job leaves the fixed costs out. */
export async function timeAlone(job: Job, work: Work): Promise<number> {
  const millisecondsFor = async (replicates: number): Promise<number> => {
    const started = performance.now();
    await tallyOf(work.backend, { ...job, replicates }, work.signal);
    return performance.now() - started;
  };
  const quickest = async (replicates: number): Promise<number> =>
    Math.min(await millisecondsFor(replicates), await millisecondsFor(replicates));
  const fixed = await quickest(1);
  let replicates = 32;
  while (replicates < MOST_TIMED_REPLICATES && (await millisecondsFor(replicates)) < fixed + LEAST_TIMED_MILLISECONDS)
    replicates *= 4;
  const whole = await quickest(replicates);
  return Math.max(whole - fixed, whole / 4) / (replicates - 1) / 1000;
}

const geometricMean = (values: readonly number[]): number => Math.exp(sum(values.map(Math.log)) / values.length);

/** Ranks estimators by the variance of their gradient in φ times their time, with the biased ones last. */
export function rankCandidates(
  measured: Readonly<Record<Stage, SnrTables>>,
  seconds: ReadonlyMap<string, number>,
  K: number,
  budget: number,
): CandidateRow[] {
  const guideNames = measured.late.parameters.filter(({ side }) => side === 'phi').map(({ name }) => name);
  const rowsOf = (label: string, stage: Stage): SnrTables['gradients'] =>
    measured[stage].gradients.filter((row) => row.estimator === label && guideNames.includes(row.parameter));
  const isBiased = (label: string): boolean => STAGES.some((stage) => rowsOf(label, stage).some((row) => row.biased));
  const costs = (label: string, stage: Stage): number[] =>
    rowsOf(label, stage).map(
      ({ totalVariance }) =>
        Math.max(totalVariance ?? Infinity, Number.MIN_VALUE / Number.EPSILON) * (seconds.get(label) as number),
    );
  const labels = [...seconds.keys()];
  const eligible = labels.some((label) => !isBiased(label)) ? labels.filter((label) => !isBiased(label)) : labels;
  const relative = (label: string, stage: Stage): number =>
    geometricMean(
      costs(label, stage).map((cost, n) => {
        const least = Math.min(...eligible.map((other) => costs(other, stage)[n]));
        return clamp(cost / least || 1, 1 / LARGEST_RATIO, LARGEST_RATIO);
      }),
    );
  const overall = (label: string): number => geometricMean(STAGES.map((stage) => relative(label, stage)));
  const quietest = Math.min(...eligible.map(overall));
  const allowance = (budget / K) * Math.min(...eligible.map((label) => seconds.get(label) as number));

  const rows = [...seconds].map(([estimator, time]): CandidateRow => {
    const spreads = STAGES.flatMap((stage) => rowsOf(estimator, stage)).map(({ totalVarianceInterval: ends }) =>
      ends?.[0] ? Math.sqrt(ends[1] / ends[0]) : 1,
    );
    const [noise, margin] = [overall(estimator) / quietest, TIMING_NOISE * geometricMean(spreads)];
    const [early, midway, late] = STAGES.map((stage) => relative(estimator, stage));
    return {
      estimator,
      K,
      M: Math.max(1, Math.round(allowance / time)),
      seconds: time,
      early,
      midway,
      late,
      noise,
      noiseInterval: [noise / margin, noise * margin],
      biased: isBiased(estimator),
    };
  });
  return rows.sort((a, b) => Number(a.biased) - Number(b.biased) || a.noise - b.noise);
}

/** M is a whole number, so steps are not all of one cost. The racers make that up in their numbers of steps. */
export function stepsFor(racer: CandidateRow, first: CandidateRow, steps: number): number {
  const share = (first.M * first.seconds) / (racer.M * racer.seconds);
  return Math.abs(Math.log(share)) < Math.log(TIMING_NOISE) ? steps : Math.ceil(steps * share);
}
