import { InputError } from '../../errors.ts';
import type { Input, Node, Write } from '../../ir/node.ts';
import { Source } from '../../ir/node.ts';
import type { Scope } from '../../lang/scope.ts';
import type { Check } from '../../lang/translation.ts';
import type { Value } from '../../lang/value.ts';
import { materialise } from '../../lang/value.ts';
import { formatCount, LIMITS } from '../../limits.ts';
import { range } from '../../math/arrays.ts';
import type { Draw } from '../model.ts';
import { NoiseSource } from '../noise.ts';
import type { Outline } from '../outline.ts';
import { densityOfStep, proposeStep, stateSizeOf, stepCount } from './blocks.ts';
import { stateIn, writesOf } from './window.ts';

/** One step of a particle filter. The step's number is bound as if each step were an example. */
export interface Sequence extends Draw {
  readonly steps: number;
  readonly stateSize: number;
  /** The state before. States are held as distances from `centre`, so that f32 keeps their digits. */
  readonly parent: Input;
  readonly state: readonly Write[];
  readonly centre: readonly Write[];
  /** The model's own part of the step, at a point that holds the state and then the one before. */
  joint(): { readonly point: Input; readonly logDensity: Node; readonly checks: readonly Check[] };
}

/** Throws the reason, with its line, where a program is no such sequence. */
export function compileSequence(outline: Outline): Sequence {
  const { latents, inputs } = outline;
  const { g, bindings } = outline.dataScope.translation;
  const [steps, stateSize] = [stepCount(outline), stateSizeOf(outline)];
  if (bindings.some(({ input }) => input.sources & Source.example) || inputs.exampleCount > 1)
    throw new InputError('It filters one sequence, and this experiment has "examples".');
  if (steps > LIMITS.sequenceSteps)
    throw new InputError(`It has a limit of ${formatCount(LIMITS.sequenceSteps)} steps.`);
  g.stepsLeft = LIMITS.translationSteps;
  const [counter, parent, noise] = [g.input(1, Source.example), g.input(0, Source.noise), new NoiseSource(g)];
  const now = g.toInteger(g.load(counter, 0));
  const freshScope = (): Scope => outline.scopeWithData(outline.dataScope.translation.fresh(), new Map());
  noise.take('normal', { element: 'real', shape: [stateSize] });

  const noDraws = g.table(stateSize, []);
  const first = proposeStep(outline, freshScope(), now, stateIn(g, latents, noDraws), noDraws).state;
  const atStart = (node: Node): Node =>
    g.detach(g.rewrite([node], (part) => (part === g.load(counter, 0) ? g.real(0) : undefined))[0]);
  const centre = first.map(
    (value, n): Value =>
      materialise(g, { ...value, at: (at) => (latents[n].declaration.lower ? g.real(0) : atStart(value.at(at))) }),
  );
  const moved = (state: readonly Value[], sign: number): Value[] =>
    state.map((value, n) => ({ ...value, at: (at) => g.add(value.at(at), g.mul(centre[n].at(at), sign)) }));

  const scope = freshScope();
  const previous = moved(stateIn(g, latents, parent), 1);
  const { state, logDensity } = proposeStep(outline, scope, now, previous, noise.inputs.normal);
  const logWeight = g.sub(densityOfStep(outline, scope, now, previous, state), logDensity);
  bindings.push({ input: counter, values: Float64Array.from(range(steps)) });
  return {
    steps,
    stateSize,
    parent,
    noise,
    logWeight,
    checks: scope.translation.checks,
    state: writesOf(g, moved(state, -1)),
    centre: writesOf(g, centre),
    joint: () => {
      const [point, own] = [g.input(0, Source.noise), freshScope()];
      return {
        point,
        logDensity: densityOfStep(outline, own, now, stateIn(g, latents, point, stateSize), stateIn(g, latents, point)),
        checks: own.translation.checks,
      };
    },
  };
}
