import { type Input, isConstant, type Node } from '../ir/node.ts';
import { DISTRIBUTIONS, type Distribution } from '../lang/distributions.ts';
import type { Scope, Variable } from '../lang/scope.ts';
import { declaredBounds, distributionOf, logDensityOf, translateBlock } from '../lang/statements.ts';
import { type Block, type Declaration, type Place, ProgramError, type Tilde, unsupported } from '../lang/syntax.ts';
import { materialise, storedIn, type Type, type Value } from '../lang/value.ts';
import { product } from '../math/arrays.ts';
import type { Inputs } from './inputs.ts';

export interface Latent {
  readonly declaration: Declaration;
  readonly type: Type;
}

/** One draw of every latent, and its log density under the guide. */
export interface GuideDraw {
  readonly values: ReadonlyMap<Latent, Value>;
  readonly logDensity: Node;
  /** Whether the values still have to be mapped into their bounds. */
  readonly unconstrained: boolean;
}

/** Independent Gaussians over the unconstrained latents, in declaration order. */
export function meanFieldGuide(
  latents: readonly Latent[],
  noise: Input,
  inputs: Inputs,
  { g }: Scope,
  place: Place,
): GuideDraw {
  const type: Type = { element: 'vector', shape: [noise.size] };
  const [mean, meanTwin] = inputs.learnable('mean', type, 'phi', place);
  const [logStd, logStdTwin] = inputs.learnable('logStd', type, 'phi', place);
  const values = new Map<Latent, Value>();
  const densities: Node[] = [];
  let start = 0;
  for (const latent of latents) {
    const { shape } = latent.type;
    const first = start;
    const flat = (indices: readonly Node[]): Node[] => [g.add(g.offset(indices, shape), first)];
    const draw = (at: Node[]): Node => g.add(mean.at(at), g.mul(g.exp(logStd.at(at)), g.load(noise, at[0])));
    const density = (at: Node[]): Node =>
      DISTRIBUTIONS.normal.logDensity(g, draw(at), meanTwin.at(at), g.exp(logStdTwin.at(at)));
    values.set(latent, materialise(g, { ...latent.type, at: (indices) => draw(flat(indices)) }));
    densities.push(g.sum(shape, (indices) => density(flat(indices))));
    start += product(shape);
  }
  return { values, logDensity: g.total(densities), unconstrained: true };
}

function requireSameSupport(
  { declaration, type }: Latent,
  { support }: Distribution,
  statement: Tilde,
  scope: Scope,
): void {
  const { lower, upper } = declaration;
  const isPositive = (): boolean => {
    const bound = declaredBounds(declaration, type, scope).lower?.at(type.shape.map(() => scope.g.int(0)));
    return bound !== undefined && isConstant(bound, 0);
  };
  if (!upper && (support.above === 0 ? isPositive() : !lower)) return;
  const needed = support.above === 0 ? 'with <lower=0> alone' : 'without bounds';
  throw new ProgramError(
    statement.place,
    `the support of ${statement.distribution} does not match "${declaration.name}": it needs a latent declared ${needed}.`,
  );
}

/**
 * Translates the guide block twice: with φ to draw the latents, and with its twin for their density.
 * Only φ itself is frozen in the second pass, so a later layer still passes its path term to an earlier one.
 */
export function writtenGuide(
  block: Block,
  latents: readonly Latent[],
  noise: Input,
  [drawing, scoring]: readonly Scope[],
): GuideDraw {
  const { g } = drawing;
  const values = new Map<Latent, Value>();
  const variables = new Map<Latent, Variable>();
  const readOnly = 'it is a latent';
  for (const latent of latents) {
    const variable = { type: latent.type, readOnly, unset: 'is read before the guide draws it' };
    variables.set(latent, variable);
    for (const scope of [drawing, scoring]) scope.declare(latent.declaration.name, latent.declaration.place, variable);
  }
  let drawn = 0;

  function draw(statement: Tilde, scope: Scope, inLoop: boolean): Node {
    const { variate, place } = statement;
    if (inLoop || variate.kind === 'index') throw unsupported(place, 'a guide that draws a latent element by element');
    const latent = latents.find(({ declaration }) => variate.kind === 'name' && variate.name === declaration.name);
    if (!latent) throw new ProgramError(variate.place, 'the left side of "~" in a guide must be a latent.');
    if (values.has(latent)) throw new ProgramError(place, `the guide draws "${latent.declaration.name}" twice.`);
    const distribution = distributionOf(statement, scope);
    const value = materialise(g, distribution.draw(storedIn(g, latent.type, noise, drawn)));
    requireSameSupport(latent, distribution.family, statement, scope);
    values.set(latent, value);
    (variables.get(latent) as Variable).value = value;
    drawn += product(latent.type.shape);
    return g.real(0);
  }

  translateBlock(block.body, drawing, { name: 'guide', tilde: draw });
  const missing = latents.find((latent) => !values.has(latent));
  if (missing) throw new ProgramError(block.place, `the guide never draws "${missing.declaration.name}".`);
  const logDensity = translateBlock(block.body, scoring, { name: 'guide', tilde: logDensityOf });
  return { values, logDensity, unconstrained: false };
}
