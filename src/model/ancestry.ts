import type { Graph } from '../ir/graph.ts';
import { isConstant, type Node } from '../ir/node.ts';
import type { Distribution } from '../lang/distribution.ts';
import { translate } from '../lang/expressions.ts';
import type { Scope, Variable } from '../lang/scope.ts';
import { declaredBounds } from '../lang/statements.ts';
import { type Declaration, type Expression, type Place, ProgramError, type Tilde } from '../lang/syntax.ts';
import { markStored, materialise, storedIn, type Type, type Value } from '../lang/value.ts';
import { product, range, sum } from '../math/arrays.ts';

export interface Declared {
  readonly declaration: Declaration;
  readonly type: Type;
}

/** Every position of an array of this shape, row by row, as constant indices. */
export function positionsIn(g: Graph, shape: readonly number[]): Node[][] {
  return shape.reduce<Node[][]>(
    (rows, extent) => rows.flatMap((row) => range(extent).map((n) => [...row, g.int(n)])),
    [[]],
  );
}

/** An array of these nodes. */
export function pack(g: Graph, elements: readonly Node[]): Node {
  const writes = elements.map((value, at) => ({ loops: [], at: g.int(at), value: g.toReal(value) }));
  return g.table(elements.length, writes, true);
}

/** A variable that `~` statements give its value, all at once or a part at a time. */
export class Drawable {
  readonly variable: Variable;
  private readonly elements: Node[] = [];
  private drawn = 0;

  constructor(
    private readonly g: Graph,
    readonly declared: Declared,
  ) {
    this.variable = { type: declared.type, readOnly: 'it is drawn', unset: 'is read before it is drawn' };
    if (this.isComplete) this.variable.value = storedIn(g, declared.type, pack(g, []));
  }

  get isComplete(): boolean {
    return this.drawn === product(this.declared.type.shape);
  }

  /** Sets the part at some leading indices, which count from 0, to reals. */
  set(leading: readonly number[], reals: Value, place: Place): void {
    const { g, elements } = this;
    const { type, declaration } = this.declared;
    const typed = (node: Node): Node => (type.element === 'int' ? g.toInteger(node) : node);
    const [start, size] = this.span(leading);
    if (size > 0 && (this.isComplete || elements.slice(start, start + size).some(Boolean))) {
      throw new ProgramError(place, `"${declaration.name}" is drawn twice.`);
    }
    this.drawn += size;
    if (leading.length === 0) {
      this.variable.value = materialise(g, { ...type, at: (at) => typed(reals.at(at)) });
      return;
    }
    for (const [n, at] of positionsIn(g, reals.shape).entries()) elements[start + n] = reals.at(at);
    this.variable.value = this.isComplete
      ? markStored(storedIn(g, type, pack(g, elements)))
      : { ...type, at: (at) => typed(this.readPart(at, place)) };
  }

  private span(leading: readonly number[]): [start: number, size: number] {
    const { shape } = this.declared.type;
    return [
      sum(leading.map((index, axis) => index * product(shape.slice(axis + 1)))),
      product(shape.slice(leading.length)),
    ];
  }

  /** A read may range only over a part that is all drawn. */
  private readPart(at: readonly Node[], place: Place): Node {
    const { g } = this;
    const { type, declaration } = this.declared;
    const leading = knownValues(at);
    const [start, size] = this.span(leading);
    const part = range(size).map((n) => this.elements[start + n]);
    if (!part.every(Boolean))
      throw new ProgramError(place, `after this draw, a part of "${declaration.name}" is read before it is drawn.`);
    return g.load(pack(g, part), g.offset(at.slice(leading.length), type.shape.slice(leading.length)));
  }
}

/** The values of the indices before the first that is not a constant. */
function knownValues(indices: readonly Node[]): number[] {
  const unknown = indices.findIndex((index) => index.kind !== 'constant');
  return indices
    .slice(0, unknown < 0 ? undefined : unknown)
    .flatMap((index) => (index.kind === 'constant' ? [index.value] : []));
}

/** The variable on the left of a `~`, and the indices after it. */
export function variateOf(variate: Expression): { name?: string; indices: readonly Expression[] } {
  if (variate.kind === 'name') return { name: variate.name, indices: [] };
  if (variate.kind !== 'index') return { indices: [] };
  const inner = variateOf(variate.operand);
  return { name: inner.name, indices: [...inner.indices, ...variate.indices] };
}

/** The part of a variable that a `~` draws: its leading indices from 0, and its type. */
export function partOf({ type }: Declared, { variate }: Tilde, scope: Scope): { leading: number[]; type: Type } {
  const leading = variateOf(variate).indices.map((expression, axis) => {
    const index = translate(expression, scope);
    const [value] = index.element === 'int' && index.shape.length === 0 ? knownValues([index.at([])]) : [];
    if (!(value >= 1 && value <= type.shape[axis])) {
      throw new ProgramError(
        expression.place,
        'the index of a drawn element must be a known int within the declared size.',
      );
    }
    return value - 1;
  });
  const shape = type.shape.slice(leading.length);
  const element = leading.length === 0 ? type.element : shape.length === 0 ? 'real' : 'vector';
  return { leading, type: { element, shape } };
}

/** A latent's distribution has to cover exactly the values that its declaration allows. */
export function requireSameSupport(
  { declaration, type }: Declared,
  { support }: Distribution,
  statement: Tilde,
  scope: Scope,
): void {
  const lowest = support.above ?? support.atLeast;
  const { lower, upper } = declaredBounds(declaration, type, scope);
  const matches = (bound: Value | undefined, wanted: number | undefined): boolean =>
    bound && wanted !== undefined
      ? isConstant(bound.at(type.shape.map(() => scope.g.int(0))), wanted)
      : !bound && wanted === undefined;
  if (matches(lower, lowest) && matches(upper, support.atMost) && (type.element === 'int') === Boolean(support.integer))
    return;
  const bounds = [
    ...(lowest === undefined ? [] : [`lower=${lowest}`]),
    ...(support.atMost === undefined ? [] : [`upper=${support.atMost}`]),
  ];
  const needed = `${support.integer ? 'an int' : 'real'}, ${bounds.length > 0 ? `with <${bounds.join(', ')}>` : 'without bounds'}`;
  throw new ProgramError(
    statement.place,
    `the support of ${statement.distribution} does not match "${declaration.name}", which would have to be ${needed}.`,
  );
}
