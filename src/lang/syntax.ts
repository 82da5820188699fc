import { InputError } from '../errors.ts';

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

export type Expression = { readonly place: Place } & (
  | { readonly kind: 'number'; readonly value: number; readonly integer: boolean }
  | { readonly kind: 'name'; readonly name: string }
  | { readonly kind: 'unary'; readonly operator: string; readonly operand: Expression }
  | { readonly kind: 'binary'; readonly operator: string; readonly left: Expression; readonly right: Expression }
  | { readonly kind: 'call'; readonly name: string; readonly args: readonly Expression[] }
  | { readonly kind: 'index'; readonly operand: Expression; readonly indices: readonly Expression[] }
);

export type ElementType = 'int' | 'real' | 'vector' | 'row_vector' | 'matrix';

export interface Declaration {
  readonly kind: 'declaration';
  readonly place: Place;
  readonly name: string;
  readonly element: ElementType;
  /** The sizes of the array dimensions, then those of the vector or matrix. */
  readonly sizes: readonly Expression[];
  readonly lower?: Expression;
  readonly upper?: Expression;
  readonly initial?: Expression;
}

export interface Tilde {
  readonly kind: 'tilde';
  readonly place: Place;
  readonly variate: Expression;
  readonly distribution: string;
  readonly args: readonly Expression[];
}

export interface Loop {
  readonly kind: 'for';
  readonly place: Place;
  readonly name: string;
  readonly from: Expression;
  readonly to: Expression;
  readonly body: Statement;
}

export type Statement =
  | Declaration
  | Tilde
  | Loop
  | ({ readonly place: Place } & (
      | { readonly kind: 'assignment'; readonly name: string; readonly value: Expression }
      | { readonly kind: 'increment'; readonly value: Expression }
      | { readonly kind: 'block'; readonly body: readonly Statement[] }
    ));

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

export type Program = Partial<Record<BlockName, Block>>;
