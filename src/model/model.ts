import type { Graph } from '../ir/graph.ts';
import type { Input, Node } from '../ir/node.ts';
import type { Check } from '../lang/scope.ts';

export type Variables = Readonly<Record<string, unknown>>;

/** A program with everything that is needed to compile it. */
export interface ModelSource {
  readonly source: string;
  readonly data: Variables;
  /** Data variables with one entry for each example. */
  readonly examples?: Variables;
  readonly values: Variables;
  /** The parameters to differentiate in. By default, all of them. */
  readonly parameters?: readonly string[];
}

/** Numbers for an input. One that differs between examples holds them all, one after another. */
export interface Binding {
  readonly input: Input;
  readonly values: Float64Array;
}

/** Whether a parameter belongs to the model (θ) or to the guide (φ). */
export type Side = 'theta' | 'phi';

export interface Parameter {
  readonly name: string;
  readonly side: Side;
  readonly shape: readonly number[];
  readonly input: Input;
  /** The copy of φ that log q reads. The derivative in it is minus the score, and that in `input` is the path term. */
  readonly twin: Input;
}

export interface Model {
  readonly g: Graph;
  /** The standard normal draws behind one sample, in the order in which the guide uses them. */
  readonly noise: Input;
  /** log p(x, z) - log q(z), with z drawn from the guide. */
  readonly logWeight: Node;
  readonly checks: readonly Check[];
  /** Those that are measured: θ, then φ. */
  readonly parameters: readonly Parameter[];
  readonly bindings: readonly Binding[];
  readonly exampleCount: number;
}
