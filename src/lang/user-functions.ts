// A program's own functions. Each call is written out where it stands.
import { lookUp } from '../errors.ts';
import { LIMITS } from '../limits.ts';
import { converted } from './assignments.ts';
import { FUNCTIONS } from './functions/index.ts';
import { choose } from './logic.ts';
import { Scope } from './scope.ts';
import { type BlockRules, MODEL_RULES, translateBlock } from './statements.ts';
import { ProgramError, type Signature, type Statement, type UserFunction, unsupported } from './syntax.ts';
import type { Call, Translation } from './translation.ts';
import { arrayRank, describeType, materialise, type Value, VOID } from './value.ts';
import { contains } from './walk.ts';

/** Moves whatever follows a branch that may return into its sides, so that a `return` is always the last thing run. */
function returningLast(body: readonly Statement[], translation: Translation): readonly Statement[] {
  const first = body.findIndex((statement) => contains(statement, 'return'));
  if (first < 0) return body;
  const [before, statement, rest] = [body.slice(0, first), body[first], body.slice(first + 1)];
  if (statement.kind === 'block')
    return [...before, { ...statement, body: returningLast([...statement.body, ...rest], translation) }];
  if (statement.kind === 'for') throw unsupported(statement.place, 'a "return" inside a loop');
  if (statement.kind !== 'if') return [...before, statement];
  translation.countStatement(statement.place);
  const side = (own: Statement): Statement => ({
    kind: 'block',
    place: own.place,
    body: returningLast([own, ...rest], translation),
  });
  return [...before, { ...statement, yes: side(statement.yes), no: side(statement.no) }];
}

/** Whether every path through a statement rejects or returns a value. Nothing may follow its `return`s. */
function alwaysAnswers(statement: Statement): boolean {
  if (statement.kind === 'block') return statement.body.some(alwaysAnswers);
  if (statement.kind === 'if') return alwaysAnswers(statement.yes) && alwaysAnswers(statement.no);
  return statement.kind === 'reject' || (statement.kind === 'return' && statement.value !== undefined);
}

function fits({ element, arrayRank: rank }: Signature, value: Value): boolean {
  return rank === arrayRank(value) && (element === value.element || (element === 'real' && value.element === 'int'));
}

/** The one that takes these arguments with the fewest promotions. */
function overloadFor(
  name: string,
  overloads: readonly UserFunction[],
  args: readonly Value[],
  call: Call,
): UserFunction {
  const promotions = ({ parameters }: UserFunction): number =>
    parameters.filter(({ element }, n) => element !== args[n].element).length;
  const [best, next] = overloads
    .filter(({ parameters }) => parameters.length === args.length && parameters.every((own, n) => fits(own, args[n])))
    .sort((a, b) => promotions(a) - promotions(b));
  const types = `(${args.map(describeType).join(', ')})`;
  if (!best) throw new ProgramError(call.place, `${name} cannot take ${types}.`);
  // Stan would take a built-in function that needs no promotion.
  if ((next && promotions(next) === promotions(best)) || (promotions(best) > 0 && lookUp(FUNCTIONS, name)))
    throw new ProgramError(call.place, `${name}${types} is ambiguous: two definitions fit it.`);
  return best;
}

function asDeclared(call: Call, what: string, signature: Signature, value: Value): Value {
  if (!fits(signature, value)) throw new ProgramError(call.place, `${what} cannot be ${describeType(value)}.`);
  const element = signature.element === 'real' ? 'real' : value.element;
  return materialise(call.g, converted(call, what, { element, shape: value.shape }, value));
}

function inline({ name, returns, parameters, body, place }: UserFunction, args: readonly Value[], call: Call): Value {
  const { g, translation } = call;
  const addsDensity = name.endsWith('_lp');
  if (addsDensity && !translation.added)
    throw new ProgramError(call.place, `"${name}" adds to the density, which is not allowed here.`);
  if (/_lp[dm]f$/.test(name) && (returns.element !== 'real' || returns.arrayRank > 0))
    throw new ProgramError(place, `"${name}" is a density, so it must return real.`);
  const scope = new Scope(translation);
  for (const [n, parameter] of parameters.entries()) {
    const value = asDeclared(call, `"${parameter.name}"`, parameter, args[n]);
    scope.declare(parameter.name, place, { type: value, value, readOnly: 'it is an argument' });
  }

  let result: Value | undefined;
  const onReturn: BlockRules['onReturn'] = (given, _, statement) => {
    if (!given) return;
    const value = asDeclared({ ...call, place: statement.place }, `the result of "${name}"`, returns, given);
    const [other, { isLive }] = [result, translation];
    if (other) converted({ ...call, place: statement.place }, `the result of "${name}"`, other, value);
    result = other
      ? {
          ...value,
          at: (at) =>
            choose(
              g,
              isLive,
              () => value.at(at),
              () => other.at(at),
            ),
        }
      : value;
  };
  const statements = returningLast(body, translation);
  const density = translateBlock(statements, scope, {
    ...(addsDensity && MODEL_RULES),
    name: 'functions',
    onReturn,
  });
  if (addsDensity) translation.added?.push(g.ifLess(0, translation.isLive, density, 0));
  if (returns.element === 'void') return VOID;
  if (result && statements.some(alwaysAnswers)) return result;
  throw new ProgramError(place, `"${name}" can end without returning a value.`);
}

/** Answers for calls to these functions. */
export function callerOf(functions: readonly UserFunction[] = []): NonNullable<Translation['callOwn']> {
  const running: UserFunction[] = [];
  const plainName = (name: string): string => name.replace(/_lu?p[dm]f$/, '_lpdf');
  return (name, args, call) => {
    const named = functions.filter((own) => plainName(own.name) === plainName(name));
    if (named.length === 0) return undefined;
    const chosen = overloadFor(name, named, args, call);
    if (running.includes(chosen)) throw unsupported(call.place, `recursion, as in "${name}",`);
    if (running.length >= LIMITS.callDepth)
      throw new ProgramError(call.place, `functions call each other deeper than the limit of ${LIMITS.callDepth}.`);
    running.push(chosen);
    try {
      return inline(chosen, args, call);
    } finally {
      running.pop();
    }
  };
}
