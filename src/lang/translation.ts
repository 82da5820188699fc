import type { Graph, Operand } from '../ir/graph.ts';
import { compileToJavaScript } from '../ir/javascript.ts';
import { type Index, type Input, isConstant, type Node, positions, Source } from '../ir/node.ts';
import { scheduleWithinLimits } from '../ir/room.ts';
import { work } from '../ir/schedule.ts';
import { formatCount, LIMITS } from '../limits.ts';
import type { Variable } from './scope.ts';
import { type Place, ProgramError, type UserFunction } from './syntax.ts';
import { isScalar, type Value } from './value.ts';

const MOST_FREE_COPIES = 64;
/** About as many run in the time that it takes to make a node. */
const STATEMENTS_PER_STEP = 50;

/** Something that must hold for a program to have a value. `failures` counts the places where it does not. */
export interface Check {
  readonly failures: Node;
  readonly place: Place;
  readonly problem: string;
}

/** Numbers for an input. One that differs between examples holds them all, one after another. */
export interface Binding {
  readonly input: Input;
  readonly values: Float64Array;
}

export interface Outcome {
  readonly distribution: string;
  readonly args: readonly Value[];
}

/** A loop that stays a loop. Two with the same index are still two objects. */
export interface OpenLoop {
  readonly index: Index;
}

/** An assignment that a loop puts off until its end. `at` counts within the part of the variable that it may touch. */
export interface Deferred {
  readonly variable: Variable;
  readonly loops: readonly OpenLoop[];
  readonly isLive: Node;
  readonly at: Node;
  readonly value: Node;
}

/** A size that is not known. If it varies only with loops, writing one of them out may make it so. */
export class UnknownSize extends ProgramError {
  constructor(
    place: Place,
    readonly node?: Node,
  ) {
    super(place, 'a size or loop bound must be an int worked out from data that all examples share.');
  }
}

/** Where a function or a distribution is used. */
export interface Call {
  readonly g: Graph;
  readonly translation: Translation;
  readonly place: Place;
}

/** The state that the whole translation of one program shares. */
export class Translation {
  readonly checks: Check[] = [];
  readonly loops: OpenLoop[] = [];
  readonly deferred: Deferred[] = [];
  /** What `_lp` functions have added to the density during the current statement. Set only where they may. */
  added?: Node[];
  /** Offered each product of a matrix and a vector first. */
  onProduct?: (matrix: Value, vector: Value) => Value | undefined;
  /** The last `~` that had each whole variable on its left. */
  readonly outcomes = new Map<string, Outcome>();
  /** 1 where the current statement is really run, and 0 in a branch that is not taken. */
  isLive: Node;
  /** The loop iterations that have been written out one by one, and how many copies of this statement that makes. */
  unrolled = 0;
  copies = 1;
  private statements = 0;
  private readonly largestValues = new Map<Node, number>();

  constructor(
    readonly g: Graph,
    /** Answers for calls ahead of the built-in functions, if it knows them. */
    readonly callOwn?: (name: string, args: readonly Value[], call: Call) => Value | undefined,
    readonly functions: readonly UserFunction[] = [],
    readonly bindings: Binding[] = [],
  ) {
    this.isLive = g.real(1);
  }

  /** Another translation of the same program and data, with checks of its own. */
  fresh(): Translation {
    return new Translation(this.g, this.callOwn, this.functions, this.bindings);
  }

  get isGuarded(): boolean {
    return !isConstant(this.isLive, 1);
  }

  /** Translates something that counts only where `condition` is 1. */
  where<Made>(condition: Node, make: () => Made): Made {
    const outer = this.isLive;
    this.isLive = this.g.mul(outer, condition);
    try {
      return make();
    } finally {
      this.isLive = outer;
    }
  }

  countStatement(place: Place): void {
    if (++this.statements <= LIMITS.inlinedStatements) return;
    throw new ProgramError(
      place,
      `with its functions and loops written out, the program passes the limit of ${formatCount(LIMITS.inlinedStatements)} statements.`,
    );
  }

  /** Requires a < b. */
  requireLess(a: Operand, b: Operand, place: Place, problem: string): void {
    this.forbid(this.g.ifLess(a, b, 0, 1), place, problem);
  }

  /** Requires a ≤ b. */
  requireAtMost(a: Operand, b: Operand, place: Place, problem: string): void {
    this.forbid(this.g.ifLess(b, a, 1, 0), place, problem);
  }

  forbid(condition: Node, place: Place, problem: string): void {
    const failure = this.g.mul(condition, this.isLive);
    if (failure.kind !== 'constant')
      this.checks.push({ failures: this.g.sumOver(failure.free, failure), place, problem });
    else if (failure.value > 0) throw new ProgramError(place, problem);
  }

  /** The largest value that a node takes in its loops, if it depends on nothing but shared data. */
  largest(node: Node): number | undefined {
    if (node.kind === 'constant') return node.value;
    if (node.sources !== Source.data || positions(node.free) > LIMITS.dataValues) return undefined;
    const { g, bindings, largestValues } = this;
    if (!largestValues.has(node)) {
      const [target, values] = [g.input(0), new Float64Array(positions(node.free))];
      const routine = scheduleWithinLimits([
        { target, mode: 'set', loops: node.free, at: g.position(node.free), value: node },
      ]);
      // A loop that is written out asks again in each copy.
      if (this.copies > MOST_FREE_COPIES) g.stepsLeft -= work(routine) / STATEMENTS_PER_STEP;
      compileToJavaScript(routine, [target, ...bindings.map(({ input }) => input)])(
        values,
        ...bindings.map((own) => own.values),
      );
      largestValues.set(
        node,
        values.reduce((most, value) => Math.max(most, value)),
      );
    }
    return largestValues.get(node);
  }

  /** The node as a constant, where the data settles it. */
  settled(node: Node): Node {
    const value = node.free.length === 0 ? this.largest(node) : undefined;
    if (value === undefined || Number.isNaN(value)) return node;
    return node.integer ? this.g.int(value) : this.g.real(value);
  }

  /** The whole number that a size stands for. Sizes are fixed when a program is compiled. */
  size(value: Value, place: Place): number {
    const node = value.element === 'int' && isScalar(value) ? this.settled(value.at([])) : undefined;
    if (node?.kind !== 'constant') throw new UnknownSize(place, node);
    if (node.value > LIMITS.dataValues)
      throw new ProgramError(place, `a size is more than the limit of ${formatCount(LIMITS.dataValues)} values.`);
    return node.value;
  }
}
