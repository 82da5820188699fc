import { suggest } from '../errors.ts';
import type { Graph } from '../ir/graph.ts';
import type { Node } from '../ir/node.ts';
import { isData } from './numerics.ts';
import { type Place, ProgramError } from './syntax.ts';
import type { Translation } from './translation.ts';
import { markStored, type Type, type Value } from './value.ts';

export interface Variable {
  readonly type: Type;
  /** What the program may not do with it: why it cannot be assigned, or why it cannot be read yet. */
  readonly readOnly?: string;
  readonly unset?: string;
  value?: Value;
  /** Set while a loop puts its assignments off: whether they add, and the axes along which they can differ. */
  readonly deferral?: { readonly adds: boolean; readonly axes: readonly number[]; readonly depth: number };
}

/**
 * Both sides of a branch are computed, and the side that is not taken may be NaN. Zero times that is still NaN, so
 * derivatives are cut off where they would leave the branch. The value is the same either way.
 */
function shielded(g: Graph, value: Value, isLive: Node): Value {
  const at = (indices: readonly Node[]): Node => {
    const node = value.at(indices);
    return node.integer || isData(node) ? node : g.ifLess(0, isLive, node, g.detach(node));
  };
  return markStored({ ...value, at });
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

  /** Stands a new variable in for an outer one, within this scope. */
  shadow(name: string, variable: Variable): Variable {
    this.variables.set(name, variable);
    return variable;
  }

  read(name: string, place: Place): Value {
    const { value, unset } = this.require(name, place);
    if (!value) throw new ProgramError(place, `"${name}" ${unset ?? 'is used before it is given a value'}.`);
    return this.translation.isGuarded ? shielded(this.g, value, this.translation.isLive) : value;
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

  require(name: string, place: Place): Variable {
    const variable = this.find(name);
    if (!variable) throw new ProgramError(place, `unknown variable "${name}".${suggest(name, this.names())}`);
    return variable;
  }

  find(name: string): Variable | undefined {
    return this.variables.get(name) ?? this.parent?.find(name);
  }

  private names(): string[] {
    return [...(this.parent?.names() ?? []), ...this.variables.keys()];
  }
}
