import { buildJob } from '../engine/job.ts';
import { Layout } from '../engine/layout.ts';
import { DeviceLimitError } from '../errors.ts';
import { CATALOGUE } from '../estimators/catalogue.ts';
import { resolveEstimator } from '../estimators/estimator.ts';
import { Lineup, steadyEstimator, type Unavailable } from '../estimators/lineup.ts';
import { sampleKernel } from '../gpu/kernels.ts';
import { PROFILES } from '../gpu/profile.ts';
import { parseProgram } from '../lang/parse.ts';
import { refuseUnsupported } from '../lang/unsupported.ts';
import { declarationsIn } from '../lang/walk.ts';
import { range } from '../math/arrays.ts';
import { compileModel } from '../model/compile.ts';
import type { ParameterRow } from '../studies/snr/tables.ts';
import { parseProblem } from './schema.ts';
import type { Problem } from './types.ts';
import { modelSourceOf } from './types.ts';

export interface Checked {
  /** The data variables that have yet to be given. While there are any, only syntax and names have been checked. */
  readonly needs: readonly string[];
  /** On the unconstrained scale. */
  readonly latents: number | null;
  readonly parameters: readonly ParameterRow[];
  /** The ids of the estimators that apply. */
  readonly estimators: readonly string[];
  readonly unavailable: readonly Unavailable[];
  /** The kernel that draws and weighs samples, as a hardware GPU gets it. Null where the program has none. */
  readonly wgsl: string | null;
  readonly warnings: readonly string[];
}

/** Compiles a program and runs nothing. It takes any experiment, and throws what `run` would for its program or data. */
export function check(input: Pick<Problem, 'model'> & Partial<Problem>): Checked {
  const problem = parseProblem(input);
  const program = parseProgram(problem.model.source);
  const needs = declarationsIn(program, 'data').map(({ name }) => name);
  if (needs.length > 0 && Object.keys({ ...problem.data, ...problem.examples }).length === 0) {
    refuseUnsupported(program);
    return { needs, latents: null, parameters: [], estimators: [], unavailable: [], wgsl: null, warnings: [] };
  }

  const model = compileModel(modelSourceOf(problem));
  const layout = new Layout(model, [1]);
  for (const side of ['theta', 'phi'] as const) layout.add(resolveEstimator(steadyEstimator(model)), side);
  // As for training, so that θ and φ need no sound values yet.
  const lanes = { seeds: [], shifts: [], examplesPerStep: 1, repeats: 1, step: 0 };
  const batch = range(model.exampleCount);
  const job = buildJob(
    model,
    layout,
    { wake: { draw: model.wake } },
    { batch, lanes, replicates: 1, seed: 1, keptLogWeights: 0, traced: [], tracedReplicates: 0 },
  );
  const unavailable = new Lineup(model).allUnavailable([]);
  const found = {
    needs: [],
    latents: model.latentCount,
    parameters: model.parameters.map(({ name, side, shape }) => ({ name, side, shape })),
    estimators: Object.keys(CATALOGUE).filter((id) => !unavailable.some(({ estimator }) => estimator === id)),
    unavailable,
  };
  try {
    return { ...found, wgsl: sampleKernel(job, job.passes[0], PROFILES.hardware).code, warnings: [] };
  } catch (error) {
    if (!(error instanceof DeviceLimitError)) throw error;
    return { ...found, wgsl: null, warnings: [`${error.message} It runs on the CPU.`] };
  }
}
