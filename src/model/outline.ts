import { InputError } from '../errors.ts';
import type { Graph } from '../ir/graph.ts';
import { declaredType } from '../lang/declarations.ts';
import { Scope, type Variable } from '../lang/scope.ts';
import { translateBlock } from '../lang/statements.ts';
import type { Declaration } from '../lang/syntax.ts';
import { type BlockName, type Program, ProgramError } from '../lang/syntax.ts';
import { Translation } from '../lang/translation.ts';
import { callerOf } from '../lang/user-functions.ts';
import type { Value } from '../lang/value.ts';
import { declarationsIn } from '../lang/walk.ts';
import { formatCount, LIMITS } from '../limits.ts';
import { product } from '../math/arrays.ts';
import { AUTOMATIC_GUIDES, type AutomaticGuide } from './automatic-guides.ts';
import { freeType } from './constraints.ts';
import type { Declared } from './drawable.ts';
import { Inputs } from './inputs.ts';
import type { Layer } from './layers.ts';
import { collectLayers } from './layers.ts';
import type { ModelSource, Side } from './model.ts';

/** A program's variables, bound to the user's numbers. Each way of drawing samples builds its scopes from this. */
export class Outline {
  latentCount = 0;
  /** The latent that passes the limit. */
  private excess?: Declaration;
  readonly inputs: Inputs;
  readonly latents: readonly Declared[];
  /** The data and transformed data as given, with the checks that they need. */
  readonly dataScope: Scope;
  private readonly learnables: Readonly<Record<Side, readonly (Declared & { copies: readonly Value[] })[]>>;

  constructor(
    g: Graph,
    readonly program: Program,
    private readonly given: ModelSource,
  ) {
    this.dataScope = new Scope(new Translation(g, callerOf(program.functions), program.functions));
    this.inputs = new Inputs(given, this.dataScope);
    for (const declaration of declarationsIn(program, 'data')) this.inputs.declareData(declaration);
    this.transformData(this.dataScope);
    this.learnables = {
      theta: this.bindLearnables('model parameters', 'theta'),
      phi: this.bindLearnables('guide parameters', 'phi'),
    };
    this.latents = this.readLatents();
    const stray = program['guide parameters'];
    if (stray && !program.guide && given.guide !== 'points')
      throw new ProgramError(stray.place, 'there are guide parameters but no guide block.');
    if (program.guide && given.guide === 'full-rank') {
      throw new InputError('guide: "full-rank" is for a program without a guide block, and this one has one.');
    }
  }

  /** The list that this translation's layers will go in, if the program is to have any. */
  layersOf(translation: Translation): readonly Layer[] {
    const layers: Layer[] = [];
    if (this.given.hasLayers) translation.onProduct = collectLayers(translation, this.inputs, layers);
    return layers;
  }

  /** Only a sequence may have more. */
  requireFewLatents(): void {
    if (!this.excess) return;
    const sequences = this.program.guide
      ? ` A guide that reads only the step before may have up to ${formatCount(LIMITS.sequenceSteps)} steps.`
      : '';
    throw new ProgramError(
      this.excess.place,
      `the program has more than the limit of ${formatCount(LIMITS.latents)} scalar latents.${sequences}`,
    );
  }

  /** A new root scope in which some of the data is replaced. */
  scopeWithData(translation: Translation, replaced: ReadonlyMap<string, Variable>): Scope {
    const scope = new Scope(translation);
    for (const { declaration, variable } of this.inputs.data) {
      scope.declare(declaration.name, declaration.place, replaced.get(declaration.name) ?? variable);
    }
    this.transformData(scope);
    return scope;
  }

  /** A scope below the data that holds θ, φ or (as copy 1) the twin of φ, and any latents that are given. */
  scopeWith(dataScope: Scope, side: Side, copy = 0, latents: readonly Variable[] = []): Scope {
    const scope = dataScope.child('it is transformed data');
    for (const { declaration, type, copies } of this.learnables[side]) {
      scope.declare(declaration.name, declaration.place, { type, value: copies[copy], readOnly: 'it is a parameter' });
    }
    for (const [n, variable] of latents.entries())
      scope.declare(this.latents[n].declaration.name, this.latents[n].declaration.place, variable);
    return scope;
  }

  automaticGuide(translation: Translation): AutomaticGuide {
    const discrete = this.latents.find(({ type }) => type.element === 'int')?.declaration;
    if (discrete)
      throw new ProgramError(
        discrete.place,
        `"${discrete.name}" is discrete, so the program needs a guide block that draws it.`,
      );
    const { place } = this.latents[0].declaration;
    const clash = (name: string): boolean => this.learnables.theta.some(({ declaration }) => declaration.name === name);
    const learn = (name: string, size: number): readonly [Value, Value] => {
      if (clash(name)) throw new ProgramError(place, `"${name}" names a parameter of both the model and the guide.`);
      return this.inputs.learnable(name, { element: 'vector', shape: [size] }, 'phi', place);
    };
    const types = this.latents.map(({ declaration, type }) => freeType(declaration, type));
    return AUTOMATIC_GUIDES[this.given.guide ?? 'mean-field'](translation, types, learn, place);
  }

  private transformData(scope: Scope): void {
    translateBlock(this.program['transformed data']?.body ?? [], scope, { name: 'transformed data' });
  }

  private bindLearnables(block: BlockName, side: Side): (Declared & { copies: readonly Value[] })[] {
    return declarationsIn(this.program, block).map((declaration) => {
      const { name, place, element, lower, upper, offset, multiplier, structure } = declaration;
      if (element === 'int')
        throw new ProgramError(place, `"${name}" is learned by gradients, so it cannot be an int.`);
      if (lower || upper || offset || multiplier || structure) {
        throw new ProgramError(
          place,
          `constraints on "${name}" are not supported. Learn an unbounded value and transform it, as in exp(logStd).`,
        );
      }
      if (this.inputs.isLearnable(name))
        throw new ProgramError(place, `"${name}" is already a parameter of the model or the guide.`);
      const type = declaredType(declaration, this.dataScope);
      return { declaration, type, copies: this.inputs.learnable(name, type, side, place) };
    });
  }

  private readLatents(): Declared[] {
    const latents = declarationsIn(this.program, 'parameters').map((declaration) => {
      const type = declaredType(declaration, this.dataScope);
      this.latentCount += product(freeType(declaration, type).shape);
      if (this.latentCount > LIMITS.latents) this.excess ??= declaration;
      const [steps, ...row] = type.shape;
      const mayBeSequence =
        this.program.guide &&
        steps <= LIMITS.sequenceSteps &&
        steps * product(row) <= LIMITS.workingValues &&
        product(row) <= LIMITS.latents;
      if (!mayBeSequence) this.requireFewLatents();
      return { declaration, type };
    });
    if (this.latentCount === 0)
      throw new InputError('The program has no latents: declare at least one in a parameters block.');
    return latents;
  }
}
