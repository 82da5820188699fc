import { Graph, TooLong } from '../ir/graph.ts';
import { isNoisy, type Node, postOrder } from '../ir/node.ts';
import { parseProgram } from '../lang/parse.ts';
import type { Scope } from '../lang/scope.ts';
import { MODEL_RULES, translateBlock } from '../lang/statements.ts';
import type { Program } from '../lang/syntax.ts';
import { refuseUnsupported } from '../lang/unsupported.ts';
import type { Value } from '../lang/value.ts';
import { LIMITS } from '../limits.ts';
import { constrain } from './constraints.ts';
import { type Declared, Drawable } from './drawable.ts';
import { groupRows } from './grouped-rows.ts';
import type { Model, ModelSource } from './model.ts';
import { NoiseSource } from './noise.ts';
import { Outline } from './outline.ts';
import { compileSequence } from './sequence/sequence.ts';
import { drawSequence } from './sequence/whole.ts';
import { compileSleep } from './sleep.ts';
import { drawWrittenGuide, scoreWrittenGuide } from './written-guide.ts';

// Unrolled code keeps its values in locals, which is several times faster than indexing arrays. But the time that a
// shader takes to compile grows faster than its length, so a program that comes out long is unrolled less.
const UNROLL_EXTENTS = [48, 8];
const MOST_UNROLLED_OPERATIONS = 1_000;
const MOST_UNROLLING_STEPS = 200_000;

/** Translates a program, with its data, into the log weight of one sample. */
export function compileModel(given: ModelSource): Model {
  const parsed = parseProgram(given.source);
  refuseUnsupported(parsed);
  const program = given.guide === 'points' ? { ...parsed, guide: undefined } : parsed;
  const attempt = (extent: number, steps: number): Model => {
    const g = Object.assign(new Graph(extent), { stepsLeft: steps });
    const model = translateProgram(program, given, g);
    g.stepsLeft = LIMITS.translationSteps;
    return model;
  };
  for (const extent of given.hasLayers ? [] : UNROLL_EXTENTS) {
    try {
      const model = attempt(extent, MOST_UNROLLING_STEPS);
      if (postOrder([model.wake.logWeight], isNoisy).filter(isNoisy).length <= MOST_UNROLLED_OPERATIONS) return model;
    } catch (error) {
      if (!(error instanceof TooLong)) throw error;
    }
  }
  return attempt(1, LIMITS.translationSteps);
}

/** Makes something when it is first asked for, and then gives the same, or throws the same. */
function once<Made>(make: () => Made): () => Made {
  let outcome: { made: Made } | { error: unknown } | undefined;
  return () => {
    try {
      outcome ??= { made: make() };
    } catch (error) {
      outcome = { error };
    }
    if ('error' in outcome) throw outcome.error;
    return outcome.made;
  };
}

function translateProgram(program: Program, given: ModelSource, g: Graph): Model {
  const outline = new Outline(g, program, given);
  const { inputs, latents, dataScope } = outline;
  const noise = new NoiseSource(g);
  const layers = outline.layersOf(dataScope.translation);
  const guide = drawFromGuide(outline, noise, given.classesGiven ?? false);
  inputs.refuseStrays();

  const scope = outline.scopeWith(dataScope, 'theta');
  const jacobians = latents.map((latent, n) => declareLatent(latent, guide.values[n], !program.guide, scope));
  dataScope.translation.added = [];
  const transformed = translateBlock(program['transformed parameters']?.body ?? [], scope, {
    name: 'transformed parameters',
  });
  const logJoint = translateBlock(program.model?.body ?? [], scope.child('it is a transformed parameter'), MODEL_RULES);
  const reported = [...(program.parameters?.body ?? []), ...(program['transformed parameters']?.body ?? [])].filter(
    (statement) => statement.kind === 'declaration',
  );

  return {
    g,
    wake: {
      noise,
      logWeight: g.sub(g.total([transformed, groupRows(g, logJoint, inputs.bindings), ...jacobians]), guide.logDensity),
      checks: dataScope.translation.checks,
      outcomes: dataScope.translation.outcomes,
      layers,
    },
    sleep: once(() => compileSleep(outline)),
    sequence: once(() => compileSequence(outline)),
    resampling: { resampling: given.resampling, essThreshold: given.essThreshold },
    latents,
    latentCount: outline.latentCount,
    discreteLatent: latents.find(({ type }) => type.element === 'int')?.declaration.name,
    parameters: inputs.measured,
    held: inputs.held,
    reported: () => new Map(reported.map(({ name, place }) => [name, scope.read(name, place)])),
    hasWrittenGuide: program.guide !== undefined,
    bindings: inputs.bindings,
    exampleCount: inputs.exampleCount,
  };
}

function drawFromGuide(
  outline: Outline,
  noise: NoiseSource,
  classesGiven: boolean,
): { values: readonly Value[]; logDensity: Node } {
  const { program, latents, dataScope } = outline;
  if (!program.guide) return outline.automaticGuide(dataScope.translation).draw(noise);
  const drawables = latents.map((latent) => new Drawable(dataScope.g, latent));
  const variables = drawables.map(({ variable }) => variable);
  const sequence = drawSequence(outline, noise);
  if (!sequence) outline.requireFewLatents();
  for (const [n, value] of sequence?.entries() ?? []) variables[n].value = value;
  const noises = sequence
    ? undefined
    : drawWrittenGuide(
        program.guide,
        drawables,
        outline.scopeWith(dataScope, 'phi', 0, variables),
        noise,
        classesGiven,
      );
  const logDensity = scoreWrittenGuide(program.guide, outline.scopeWith(dataScope, 'phi', 1, variables), noises);
  return { values: variables.map(({ value }) => value as Value), logDensity };
}

/** Gives the model a latent on its constrained scale, and returns the log Jacobian of getting it there. */
function declareLatent(latent: Declared, drawn: Value, isUnconstrained: boolean, scope: Scope): Node {
  const { declaration, type } = latent;
  const { value, logJacobian } = isUnconstrained
    ? constrain(latent, drawn, scope)
    : { value: drawn, logJacobian: scope.g.real(0) };
  scope.declare(declaration.name, declaration.place, { type, value, readOnly: 'it is a latent' });
  return logJacobian;
}
