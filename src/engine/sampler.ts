// A sample's gradient is linear in a few noisy numbers, its features. So only features are weighted and added up over
// samples, and each sum is pulled back to θ and φ once for each estimate.

import { InputError } from '../errors.ts';
import type { Role } from '../estimators/record.ts';
import { separateCentres } from '../ir/affine.ts';
import { Hoister, type Region } from '../ir/hoist.ts';
import {
  type Index,
  type Input,
  isNoisy,
  isOperation,
  largestInputs,
  type Node,
  positions,
  Source,
} from '../ir/node.ts';
import { PolynomialSplitter } from '../ir/polynomial.ts';
import { type Adjoint, reverse } from '../ir/reverse.ts';
import { layOutTables, type Output, type Statement, schedule, work } from '../ir/schedule.ts';
import type { Check } from '../lang/scope.ts';
import { describeAt } from '../lang/syntax.ts';
import { formatCount, LIMITS } from '../limits.ts';
import type { Draw, Model, Parameter, Side } from '../model/model.ts';
import type { NoiseSource } from '../model/noise.ts';
import { type Feature, FeatureSet } from './features.ts';

export function sideOf(role: Role): Side {
  return role === 'theta' ? 'theta' : 'phi';
}

/** What `weigh` writes for each sample besides its features. The log weight is `offset + log_weight`. */
export const SAMPLE_FIELDS = ['log_weight', 'offset', 'fault'] as const;

/** A model as the routines that a backend runs. */
export interface Sampler {
  readonly model: Model;
  readonly noise: NoiseSource;
  readonly shared: Region;
  readonly perExample: Region;
  /** The part of the log weight that is the same for every sample of an example. */
  readonly offset: Node;
  /** log p(x), where the log weight is a polynomial in the noise and so has it in closed form. */
  readonly logEvidence?: Node;
  /** The checks that do not depend on the noise, for the host to make once. */
  readonly fixedChecks: readonly Check[];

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

/** Where each of one side's parameters starts in that side's gradient, and the size of the whole. */
export function layOutSide(model: Model, side: Side): { starts: Map<Parameter, number>; size: number } {
  const starts = new Map<Parameter, number>();
  let size = 0;
  for (const parameter of model.parameters.filter((candidate) => candidate.side === side)) {
    starts.set(parameter, size);
    size += parameter.input.size;
  }
  return { starts, size };
}

/** Schedules a routine, and refuses one that is too large to run. */
export function scheduleWithinLimits(outputs: readonly Output[]): Statement[] {
  const statements = schedule(outputs);
  if (work(statements) > LIMITS.workPerSample) {
    throw new InputError(
      `One sample of this program takes more than the limit of ${formatCount(LIMITS.workPerSample)} operations.`,
    );
  }
  return statements;
}

function requireRoom(routine: readonly Statement[], featureCount: number): void {
  if (layOutTables(routine, featureCount).end <= LIMITS.workingValues) return;
  const limit = formatCount(LIMITS.workingValues);
  throw new InputError(`One sample of this program holds more than the limit of ${limit} working values.`);
}

/** The first of each set of checks that test the same thing. */
function distinctChecks(checks: readonly Check[]): Check[] {
  const seen = new Set<Node>();
  return checks.filter(({ failures }) => !seen.has(failures) && seen.add(failures));
}

/** Differentiates the log weight as far as the first values that do not depend on the noise. */
function adjointsAtCut({ g }: Model, logWeight: Node, roles: ReadonlySet<Role>): readonly Adjoint[] {
  const learnable = [...roles].reduce((sources, role) => sources | Source[role], 0);
  const largest = largestInputs([logWeight], (input) => (input.sources & learnable) !== 0);
  const isCut = (node: Node, loops: readonly Index[]): boolean => {
    if (isNoisy(node)) return false;
    if (node.kind === 'load' && node.args[0].kind === 'input') return true;
    // Cutting at X * beta would keep a sum for every row, where cutting at beta keeps one for each column.
    return loops.length === node.free.length && positions(loops) <= (largest.get(node) ?? 0);
  };
  return reverse(g, [{ node: logWeight, loops: [], value: g.real(1) }], learnable, isCut).stopped;
}

/** Compiles the gradients of these roles. What each new kind of faulty sample means is added to `faults`. */
export function buildSampler(model: Model, draw: Draw, wanted: ReadonlySet<Role>, faults: string[]): Sampler {
  const { g } = model;
  const { noise } = draw;
  const originals = new Map<Node, Node>(model.parameters.map(({ input, twin }) => [twin, input]));
  // Twins and detached values only steer differentiation. Without them, much cancels.
  const plain = (nodes: readonly Node[]): Node[] =>
    g.transform(nodes, (node, args) => (isOperation(node, 'detach') ? args[0] : originals.get(node)));
  const splitter = new PolynomialSplitter(g, noise.inputs.normal);
  const hoister = new Hoister(g);
  const features = new FeatureSet(g, splitter);
  const [sample, gradient] = [g.input(0, Source.noise), g.input(0, Source.noise)];

  function finish(outputs: readonly Output[]): Statement[] {
    const roots = plain(outputs.flatMap(({ at, value }) => [at, value]));
    const nodes = hoister.hoist(separateCentres(g, roots, noise.inputs.normal));
    return scheduleWithinLimits(outputs.map((output, n) => ({ ...output, at: nodes[2 * n], value: nodes[2 * n + 1] })));
  }

  const cut = adjointsAtCut(model, draw.logWeight, wanted);
  const seeds = plain(cut.map(({ value }) => value)).map((value, n) => {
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
    return finish(outputs);
  }

  const failures = plain(draw.checks.map((check) => check.failures));
  const checks = distinctChecks(draw.checks.map((check, n) => ({ ...check, failures: failures[n] })));
  const noisyChecks = checks.filter((check) => isNoisy(check.failures));
  // Numbered from the end, so that the highest fault is the earliest in the program.
  const fault = noisyChecks.reduceRight<Node>(
    (later, { failures: count, place, problem }) => g.ifLess(0, count, faults.push(describeAt(place, problem)), later),
    g.real(0),
  );
  const logWeight = splitter.split(plain([draw.logWeight])[0]);
  const fields = { log_weight: splitter.noisyPart(logWeight), offset: logWeight.constant, fault };
  const weigh = finish([
    ...SAMPLE_FIELDS.map(
      (name, at): Output => ({ target: sample, mode: 'set', loops: [], at: g.int(at), value: fields[name] }),
    ),
    ...features.outputs(),
  ]);
  const pullBacks = { path: pullBack('path'), score: pullBack('score'), theta: pullBack('theta') };
  for (const routine of [weigh, ...Object.values(pullBacks)]) requireRoom(routine, features.count);

  return {
    model,
    shared: hoister.shared,
    perExample: hoister.perExample,
    noise,
    offset: logWeight.constant,
    logEvidence: noisyChecks.length === 0 ? splitter.logMeanExp(logWeight, noise.counts.normal) : undefined,
    fixedChecks: checks.filter((check) => !isNoisy(check.failures)),
    features: features.all,
    featureCount: features.count,
    weigh,
    pullBacks,
    sample,
    featureValues: features.values,
    gradient,
  };
}
