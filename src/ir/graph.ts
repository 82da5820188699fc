import { InputError } from '../errors.ts';
import { formatCount, LIMITS } from '../limits.ts';
import { range } from '../math/arrays.ts';
import {
  CARRIED_LEVELS,
  type Constant,
  FIRST_CARRIED,
  type Index,
  type Input,
  isConstant,
  isNoisy,
  isOperation,
  type Node,
  positions,
  postOrder,
  Source,
  type Write,
} from './node.ts';
import { OPERATIONS, type OperationName } from './operations.ts';
import { simplify } from './simplify.ts';

export type Operand = Node | number;

/** The most operations that one loop may unroll to. */
const UNROLL_OPERATIONS = 2_000;

function freeIn(nodes: readonly Node[], bound: readonly Index[] = []): Index[] {
  return mergeIndices(nodes.flatMap((node) => node.free).filter((index) => !bound.includes(index)));
}

function mergeIndices(indices: readonly Index[]): Index[] {
  return [...new Set(indices)].sort((a, b) => a.level - b.level);
}

/** A program that is too long once it is written out. Less unrolling may bring it within the limit. */
export class TooLong extends InputError {}

/** Makes nodes. Equal nodes are one object, and each is simplified as it is made. */
export class Graph {
  private readonly nodes = new Map<string, Node>();
  private depth = 0;
  /** Nodes that may still be asked for, whether new or known. It bounds the time that compiling takes. */
  stepsLeft = Infinity;

  /** Noisy loops of up to `unrollExtent` positions are written out. */
  constructor(readonly unrollExtent = 1) {}

  real(value: number): Constant {
    return this.intern<Constant>(`r${value}`, [], { kind: 'constant', value });
  }

  int(value: number): Constant {
    return this.intern<Constant>(`i${value}`, [], { kind: 'constant', value, integer: true });
  }

  input(size: number, sources: number = Source.data): Input {
    return this.intern<Input>(`input${this.nodes.size}`, [], { kind: 'input', size, sources });
  }

  apply(name: OperationName, ...operands: Operand[]): Node {
    const integer =
      name === 'toInteger' ||
      (OPERATIONS[name].integer === true &&
        operands.every((operand) => (typeof operand === 'number' ? Number.isInteger(operand) : operand.integer)));
    const takesIntegers = name === 'toReal' || (integer && name !== 'toInteger');
    const args = operands.map((operand) => (takesIntegers ? this.toInteger(operand) : this.toReal(operand)));
    if (args.every((arg) => arg.kind === 'constant')) {
      const value = OPERATIONS[name].value(...args.map((arg) => arg.value));
      return integer ? this.int(value) : this.real(value);
    }
    // Constants go last, so that a + b and b + a are one node and the rules need only one order.
    const rank = (node: Node): number => (node.kind === 'constant' ? Infinity : node.id);
    if ((name === 'add' || name === 'multiply') && rank(args[0]) > rank(args[1])) args.reverse();
    return simplify(this, name, args) ?? this.intern(name, args, { kind: 'operation', name, integer });
  }

  toReal(operand: Operand): Node {
    if (typeof operand === 'number') return this.real(operand);
    return operand.integer ? this.apply('toReal', operand) : operand;
  }

  toInteger(operand: Operand): Node {
    if (typeof operand === 'number') return this.int(operand);
    return operand.integer ? operand : this.apply('toInteger', operand);
  }

  add(a: Operand, b: Operand): Node {
    return this.apply('add', a, b);
  }

  sub(a: Operand, b: Operand): Node {
    return this.apply('subtract', a, b);
  }

  mul(a: Operand, b: Operand): Node {
    return this.apply('multiply', a, b);
  }

  div(a: Operand, b: Operand): Node {
    return this.apply('divide', a, b);
  }

  neg(a: Operand): Node {
    return this.apply('negate', a);
  }

  exp(a: Operand): Node {
    return this.apply('exp', a);
  }

  log(a: Operand): Node {
    return this.apply('log', a);
  }

  detach(a: Operand): Node {
    return this.apply('detach', a);
  }

  square(a: Operand): Node {
    return this.mul(a, a);
  }

  ifLess(a: Operand, b: Operand, less: Operand, otherwise: Operand): Node {
    return this.apply('ifLess', a, b, less, otherwise);
  }

  total(terms: readonly Node[]): Node {
    return terms.reduce((left, right) => this.add(left, right), this.real(0));
  }

  /** The row-major offset of `indices` in an array of this shape. */
  offset(indices: readonly Node[], shape: readonly number[]): Node {
    return indices.reduce((offset, index, axis) => this.add(this.mul(offset, shape[axis]), index), this.int(0));
  }

  /** Numbers the positions of a nest of loops. */
  position(loops: readonly Index[]): Node {
    return this.offset(
      loops,
      loops.map((index) => index.extent),
    );
  }

  load(array: Node, at: Operand): Node {
    const place = this.toInteger(at);
    if (array.kind === 'table' && array.writes.length === 0) return this.real(0);
    if (array.kind === 'table' && array.dense) {
      const [{ loops, at: written, value }] = array.writes;
      if (place === written) return value;
      // An index out of range is reported by the program's checks before anything runs.
      if (place.kind === 'constant' && loops.length === 0) return array.writes[place.value]?.value ?? this.real(0);
      if (place.kind === 'constant') return this.atPosition(value, loops, place.value);
    }
    return this.intern('load', [array, place], { kind: 'load' });
  }

  /** The sum of `term` over every position of `shape`. */
  sum(shape: readonly number[], term: (indices: Index[]) => Node): Node {
    if (shape.includes(0)) return this.real(0);
    const { loops, body } = this.nest(shape, term);
    return this.sumOver(loops, body);
  }

  /** Sums over indices that are already in use. Short noisy loops are unrolled. */
  sumOver(loops: readonly Index[], term: Node): Node {
    return loops.reduceRight((body, index) => {
      if (!body.free.includes(index)) return this.mul(body, index.extent);
      const terms = this.unroll([index], body);
      return terms ? this.total(terms) : this.loopSum(index, body);
    }, this.toReal(term));
  }

  /** A sum that stays a loop. A sign or a factor that all its terms have is applied once, after it. */
  loopSum(index: Index, body: Node): Node {
    if (!body.free.includes(index)) return this.mul(body, index.extent);
    if (isOperation(body, 'negate')) return this.neg(this.loopSum(index, body.args[0]));
    const common = isOperation(body, 'multiply') ? body.args.findIndex((arg) => !arg.free.includes(index)) : -1;
    if (common >= 0) return this.mul(this.loopSum(index, body.args[1 - common]), body.args[common]);
    return this.intern(`sum${index.id}`, [body], { kind: 'sum', index, free: freeIn([body], [index]) });
  }

  /** An array of `element` at every position of `shape`, row by row. */
  fill(shape: readonly number[], element: (indices: Index[]) => Node): Node {
    if (shape.includes(0)) return this.table(0, [], true);
    const { loops, body } = this.nest(shape, element);
    return this.fillOver(loops, body);
  }

  /** The same, over indices that are already in use. */
  fillOver(loops: readonly Index[], element: Node): Node {
    const body = this.toReal(element);
    const size = positions(loops);
    const writes = this.unroll(loops, body)?.map((value, at): Write => ({ loops: [], at: this.int(at), value }));
    return this.table(size, writes ?? [{ loops, at: this.position(loops), value: body }], true);
  }

  table(size: number, writes: readonly Write[], dense = false, step?: Index): Node {
    const key = `table${size},${dense},${step?.id},${writes.map(({ loops }) => loops.map((index) => index.id).join('.'))}`;
    const free = mergeIndices(writes.flatMap(({ loops, at, value }) => freeIn([at, value], loops)));
    const args = writes.flatMap(({ at, value }) => [at, value]);
    const sources = args.reduce((bits, arg) => bits | arg.sources, 0) & ~(step ? this.earlier(step).sources : 0);
    return this.intern(key, args, { kind: 'table', size, writes, dense, step, free, sources });
  }

  /** What the recurrence over `step` has written so far, for its own writes to read. The rest of it is 0. */
  earlier(step: Index): Input {
    if (step.level >= CARRIED_LEVELS)
      throw new InputError(`Loops that carry values are nested more than the limit of ${CARRIED_LEVELS} deep.`);
    return this.intern<Input>(`earlier${step.id}`, [], {
      kind: 'input',
      size: 0,
      free: [step],
      sources: FIRST_CARRIED << step.level,
    });
  }

  /** Makes nodes that read a recurrence from inside read the finished `table` instead. */
  outside(roots: readonly Node[], step: Index, table: Node): Node[] {
    const earlier = this.earlier(step);
    return this.rewrite(roots, (node) =>
      node === earlier ? table : node.sources & earlier.sources ? undefined : node,
    );
  }

  /** Puts values in place of loop indices. */
  substitute(roots: readonly Node[], values: ReadonlyMap<Node, Node>): Node[] {
    const isUntouched = (node: Node): boolean => !node.free.some((index) => values.has(index));
    return this.rewrite(roots, (node) => (isUntouched(node) ? node : values.get(node)));
  }

  /** Rebuilds `roots`, with each node that `replace` answers for replaced. An answer is not searched further. */
  rewrite(roots: readonly Node[], replace: (node: Node) => Node | undefined): Node[] {
    return this.transform(roots, replace, (node) => !replace(node));
  }

  /** Rebuilds `roots` from the leaves up, through `change`, which gets each node with its new arguments. */
  transform(
    roots: readonly Node[],
    change: (node: Node, args: Node[]) => Node | undefined,
    descend?: (node: Node) => boolean,
  ): Node[] {
    const rebuilt = new Map<Node, Node>();
    const newFor = (node: Node): Node => rebuilt.get(node) ?? node;
    for (const node of postOrder(roots, descend)) {
      const args = node.args.map(newFor);
      rebuilt.set(node, change(node, args) ?? this.withArguments(node, args));
    }
    return roots.map(newFor);
  }

  withArguments(node: Node, args: readonly Node[]): Node {
    if (args.every((arg, place) => arg === node.args[place])) return node;
    switch (node.kind) {
      case 'operation':
        return this.apply(node.name, ...args);
      case 'load':
        return this.load(args[0], args[1]);
      case 'sum':
        return this.loopSum(node.index, args[0]);
      case 'table': {
        const writes = node.writes.map(({ loops }, n) => ({ loops, at: args[2 * n], value: args[2 * n + 1] }));
        return this.table(
          node.size,
          node.dense ? writes : writes.filter(({ value }) => !isConstant(value, 0)),
          node.dense,
          node.step,
        );
      }
      default:
        return node;
    }
  }

  /** Builds something inside new loops. */
  nest<Body>(shape: readonly number[], build: (indices: Index[]) => Body): { loops: Index[]; body: Body } {
    const loops = shape.map((extent, axis) => this.index(this.depth + axis, extent));
    this.depth += shape.length;
    try {
      return { loops, body: build(loops) };
    } finally {
      this.depth -= shape.length;
    }
  }

  index(level: number, extent: number): Index {
    const free: Index[] = [];
    const index = this.intern<Index>(`index${level},${extent}`, [], {
      kind: 'index',
      level,
      extent,
      integer: true,
      free,
    });
    free.push(index);
    return index;
  }

  /** `body` at every position of `loops`, or nothing when it is better left as a loop. */
  private unroll(loops: readonly Index[], body: Node): Node[] | undefined {
    const count = positions(loops);
    if (count > 1) {
      if (!isNoisy(body) || count > this.unrollExtent) return undefined;
      const repeated = postOrder([body], (node) => loops.some((index) => node.free.includes(index)));
      if (repeated.filter(isNoisy).length * count > UNROLL_OPERATIONS) return undefined;
    }
    return range(count).map((position) => this.atPosition(body, loops, position));
  }

  private atPosition(body: Node, loops: readonly Index[], position: number): Node {
    const values = new Map<Node, Node>();
    let rest = position;
    for (const index of loops.toReversed()) {
      values.set(index, this.int(rest % index.extent));
      rest = Math.floor(rest / index.extent);
    }
    return this.substitute([body], values)[0];
  }

  private intern<Made extends Node>(label: string, args: readonly Node[], fields: Partial<Made>): Made {
    if (--this.stepsLeft < 0)
      throw new TooLong(
        `Writing out this program's loops and functions takes more than the limit of ${formatCount(LIMITS.translationSteps)} steps.`,
      );
    const key = `${label}:${args.map((arg) => arg.id)}`;
    const known = this.nodes.get(key);
    if (known) return known as Made;
    if (this.nodes.size >= LIMITS.operations) {
      throw new TooLong(`The program compiles to more than the limit of ${formatCount(LIMITS.operations)} operations.`);
    }
    const sources = args.reduce((bits, arg) => bits | arg.sources, 0);
    const node = {
      id: this.nodes.size,
      args,
      free: freeIn(args),
      sources,
      integer: false,
      ...fields,
    } as unknown as Made;
    this.nodes.set(key, node);
    return node;
  }
}
