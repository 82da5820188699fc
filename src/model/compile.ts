import { InputError } from '../errors.ts';
import { Graph } from '../ir/graph.ts';
import { type Input, type Node, Source } from '../ir/node.ts';
import { parseProgram } from '../lang/parse.ts';
import { Scope, Translation } from '../lang/scope.ts';
import { declaredBounds, declaredType, logDensityOf, translateBlock } from '../lang/statements.ts';
import { type BlockName, type Declaration, type Program, ProgramError, unsupported } from '../lang/syntax.ts';
import { materialise, type Value } from '../lang/value.ts';
import { formatCount, LIMITS } from '../limits.ts';
import { product } from '../math/arrays.ts';
import { type Constrained, constrain } from './constraints.ts';
import { type GuideDraw, type Latent, meanFieldGuide, writtenGuide } from './guides.ts';
import { Inputs } from './inputs.ts';
import type { Model, ModelSource, Side } from './model.ts';

/** Translates a program, with its data, into the log weight of one sample. */
export function compileModel(given: ModelSource): Model {
  const program = parseProgram(given.source);
  const translation = new Translation(new Graph());
  const { g } = translation;
  const dataScope = new Scope(translation);
  const inputs = new Inputs(given, dataScope);
  for (const declaration of declarationsIn(program, 'data')) inputs.declareData(declaration);
  translateBlock(program['transformed data']?.body ?? [], dataScope, { name: 'transformed data' });

  const modelScope = dataScope.child('it is transformed data');
  declareLearnables(declarationsIn(program, 'model parameters'), 'theta', inputs, [modelScope]);
  const { latents, size } = readLatents(program, modelScope);
  const noise = g.input(size, Source.noise);
  const guide = drawFromGuide(program, latents, noise, inputs, dataScope);
  inputs.refuseStrays();

  const jacobians = latents.map((latent) => declareLatent(latent, guide, modelScope));
  translateBlock(program['transformed parameters']?.body ?? [], modelScope, { name: 'transformed parameters' });
  const logJoint = translateBlock(program.model?.body ?? [], modelScope.child('it is a transformed parameter'), {
    name: 'model',
    tilde: logDensityOf,
    allowsTarget: true,
  });
  return {
    g,
    noise,
    logWeight: g.sub(g.total([logJoint, ...jacobians]), guide.logDensity),
    checks: translation.checks,
    parameters: inputs.measured,
    bindings: inputs.bindings,
    exampleCount: inputs.exampleCount,
  };
}

function declarationsIn(program: Program, block: BlockName): Declaration[] {
  return (program[block]?.body ?? []).map((statement) => {
    if (statement.kind === 'declaration' && !statement.initial) return statement;
    throw new ProgramError(statement.place, `the ${block} block holds only declarations, without values.`);
  });
}

/** Declares θ in one scope, or φ in one and its twin in a second. */
function declareLearnables(
  declarations: readonly Declaration[],
  side: Side,
  inputs: Inputs,
  scopes: readonly Scope[],
): void {
  for (const declaration of declarations) {
    const { name, place, element, lower, upper } = declaration;
    if (element === 'int') throw new ProgramError(place, `"${name}" is learned by gradients, so it cannot be an int.`);
    if (lower || upper) {
      throw new ProgramError(
        place,
        `bounds on "${name}" are not supported. Learn an unbounded value and transform it, as in exp(logStd).`,
      );
    }
    const type = declaredType(declaration, scopes[0]);
    const copies = inputs.learnable(name, type, side, place);
    for (const [n, scope] of scopes.entries())
      scope.declare(name, place, { type, value: copies[n], readOnly: 'it is a parameter' });
  }
}

function readLatents(program: Program, scope: Scope): { latents: Latent[]; size: number } {
  let size = 0;
  const latents = declarationsIn(program, 'parameters').map((declaration) => {
    if (declaration.element === 'int') throw unsupported(declaration.place, 'a discrete latent');
    const type = declaredType(declaration, scope);
    size += product(type.shape);
    if (size > LIMITS.latents) {
      throw new ProgramError(
        declaration.place,
        `the program has more than the limit of ${formatCount(LIMITS.latents)} scalar latents.`,
      );
    }
    return { declaration, type };
  });
  if (size === 0) throw new InputError('The program has no latents: declare at least one in a parameters block.');
  return { latents, size };
}

function drawFromGuide(
  program: Program,
  latents: readonly Latent[],
  noise: Input,
  inputs: Inputs,
  dataScope: Scope,
): GuideDraw {
  if (program.guide) {
    const scopes = [dataScope.child('it is transformed data'), dataScope.child('it is transformed data')];
    declareLearnables(declarationsIn(program, 'guide parameters'), 'phi', inputs, scopes);
    return writtenGuide(program.guide, latents, noise, scopes);
  }
  const stray = program['guide parameters'];
  if (stray) throw new ProgramError(stray.place, 'there are guide parameters but no guide block.');
  return meanFieldGuide(latents, noise, inputs, dataScope, latents[0].declaration.place);
}

/** Gives the model a latent on its constrained scale, and returns the log Jacobian of getting it there. */
function declareLatent(latent: Latent, guide: GuideDraw, scope: Scope): Node {
  const { g, translation } = scope;
  const { declaration, type } = latent;
  const { name, place } = declaration;
  const drawn = guide.values.get(latent) as Value;
  const { lower, upper } = guide.unconstrained ? declaredBounds(declaration, type, scope) : {};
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
