// A sample's gradient is linear in a few noisy numbers, its features. So only features are weighted and added up over
// samples, and each sum is pulled back to θ and φ once for each estimate.

import type { Role } from '../estimators/record.ts';
import type { Graph } from '../ir/graph.ts';
import { type Index, type Input, isNoisy, LEARNED, largestInputs, type Node, positions, Source } from '../ir/node.ts';
import { listed } from '../ir/outputs.ts';
import type { Derivatives } from '../ir/reverse.ts';
import { type Adjoint, reverse } from '../ir/reverse.ts';
import { requireRoom } from '../ir/room.ts';
import type { Output, Statement } from '../ir/schedule.ts';
import type { Draw, Model } from '../model/model.ts';
import type { NoiseSource } from '../model/noise.ts';
import { type Feature, FeatureSet } from './features.ts';
import type { Prologue } from './prepare.ts';
import { plain, RoutineBuilder } from './routines.ts';
import { layOutSide, sideOf, sourcesOf } from './sides.ts';

/** What `weigh` writes for each sample besides its features. The log weight is `offset + log_weight`. */
export const SAMPLE_FIELDS = ['log_weight', 'offset', 'fault'] as const;

/** A model as the routines that a backend runs. */
export interface Sampler extends Prologue {
  readonly noise: NoiseSource;
  /** Set when each lane has θ and φ of its own. */
  readonly follow?: ReturnType<RoutineBuilder['followShifts']>;
  readonly features: readonly Feature[];
  readonly featureCount: number;
  /** Reads the noise and the regions, and writes `sample` and `featureValues`. */
  readonly weigh: readonly Statement[];
  /** Read weighted sums of features from `featureValues` and the regions, and add to `gradient`. */
  readonly pullBacks: Readonly<Record<Role, readonly Statement[]>>;
  readonly sample: Input;
  readonly featureValues: Input;
  readonly gradient: Input;
}

/** Differentiates as far as the first values that do not depend on the noise. */
export function reverseToCut(g: Graph, seeds: readonly Adjoint[], roles: ReadonlySet<Role>): Derivatives {
  const learnable = sourcesOf(roles);
  const largest = largestInputs(
    seeds.map(({ node }) => node),
    (input) => (input.sources & learnable) !== 0,
  );
  const isCut = (node: Node, loops: readonly Index[]): boolean => {
    if (isNoisy(node)) return false;
    if (node.kind === 'load' && node.args[0].kind === 'input') return true;
    // Cutting at X * beta would keep a sum for every row, where cutting at beta keeps one for each column.
    return loops.length === node.free.length && positions(loops) <= (largest.get(node) ?? 0);
  };
  return reverse(g, seeds, learnable, isCut);
}

/** What a sampler may do besides weighing: differentiate something other than the log weight, and write more. */
export interface Extension {
  readonly objective: Node;
  readonly deviations: readonly Input[];
  /** Makes the routine that weighs, from the outputs that it would have had. */
  readonly finish: (builder: RoutineBuilder, fields: Output[], features: Output[]) => Statement[];
}

/** Compiles the gradients of these roles. What each new kind of faulty sample means is added to `faults`. */
export function buildSampler(
  model: Model,
  draw: Draw,
  wanted: ReadonlySet<Role>,
  faults: string[],
  hasLanes: boolean,
  extension?: Extension,
): Sampler {
  const { g } = model;
  const { noise } = draw;
  const builder = new RoutineBuilder(model, noise.inputs.normal, hasLanes ? LEARNED : 0, extension?.deviations);
  const { splitter } = builder;
  const features = new FeatureSet(g, splitter);
  const [sample, gradient] = [g.input(0, Source.noise), g.input(0, Source.noise)];

  const cut = reverseToCut(
    g,
    [{ node: extension?.objective ?? draw.logWeight, loops: [], value: g.real(1) }],
    wanted,
  ).stopped;
  const seeds = plain(
    model,
    cut.map(({ value }) => value),
  ).map((value, n) => {
    const roles = [...wanted].filter((role) => cut[n].node.sources & Source[role]);
    return { ...cut[n], value: features.sumOf(value, roles) };
  });

  function pullBack(role: Role): Statement[] {
    // The twin enters the log weight through -log q, so the score is minus the derivative in it.
    const signed = role === 'score' ? seeds.map((seed) => ({ ...seed, value: g.neg(seed.value) })) : seeds;
    const { inputs } = reverse(g, wanted.has(role) ? signed : [], Source[role]);
    const outputs = [...layOutSide(model, sideOf(role)).starts].flatMap(([{ input, twin }, start]) =>
      (inputs.get(role === 'score' ? twin : input) ?? []).map(
        (write): Output => ({ ...write, at: g.add(write.at, start), target: gradient, mode: 'add' }),
      ),
    );
    return builder.finish(outputs);
  }

  const { fixedChecks, fault } = builder.sortChecks(draw.checks, faults);
  const logWeight = splitter.split(plain(model, [draw.logWeight])[0]);
  const fields = { log_weight: splitter.noisyPart(logWeight), offset: logWeight.constant, fault };
  const own = listed(
    g,
    sample,
    SAMPLE_FIELDS.map((name) => fields[name]),
  );
  const weigh = extension?.finish(builder, own, features.outputs()) ?? builder.finish([...own, ...features.outputs()]);
  const [elbo, logEvidence] =
    (!extension && !isNoisy(fault) && splitter.expectations(logWeight, noise.counts.normal)) || [];
  const pullBacks = { path: pullBack('path'), score: pullBack('score'), theta: pullBack('theta') };
  for (const routine of [weigh, ...Object.values(pullBacks)]) requireRoom(routine, features.count);

  return {
    model,
    regions: builder.regions,
    follow: hasLanes ? builder.followShifts() : undefined,
    noise,
    offset: logWeight.constant,
    elbo,
    logEvidence,
    fixedChecks,
    features: features.all,
    featureCount: features.count,
    weigh,
    pullBacks,
    sample,
    featureValues: features.values,
    gradient,
  };
}
