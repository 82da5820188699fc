import { suggest } from '../errors.ts';
import type { Graph, Operand } from '../ir/graph.ts';
import type { Node } from '../ir/node.ts';
import { type Place, ProgramError } from './syntax.ts';
import type { Type, Value } from './value.ts';

/** Something that must hold for a program to have a value. `failures` counts the places where it does not. */
export interface Check {
  readonly failures: Node;
  readonly place: Place;
  readonly problem: string;
}

/** The state that the whole translation of one program shares. */
export class Translation {
  readonly checks: Check[] = [];

  /** The loop iterations that have been written out one by one. */
  unrolled = 0;

  constructor(
    readonly g: Graph,
    /** Answers for calls ahead of the built-in functions, if it knows them. */
    readonly callOwn?: (name: string, args: readonly Value[], place: Place) => Value | undefined,
  ) {}

  /** Requires a < b. */
  requireLess(a: Operand, b: Operand, place: Place, problem: string): void {
    this.forbid(this.g.ifLess(a, b, 0, 1), place, problem);
  }

  /** Requires a ≤ b. */
  requireAtMost(a: Operand, b: Operand, place: Place, problem: string): void {
    this.forbid(this.g.ifLess(b, a, 1, 0), place, problem);
  }

  private forbid(failure: Node, place: Place, problem: string): void {
    if (failure.kind !== 'constant')
      this.checks.push({ failures: this.g.sumOver(failure.free, failure), place, problem });
    else if (failure.value > 0) throw new ProgramError(place, problem);
  }
}

/** Where a function or a distribution is used. */
export interface Call {
  readonly g: Graph;
  readonly translation: Translation;
  readonly place: Place;
}

export interface Variable {
  readonly type: Type;
  /** What the program may not do with it: why it cannot be assigned, or why it cannot be read yet. */
  readonly readOnly?: string;
  readonly unset?: string;
  value?: Value;
}

/** The variables visible at one point of a program. */
export class Scope {
  private readonly variables = new Map<string, Variable>();

  constructor(
    readonly translation: Translation,
    private readonly parent?: Scope,
    /** Why the variables of enclosing scopes cannot be assigned from here. */
    private readonly barrier?: string,
  ) {}

  get g(): Graph {
    return this.translation.g;
  }

  child(barrier?: string): Scope {
    return new Scope(this.translation, this, barrier);
  }

  declare(name: string, place: Place, variable: Variable): void {
    if (this.find(name)) throw new ProgramError(place, `"${name}" is already declared.`);
    this.variables.set(name, variable);
  }

  read(name: string, place: Place): Value {
    const { value, unset } = this.require(name, place);
    if (!value) throw new ProgramError(place, `"${name}" ${unset ?? 'is used before it is given a value'}.`);
    return value;
  }

  assignable(name: string, place: Place): Variable {
    const variable = this.require(name, place);
    const reason = variable.readOnly ?? this.barrierBefore(name);
    if (reason) throw new ProgramError(place, `"${name}" cannot be assigned here: ${reason}.`);
    return variable;
  }

  private barrierBefore(name: string): string | undefined {
    return this.variables.has(name) ? undefined : (this.barrier ?? this.parent?.barrierBefore(name));
  }

  private require(name: string, place: Place): Variable {
    const variable = this.find(name);
    if (!variable) throw new ProgramError(place, `unknown variable "${name}".${suggest(name, this.names())}`);
    return variable;
  }

  private find(name: string): Variable | undefined {
    return this.variables.get(name) ?? this.parent?.find(name);
  }

  private names(): string[] {
    return [...(this.parent?.names() ?? []), ...this.variables.keys()];
  }
}
