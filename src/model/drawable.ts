import type { Graph } from '../ir/graph.ts';
import type { Node } from '../ir/node.ts';
import type { Variable } from '../lang/scope.ts';
import { type Declaration, type Place, ProgramError } from '../lang/syntax.ts';
import { markStored, materialise, pack, positionsIn, storedIn, type Type, type Value } from '../lang/value.ts';
import { product, range, sum } from '../math/arrays.ts';

export interface Declared {
  readonly declaration: Declaration;
  readonly type: Type;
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
export function knownValues(indices: readonly Node[]): number[] {
  const unknown = indices.findIndex((index) => index.kind !== 'constant');
  return indices
    .slice(0, unknown < 0 ? undefined : unknown)
    .flatMap((index) => (index.kind === 'constant' ? [index.value] : []));
}
