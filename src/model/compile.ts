import { Graph } from '../ir/graph.ts';
import { isNoisy, type Node, postOrder } from '../ir/node.ts';
import { parseProgram } from '../lang/parse.ts';
import type { Scope } from '../lang/scope.ts';
import { declaredBounds, logDensityOf, translateBlock } from '../lang/statements.ts';
import type { Program } from '../lang/syntax.ts';
import { materialise, type Value } from '../lang/value.ts';
import { type Constrained, constrain } from './constraints.ts';
import { type Declared, Drawable } from './drawable.ts';
import type { Model, ModelSource } from './model.ts';
import { NoiseSource } from './noise.ts';
import { Outline } from './outline.ts';
import { compileSleep } from './sleep.ts';
import { drawWrittenGuide, scoreWrittenGuide } from './written-guide.ts';

// Unrolled code keeps its values in locals, which is several times faster than indexing arrays. But the time that a
// shader takes to compile grows faster than its length, so a program that comes out long is unrolled less.
const UNROLL_EXTENTS = [48, 8, 1];
const MOST_UNROLLED_OPERATIONS = 1_000;

/** Translates a program, with its data, into the log weight of one sample. */
export function compileModel(given: ModelSource): Model {
  const parsed = parseProgram(given.source);
  const program = given.guide === 'points' ? { ...parsed, guide: undefined } : parsed;
  for (let attempt = 0; ; attempt++) {
    const model = translateProgram(program, given, new Graph(UNROLL_EXTENTS[attempt]));
    const operations = postOrder([model.wake.logWeight], isNoisy).filter(isNoisy).length;
    if (operations <= MOST_UNROLLED_OPERATIONS || attempt === UNROLL_EXTENTS.length - 1) return model;
  }
}

function translateProgram(program: Program, given: ModelSource, g: Graph): Model {
  const outline = new Outline(g, program, given);
  const { inputs, latents, dataScope } = outline;
  const noise = new NoiseSource(g);
  const guide = drawFromGuide(outline, noise, given.classesGiven ?? false);
  inputs.refuseStrays();

  const scope = outline.scopeWith(dataScope, 'theta');
  const jacobians = latents.map((latent, n) => declareLatent(latent, guide.values[n], !program.guide, scope));
  translateBlock(program['transformed parameters']?.body ?? [], scope, { name: 'transformed parameters' });
  const rules = { name: 'model', tilde: logDensityOf, allowsTarget: true };
  const logJoint = translateBlock(program.model?.body ?? [], scope.child('it is a transformed parameter'), rules);
  const reported = [...(program.parameters?.body ?? []), ...(program['transformed parameters']?.body ?? [])].filter(
    (statement) => statement.kind === 'declaration',
  );
  return {
    g,
    wake: {
      noise,
      logWeight: g.sub(g.total([logJoint, ...jacobians]), guide.logDensity),
      checks: dataScope.translation.checks,
    },
    sleep: () => compileSleep(outline),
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
  const noises = drawWrittenGuide(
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
function declareLatent({ declaration, type }: Declared, drawn: Value, isUnconstrained: boolean, scope: Scope): Node {
  const { g, translation } = scope;
  const { name, place } = declaration;
  const { lower, upper } = isUnconstrained ? declaredBounds(declaration, type, scope) : {};
  const constrained = (at: readonly Node[]): Constrained => {
    const [from, to] = [lower?.at(at), upper?.at(at)];
    if (from && to)
      translation.requireLess(from, to, place, `the lower bound of "${name}" must be below its upper bound.`);
    return constrain(g, drawn.at(at), from, to);
  };
  const value = lower || upper ? materialise(g, { ...type, at: (at) => constrained(at).value }) : drawn;
  scope.declare(name, place, { type, value, readOnly: 'it is a latent' });
  return g.sum(type.shape, (at) => constrained(at).logJacobian);
}
