import type { Graph, Operand } from '../../ir/graph.ts';
import { rangeOfDifference, unclamped } from '../../ir/integers.ts';
import type { Index, Node, Write } from '../../ir/node.ts';
import type { Variable } from '../../lang/scope.ts';
import type { Place } from '../../lang/syntax.ts';
import { ProgramError } from '../../lang/syntax.ts';
import type { Type, Value } from '../../lang/value.ts';
import { arrayRank, markStored, positionsIn } from '../../lang/value.ts';
import { product } from '../../math/arrays.ts';
import type { Declared } from '../drawable.ts';

/** Keeps a latent's elements in locals up to this many. */
const MOST_WRITTEN_OUT = 48;

export interface Read {
  readonly latent: number;
  readonly row: Node;
}

/** The type of one step's part of a latent. */
function rowType(type: Type): Type {
  const shape = type.shape.slice(1);
  return { element: arrayRank(type) > 0 ? type.element : shape.length > 0 ? 'row_vector' : 'real', shape };
}

/** One step's part of each latent, lying one after another in `array`. */
export function stateIn(g: Graph, latents: readonly Declared[], array: Node, first: Operand = 0): Value[] {
  let end = 0;
  return latents.map(({ type }) => {
    const [own, start] = [rowType(type), end];
    end += product(own.shape);
    return { ...own, at: (at) => g.load(array, g.add(g.add(g.offset(at, own.shape), start), first)) };
  });
}

/** The writes that lay a state out in that way. */
export function writesOf(g: Graph, state: readonly Value[]): Write[] {
  let end = 0;
  return state.flatMap(({ shape, at }) => {
    const start = end;
    end += product(shape);
    const write = (indices: readonly Node[], loops: readonly Index[]): Write => ({
      loops,
      at: g.add(g.offset(indices, shape), start),
      value: at(indices),
    });
    return product(shape) > MOST_WRITTEN_OUT
      ? [g.nest(shape, (loops) => write(loops, loops)).body]
      : positionsIn(g, shape).map((indices) => write(indices, []));
  });
}

/** What the latents look like from one step: only its own row and the one before have values. */
export class StateWindow {
  /** Every read so far. */
  readonly reads: Read[] = [];
  /** The row that stands for this step. Without one, reads are only noted. */
  reference?: Node;
  place: Place = { line: 1, column: 1 };

  constructor(
    private readonly latents: readonly Declared[],
    private readonly previous: readonly Value[],
    readonly current: Value[],
  ) {}

  /** How many steps before `reference` a row is, if that is always the same. */
  static lag(reference: Node, row: Node): number | undefined {
    const [least, most] = rangeOfDifference(reference, row);
    return least === most ? least : undefined;
  }

  variables(): Variable[] {
    return this.latents.map(({ type }, latent) => ({
      type,
      readOnly: 'it is a latent',
      value: markStored({ ...type, at: ([row, ...rest]) => this.read({ latent, row: unclamped(row) }).at(rest) }),
    }));
  }

  private read(read: Read): Value {
    this.reads.push(read);
    const lag = this.reference ? StateWindow.lag(this.reference, read.row) : 0;
    if (lag === 0 || lag === 1) return [this.current, this.previous][lag][read.latent];
    throw new ProgramError(
      this.place,
      `this reads "${this.latents[read.latent].declaration.name}" at more than one step and the step before it.`,
    );
  }
}
