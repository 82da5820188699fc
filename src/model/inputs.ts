import { InputError, lookUp, suggest } from '../errors.ts';
import { type Input, Source } from '../ir/node.ts';
import { declaredBounds, declaredType, requireBounds } from '../lang/declarations.ts';
import type { Scope, Variable } from '../lang/scope.ts';
import { type Declaration, type Place, ProgramError } from '../lang/syntax.ts';
import type { Binding } from '../lang/translation.ts';
import { isScalar, markStored, scalar, storedIn, type Type, type Value } from '../lang/value.ts';
import { formatCount, LIMITS } from '../limits.ts';
import { type Nested, product, reshape } from '../math/arrays.ts';
import { Random, Stream } from '../math/random.ts';
import { readNumbers } from './data.ts';
import type { ModelSource, Parameter, Side, Variables } from './model.ts';

function countExamples(examples: Variables): number {
  const counts = Object.entries(examples).map(([name, entries]) => {
    if (Array.isArray(entries) && entries.length > 0) return entries.length;
    throw new InputError(`examples.${name}: expected an array with one entry for each example.`);
  });
  return counts[0] ?? 1;
}

function refuseUnknown(field: string, given: readonly string[], known: readonly string[], kind: string): void {
  const stray = given.find((name) => !known.includes(name));
  if (stray !== undefined)
    throw new InputError(`${field}: the program has no ${kind} "${stray}".${suggest(stray, known)}`);
}

/** Matches a program's data and learnable parameters with the numbers that the user gave for them. */
export class Inputs {
  readonly bindings: Binding[];
  readonly measured: Parameter[] = [];
  readonly held: Record<string, Nested> = {};
  readonly exampleCount: number;
  readonly data: { readonly declaration: Declaration; readonly variable: Variable }[] = [];
  private readonly learned = new Map<string, readonly [value: Value, twin: Value]>();
  private valueCount = 0;

  constructor(
    private readonly given: ModelSource,
    private readonly scope: Scope,
  ) {
    this.bindings = scope.translation.bindings;
    this.exampleCount = countExamples(given.examples ?? {});
  }

  declareData(declaration: Declaration): void {
    const { scope, given } = this;
    const { g } = scope;
    const { name, place } = declaration;
    const type = declaredType(declaration, scope);
    const size = product(type.shape);
    const shared = lookUp(given.data, name);
    const perExample = lookUp(given.examples ?? {}, name);
    if (shared !== undefined && perExample !== undefined)
      throw new InputError(`"${name}" is in both data and examples.`);
    if (shared === undefined && perExample === undefined && size > 0) {
      const near = Object.keys(given.data).find(
        (key) => key !== name && key.trim().toLowerCase() === name.toLowerCase(),
      );
      throw new ProgramError(
        place,
        `the data has no value for "${name}".${near ? ` It has "${near}": names must match exactly.` : ''}`,
      );
    }
    const shape = perExample === undefined ? type.shape : [this.exampleCount, ...type.shape];
    this.count(product(shape), place);

    const bounds = declaredBounds(declaration, type, scope);
    const [lower, upper] = [bounds.lower, bounds.upper].map((bound) => {
      const node = bound?.at(type.shape.map((extent, axis) => g.index(axis, extent)));
      return node?.kind === 'constant' ? node.value : undefined;
    });
    const label = `${perExample === undefined ? 'data' : 'examples'}.${name}`;
    // As in Stan, data with no elements may be left out, or be [] whatever its shape.
    const entry = perExample ?? shared;
    const isEmpty = size === 0 && (entry === undefined || (Array.isArray(entry) && entry.length === 0));
    const values = isEmpty
      ? new Float64Array()
      : readNumbers(entry, { ...type, shape, lower, upper, resizes: given.resizes }, label);
    // Sizes are worked out from shared ints while compiling.
    const isSize = type.element === 'int' && isScalar(type) && perExample === undefined;
    const value = isSize
      ? scalar(g.int(values[0]))
      : markStored(storedIn(g, type, this.bind(values, size, perExample === undefined ? Source.data : Source.example)));
    // Constant bounds were checked above, where a message can name the element.
    const remaining = {
      lower: lower === undefined ? bounds.lower : undefined,
      upper: upper === undefined ? bounds.upper : undefined,
    };
    requireBounds(declaration, value, remaining, scope);
    const variable = { type, value, readOnly: 'it is data' };
    scope.declare(name, place, variable);
    this.data.push({ declaration, variable });
  }

  /** The measured parameter that a value is, or is the twin of. */
  copyOf(value: Value): { parameter: Parameter; sources: number } | undefined {
    const parameter = this.measured.find(({ name }) => this.learned.get(name)?.includes(value));
    return (
      parameter && {
        parameter,
        sources: (this.learned.get(parameter.name)?.[0] === value ? parameter.input : parameter.twin).sources,
      }
    );
  }

  isLearnable(name: string): boolean {
    return this.learned.has(name);
  }

  /** Binds θ or φ, once. Returns its value, and the twin of it that log q reads. */
  learnable(name: string, type: Type, side: Side, place: Place): readonly [value: Value, twin: Value] {
    const { g } = this.scope;
    const known = this.learned.get(name);
    if (known) return known;
    const size = product(type.shape);
    this.count(size, place);
    const values = this.startingValues(name, type, side);
    const isMeasured =
      size > 0 && (this.given.parameters?.includes(name) ?? true) && !this.given.frozen?.includes(name);
    const sources = side === 'theta' ? Source.theta : Source.path;
    const input = this.bind(values, size, isMeasured ? sources : Source.data);
    const twin = isMeasured && side === 'phi' ? g.input(size, Source.score) : input;
    // As a table, the parameter gathers its gradient in one place however the program indexes it.
    const tables = [input, twin].map((array) => g.fill(type.shape, storedIn(g, type, array).at));
    const [value, twinValue] = tables.map((table) => markStored(storedIn(g, type, table)));
    const copies = [value, twinValue] as const;
    if (isMeasured) this.measured.push({ name, side, shape: type.shape, input, twin, table: tables[0] });
    else this.held[name] = reshape(values, type.shape);
    this.learned.set(name, copies);
    return copies;
  }

  /** Refuses names that the user gave and the program never declared. Spare data is allowed, as in Stan. */
  refuseStrays(): void {
    const { given } = this;
    const learned = [...this.learned.keys()];
    const named = {
      values: Object.keys(given.values),
      parameters: given.parameters,
      freeze: given.frozen,
      'axis.direction': Object.keys(given.shift?.direction ?? {}),
    };
    for (const [field, names] of Object.entries(named))
      refuseUnknown(field, names ?? [], learned, 'model or guide parameter');
    const data = this.data.map(({ declaration }) => declaration.name);
    refuseUnknown('examples', Object.keys(given.examples ?? {}), data, 'data variable');
  }

  private startingValues(name: string, type: Type, side: Side): Float64Array {
    const { values, shift, resizes } = this.given;
    const read = (from: Variables, field: string, mayResize?: boolean): Float64Array => {
      const given = lookUp(from, name);
      return given === undefined
        ? new Float64Array(product(type.shape))
        : readNumbers(given, { ...type, resizes: mayResize }, `${field}.${name}`);
    };
    const start = read(values, 'values', resizes);
    if (!shift) return start;
    const direction = read(shift.direction ?? {}, 'axis.direction', true);
    if (!shift.direction && side === 'phi')
      new Random(0, Stream.direction).seek(this.learned.size).fillNormal(direction);
    return start.map((value, n) => value + shift.distance * direction[n]);
  }

  private bind(values: Float64Array, size: number, sources: number): Input {
    const input = this.scope.g.input(size, sources);
    this.bindings.push({ input, values });
    return input;
  }

  private count(values: number, place: Place): void {
    this.valueCount += values;
    if (this.valueCount > LIMITS.dataValues) {
      throw new ProgramError(
        place,
        `the data and parameters pass the limit of ${formatCount(LIMITS.dataValues)} values.`,
      );
    }
  }
}
