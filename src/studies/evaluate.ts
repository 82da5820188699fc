import { type Backend, tallyOf } from '../engine/backend.ts';
import { buildJob, type Draws } from '../engine/job.ts';
import { Layout } from '../engine/layout.ts';
import { InputError } from '../errors.ts';
import { CATALOGUE } from '../estimators/catalogue.ts';
import { type Estimator, type EstimatorChoice, existsAt, resolveEstimators } from '../estimators/estimator.ts';
import { Lineup, type Unavailable } from '../estimators/lineup.ts';
import { essOf } from '../math/arrays.ts';
import { compileModel } from '../model/compile.ts';
import { readNumbers } from '../model/data.ts';
import type { Draw, Model, ModelSource } from '../model/model.ts';
import { type Claim, type Comparison, compareGradients } from './comparison.ts';
import { type Gradient, gradientsOf } from './gradients.ts';
import { Pooled } from './pool.ts';
import { givenRows, logWeightsByStep } from './sequence/given.ts';
import { evaluateTiled } from './vae/evaluate.ts';

/** One estimate from each estimator, on given noise. */
export interface Evaluation<Filtered extends boolean = false> {
  /** With `ancestors`, these three are the particle filter's: a row of log weights and an ESS for each step. */
  readonly logW: Filtered extends true ? number[][] : number[];
  readonly bound: number;
  readonly ess: Filtered extends true ? number[] : number;
  /** By estimator. One that does not exist at this K is left out. */
  readonly gradients: Record<string, Gradient>;
  /** Those that were asked for and do not apply. */
  readonly unavailable?: readonly Unavailable[];
  readonly comparison?: Comparison;
  readonly warnings?: readonly string[];
}

export interface EvaluationSettings {
  readonly estimators: readonly EstimatorChoice[];
  /** K rows of standard normal draws. */
  readonly noise?: readonly unknown[];
  /** K rows of the discrete latents' values, or K values if there is only one. */
  readonly classes?: readonly unknown[];
  /** Rows of the draws that make a sample from the model. */
  readonly sleepNoise?: readonly unknown[];
  /** Runs products of a learned matrix and a vector as the `vae` study does. */
  readonly tiled?: boolean;
  /** For each step of a sequence but the first, each particle's ancestor, counting from 0. */
  readonly ancestors?: readonly unknown[];
  readonly compare?: Claim;
}

/** Lays given columns out as the rows that backends read. `columnsOf` gives a row's numbers in the order of drawing. */
function noiseRows(
  { noise }: Draw,
  K: number,
  order: readonly string[],
  columnsOf: (k: number) => readonly number[],
): Float64Array {
  const rows = new Float64Array(K * noise.rowLength);
  for (let k = 0; k < K; k++) {
    const next = { normal: k * noise.rowLength, uniform: k * noise.rowLength + noise.uniformsStart };
    for (const [column, value] of columnsOf(k).entries()) rows[next[order[column] as keyof typeof next]++] = value;
  }
  return rows;
}

function readRows(
  given: readonly unknown[] | undefined,
  K: number,
  width: number,
  field: string,
): (k: number) => number[] {
  if (given === undefined && width > 0)
    throw new InputError(`${field}: this program needs it, with ${width} in each row.`);
  const rows = width === 1 && field === 'classes' ? given?.map((row) => [row].flat()) : given;
  const flat = rows
    ? readNumbers(rows, { element: field === 'classes' ? 'int' : 'real', shape: [K, width] }, field)
    : new Float64Array();
  return (k) => [...flat.subarray(k * width, (k + 1) * width)];
}

/** Runs the kernels of the `snr` study on a single replicate. */
async function evaluateOnce(
  model: Model,
  estimators: readonly Estimator[],
  K: number,
  draws: Draws,
  backend: Backend,
  places?: number[][],
): Promise<Evaluation<boolean>> {
  const present = estimators.filter((estimator) => existsAt(estimator, K));
  if ((draws.wake ?? draws.sleep)?.draw.layers?.length) return evaluateTiled(model, present, K, draws, backend);
  const layout = new Layout(model, [K]);
  for (const estimator of present) for (const side of ['theta', 'phi'] as const) layout.add(estimator, side);
  const bound = places ? layout.filterOutput(0) : layout.diagnosticOutput('iwae', 0);
  const settings = {
    batch: [0],
    replicates: 1,
    seed: 0,
    keptLogWeights: K * (places?.length ?? 1),
    traced: [],
    tracedReplicates: 0,
  };
  const job = buildJob(model, layout, draws, settings);
  const { moments, fault, logWeights } = await tallyOf(backend, job);
  if (fault > 0) throw new InputError(`${job.faults[fault - 1]} The given noise leads there.`);

  const read = (first: number, size: number, what: string): readonly number[] => {
    const { mean, count } = new Pooled(moments, 1, first, size);
    if (count === 0) throw new InputError(`On the given noise, ${what} is not finite.`);
    return mean;
  };

  const offset = job.filter?.offset ?? job.passes[0].prepared.offset;
  const byStep = job.filter && places && logWeightsByStep(job.filter, logWeights, places);

  return {
    logW: byStep ?? Array.from(logWeights.subarray(0, K), (logWeight) => offset + logWeight),
    bound: offset + read(bound, 1, 'the bound')[0],
    ess: byStep?.map(essOf) ?? read(layout.diagnosticOutput('ess', 0), 1, 'the ESS')[0],
    gradients: gradientsOf(model, present, (estimator, parameter) =>
      read(layout.gradientOutput(estimator, parameter, 0), parameter.input.size, `the gradient of ${estimator.label}`),
    ),
  };
}

export async function evaluateNoise(
  source: ModelSource,
  settings: EvaluationSettings,
  backend: Backend,
): Promise<Evaluation<boolean>> {
  const { noise, classes, sleepNoise, ancestors, compare } = settings;
  const chosen = resolveEstimators(settings.estimators);
  const model = compileModel({ ...source, classesGiven: true, hasLayers: settings.tiled });
  const lineup = new Lineup(model);
  // A claim is held against the whole catalogue, since the code may be some estimator other than the intended one.
  const others = Object.keys(compare ? CATALOGUE : {}).filter(
    (id) =>
      !chosen.some(({ label }) => label === id) &&
      (sleepNoise || !CATALOGUE[id].sleeps) &&
      (ancestors || !CATALOGUE[id].filters) &&
      !CATALOGUE[id].sleepShare,
  );
  const applicable = lineup.usable([...chosen, ...resolveEstimators(others)]);
  const { wake } = model;

  const K = (noise ?? classes)?.length ?? 0;
  const unpaired = applicable.filter(
    ({ record }) => (record.sleepShare && sleepNoise?.length !== K) || (record.filters && !ancestors),
  );
  const usable = applicable.filter((estimator) => !unpaired.includes(estimator));
  const normals = readRows(noise, K, wake.noise.counts.normal, 'noise');
  const discrete = readRows(classes, K, wake.noise.counts.uniform, 'classes');
  const rows = noiseRows(wake, K, wake.noise.order.toSorted(), (k) => [...normals(k), ...discrete(k)]);
  const sleepFor = (estimators: readonly Estimator[], count: number): Draws['sleep'] => {
    const isNeeded = estimators.length > 0 && model.parameters.some(({ side }) => side === 'phi');
    const draw = isNeeded ? lineup.sleep.draw : undefined;
    if (!draw) return undefined;
    const { order } = draw.noise;
    return { draw, rows: noiseRows(draw, count, order, readRows(sleepNoise, count, order.length, 'sleepNoise')) };
  };

  const awake = usable.filter(({ record }) => !record.sleeps && !record.filters);
  const draws = {
    wake: { draw: wake, rows },
    sleep: sleepFor(
      awake.filter(({ record }) => record.sleepShare),
      K,
    ),
  };
  const evaluation = await evaluateOnce(model, awake, K, draws, backend);

  const asleep = usable.filter(({ record }) => record.sleeps);
  const count = sleepNoise?.length ?? 0;
  const sleep = sleepFor(asleep, count);
  if (sleep)
    Object.assign(evaluation.gradients, (await evaluateOnce(model, asleep, count, { sleep }, backend)).gradients);

  if (ancestors) {
    if (lineup.sequence.problem)
      throw new InputError(`ancestors: a particle filter cannot run this program. ${lineup.sequence.problem}`);
    const { rows: own, places } = givenRows(model.sequence(), normals, ancestors, K);
    const filtered = await evaluateOnce(
      model,
      usable.filter(({ record }) => record.filters),
      K,
      { filter: { rows: own } },
      backend,
      places,
    );
    Object.assign(evaluation, filtered, { gradients: { ...evaluation.gradients, ...filtered.gradients } });
  }
  const unavailable = [
    ...lineup.unavailable(chosen.map(({ label, record }) => [label, record])),
    ...unpaired.map(({ label, record }) => ({
      estimator: label,
      reason: record.filters ? 'It needs "ancestors".' : `It needs "sleepNoise" with ${K} rows.`,
    })),
  ];
  return {
    ...evaluation,
    ...(unavailable.length > 0 && { unavailable }),
    ...(compare && { comparison: compareGradients(compare, evaluation.gradients) }),
  };
}
