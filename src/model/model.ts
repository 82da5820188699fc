import type { Graph } from '../ir/graph.ts';
import type { Input, Node } from '../ir/node.ts';
import type { Binding, Check, Outcome } from '../lang/translation.ts';
import type { Value } from '../lang/value.ts';
import type { Nested } from '../math/arrays.ts';
import type { Declared } from './drawable.ts';
import type { Layer } from './layers.ts';
import type { NoiseSource } from './noise.ts';
import type { Sequence } from './sequence/sequence.ts';

export type Variables = Readonly<Record<string, unknown>>;

export const RESAMPLING_SCHEMES = ['multinomial', 'stratified', 'systematic'] as const;

export interface Resampling {
  readonly resampling?: (typeof RESAMPLING_SCHEMES)[number];
  /** Resample only where the ESS is below this share of K. */
  readonly essThreshold?: number;
}

/** A program with everything that is needed to compile it. */
export interface ModelSource extends Resampling {
  readonly source: string;
  readonly data: Variables;
  /** Data variables with one entry for each example. */
  readonly examples?: Variables;
  readonly values: Variables;
  /** The parameters to differentiate in. By default, all of them. */
  readonly parameters?: readonly string[];
  /** Parameters that are held at their values. */
  readonly frozen?: readonly string[];
  /** `points` sets any written guide aside, and takes the noise as a deviation from a centre. */
  readonly guide?: GuideFamily | 'points';
  /** Products of a learned matrix and a vector become layers, which only the tiled schedule can run. */
  readonly hasLayers?: boolean;
  /** Discrete latents take their values in place of uniforms. */
  readonly classesGiven?: boolean;
  /** Arrays that are too long are cut to their declared size, and a single number stands for a whole array. */
  readonly resizes?: boolean;
  /** Moves the parameters from `values` by `distance` × `direction`, or else φ along fixed standard normal draws. */
  readonly shift?: { readonly distance: number; readonly direction?: Variables };
}

export const GUIDE_FAMILIES = ['mean-field', 'full-rank'] as const;
export type GuideFamily = (typeof GUIDE_FAMILIES)[number];

/** Whether a parameter belongs to the model (θ) or to the guide (φ). */
export type Side = 'theta' | 'phi';

export interface Parameter {
  readonly name: string;
  readonly side: Side;
  readonly shape: readonly number[];
  readonly input: Input;
  /** The copy of φ that log q reads. The derivative in it is minus the score, and that in `input` is the path term. */
  readonly twin: Input;
  /** The copy of `input` that the program indexes. */
  readonly table: Node;
}

/** A way of making one sample, and the log weight whose derivatives the estimators use. */
export interface Draw {
  readonly noise: NoiseSource;
  readonly logWeight: Node;
  readonly checks: readonly Check[];
  readonly outcomes?: ReadonlyMap<string, Outcome>;
  readonly layers?: readonly Layer[];
}

export interface Model {
  readonly g: Graph;
  /** z drawn from the guide, with log weight log p(x, z) - log q(z). */
  readonly wake: Draw;
  /** z and x drawn from the model. Throws the reason if the program does not allow that. */
  sleep(): Draw;
  /** One step of the program as a sequence. Throws the reason if it is not one. */
  sequence(): Sequence;
  readonly resampling: Resampling;
  readonly latents: readonly Declared[];
  /** On the unconstrained scale. */
  readonly latentCount: number;
  /** The name of one, if any latent is discrete. */
  readonly discreteLatent?: string;
  /** Those that are measured: θ, then φ. */
  readonly parameters: readonly Parameter[];
  /** The values of the others, by name. */
  readonly held: Readonly<Record<string, Nested>>;
  /** The latents and transformed parameters of a sample from the guide, on their own scale. */
  reported(): ReadonlyMap<string, Value>;
  readonly hasWrittenGuide: boolean;
  readonly bindings: readonly Binding[];
  readonly exampleCount: number;
}
