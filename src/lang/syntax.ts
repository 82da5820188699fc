import { InputError, suggest } from '../errors.ts';

export interface Place {
  readonly line: number;
  readonly column: number;
}

/** A fault at a known place in a program. */
export class ProgramError extends InputError {
  constructor(
    readonly place: Place,
    readonly problem: string,
  ) {
    super(describeAt(place, problem));
  }
}

export function describeAt({ line, column }: Place, problem: string): string {
  return `Line ${line}, column ${column}: ${problem}`;
}

export function unsupported(place: Place, construct: string): ProgramError {
  return new ProgramError(place, `${construct} is not supported.`);
}

export function unknownName(place: Place, kind: string, name: string, known: object): ProgramError {
  return new ProgramError(place, `the ${kind} "${name}" is not supported.${suggest(name, Object.keys(known))}`);
}

export type Expression = { readonly place: Place } & (
  | { readonly kind: 'number'; readonly value: number; readonly integer: boolean }
  | { readonly kind: 'name'; readonly name: string }
  | { readonly kind: 'unary'; readonly operator: string; readonly operand: Expression }
  | { readonly kind: 'binary'; readonly operator: string; readonly left: Expression; readonly right: Expression }
  | { readonly kind: 'call'; readonly name: string; readonly args: readonly Expression[] }
  | { readonly kind: 'index'; readonly operand: Expression; readonly indices: readonly Expression[] }
  | { readonly kind: 'conditional'; readonly condition: Expression; readonly yes: Expression; readonly no: Expression }
  | { readonly kind: 'slice'; readonly from?: Expression; readonly to?: Expression }
  | { readonly kind: 'list'; readonly isArray: boolean; readonly items: readonly Expression[] }
);

export type ElementType = 'int' | 'real' | 'vector' | 'row_vector' | 'matrix';

/** The vector and matrix types whose elements are constrained together. */
export const STRUCTURES = {
  simplex: 'vector',
  ordered: 'vector',
  positive_ordered: 'vector',
  unit_vector: 'vector',
  sum_to_zero_vector: 'vector',
  cholesky_factor_corr: 'matrix',
  cholesky_factor_cov: 'matrix',
  corr_matrix: 'matrix',
  cov_matrix: 'matrix',
} as const;
export type Structure = keyof typeof STRUCTURES;

export interface Declaration {
  readonly kind: 'declaration';
  readonly place: Place;
  readonly name: string;
  readonly element: ElementType;
  /** The sizes of the array dimensions, then those of the vector or matrix. */
  readonly sizes: readonly Expression[];
  readonly lower?: Expression;
  readonly upper?: Expression;
  readonly offset?: Expression;
  readonly multiplier?: Expression;
  readonly structure?: Structure;
  readonly initial?: Expression;
}

export interface Tilde {
  readonly kind: 'tilde';
  readonly place: Place;
  readonly variate: Expression;
  readonly distribution: string;
  readonly args: readonly Expression[];
  readonly truncation?: { readonly lower?: Expression; readonly upper?: Expression };
}

export interface Loop {
  readonly kind: 'for';
  readonly place: Place;
  readonly name: string;
  readonly from: Expression;
  readonly to: Expression;
  /** For a loop over a container: the name of each element, and the element at the loop's own variable. */
  readonly element?: { readonly name: string; readonly value: Expression };
  readonly body: Statement;
}

export interface Assignment {
  readonly kind: 'assignment';
  readonly place: Place;
  readonly name: string;
  /** Those of x[i][j] and of x[i, j] alike. The first `chained` had a bracket after them. */
  readonly indices: readonly Expression[];
  readonly chained: number;
  readonly target: Expression;
  readonly value: Expression;
}

export interface Branch {
  readonly kind: 'if';
  readonly place: Place;
  readonly condition: Expression;
  readonly yes: Statement;
  readonly no: Statement;
}

export type Statement =
  | Declaration
  | Tilde
  | Loop
  | Assignment
  | Branch
  | ({ readonly place: Place } & (
      | { readonly kind: 'increment'; readonly value: Expression }
      | { readonly kind: 'call'; readonly value: Extract<Expression, { kind: 'call' }> }
      | { readonly kind: 'return'; readonly value?: Expression }
      | { readonly kind: 'block'; readonly body: readonly Statement[] }
      | { readonly kind: 'reject'; readonly message: string }
      /** Refused only if it is reached, since a function may serve generated quantities alone. */
      | { readonly kind: 'unsupported'; readonly construct: string }
    ));

/** A type without its sizes. */
export interface Signature {
  readonly element: string;
  readonly arrayRank: number;
}

export interface UserFunction {
  readonly name: string;
  readonly place: Place;
  readonly returns: Signature;
  readonly parameters: readonly (Signature & { readonly name: string })[];
  readonly body: readonly Statement[];
}

export const BLOCKS = [
  'data',
  'transformed data',
  'model parameters',
  'parameters',
  'transformed parameters',
  'model',
  'guide parameters',
  'guide',
] as const;

export type BlockName = (typeof BLOCKS)[number];

export interface Block {
  readonly place: Place;
  readonly body: readonly Statement[];
}

export type Program = Partial<Record<BlockName, Block>> & { functions?: readonly UserFunction[] };
