import { HALF_LOG_TWO_PI, logPhi, stirling, stirlingSlope } from '../math/special.ts';
import type { Graph } from './graph.ts';
import type { Node } from './node.ts';

export interface OperationRule {
  /** The f64 meaning, used for constant folding and by the CPU backend. */
  readonly value: (...args: number[]) => number;
  /** An operator or a function in WGSL. shaders/lib defines those that are not built in. */
  readonly wgsl: string;
  /** The same operation as a JavaScript operator, where there is one. */
  readonly js?: string;
  /** Whether integer arguments give an integer. */
  readonly integer?: boolean;
  /** Each argument's share of `adjoint`. An operation without this rule is piecewise constant. */
  readonly pullBack?: (g: Graph, adjoint: Node, args: readonly Node[], result: Node) => (Node | undefined)[];
}

export type OperationName =
  | 'add'
  | 'subtract'
  | 'multiply'
  | 'divide'
  | 'negate'
  | 'abs'
  | 'exp'
  | 'log'
  | 'log1p'
  | 'softplus'
  | 'sqrt'
  | 'tanh'
  | 'expm1'
  | 'sin'
  | 'cos'
  | 'atan'
  | 'floor'
  | 'logPhi'
  | 'stirling'
  | 'stirlingSlope'
  | 'power'
  | 'ifLess'
  | 'addOrCancel'
  | 'detach'
  | 'quotient'
  | 'remainder'
  | 'toInteger'
  | 'toReal';

export const OPERATIONS: Readonly<Record<OperationName, OperationRule>> = {
  add: { value: (a, b) => a + b, wgsl: '+', js: '+', integer: true, pullBack: (_, adjoint) => [adjoint, adjoint] },
  subtract: {
    value: (a, b) => a - b,
    wgsl: '-',
    js: '-',
    integer: true,
    pullBack: (g, adjoint) => [adjoint, g.neg(adjoint)],
  },
  multiply: {
    value: (a, b) => a * b,
    wgsl: '*',
    js: '*',
    integer: true,
    pullBack: (g, adjoint, [a, b]) => [g.mul(adjoint, b), g.mul(adjoint, a)],
  },
  divide: {
    value: (a, b) => a / b,
    wgsl: '/',
    js: '/',
    pullBack: (g, adjoint, [, b], result) => [g.div(adjoint, b), g.neg(g.mul(g.div(adjoint, b), result))],
  },
  negate: { value: (a) => -a, wgsl: '-', js: '-', integer: true, pullBack: (g, adjoint) => [g.neg(adjoint)] },
  /** With slope 1 at 0, which suits a formula that is smooth there and takes 0 as positive. */
  abs: { value: Math.abs, wgsl: 'abs', pullBack: (g, adjoint, [a]) => [g.ifLess(a, 0, g.neg(adjoint), adjoint)] },
  exp: { value: Math.exp, wgsl: 'exp', pullBack: (g, adjoint, _, result) => [g.mul(adjoint, result)] },
  log: { value: Math.log, wgsl: 'log', pullBack: (g, adjoint, [a]) => [g.div(adjoint, a)] },
  log1p: { value: Math.log1p, wgsl: 'log1p', pullBack: (g, adjoint, [a]) => [g.div(adjoint, g.add(1, a))] },
  /** log(1 + exp(x)), from x and exp(-|x|), which its slope needs too. */
  softplus: {
    value: (x, small) => Math.max(x, 0) + Math.log1p(small),
    wgsl: 'softplus',
    pullBack: (g, adjoint, [x, small]) => [g.mul(adjoint, g.div(g.ifLess(x, 0, small, 1), g.add(1, small)))],
  },
  sqrt: { value: Math.sqrt, wgsl: 'sqrt', pullBack: (g, adjoint, _, result) => [g.div(adjoint, g.mul(2, result))] },
  tanh: {
    value: Math.tanh,
    wgsl: 'safe_tanh',
    pullBack: (g, adjoint, _, result) => [g.mul(adjoint, g.sub(1, g.square(result)))],
  },
  expm1: { value: Math.expm1, wgsl: 'expm1', pullBack: (g, adjoint, [a]) => [g.mul(adjoint, g.exp(a))] },
  sin: { value: Math.sin, wgsl: 'precise_sin', pullBack: (g, adjoint, [a]) => [g.mul(adjoint, g.apply('cos', a))] },
  cos: {
    value: Math.cos,
    wgsl: 'precise_cos',
    pullBack: (g, adjoint, [a]) => [g.neg(g.mul(adjoint, g.apply('sin', a)))],
  },
  atan: {
    value: Math.atan,
    wgsl: 'precise_atan',
    pullBack: (g, adjoint, [a]) => [g.div(adjoint, g.add(1, g.square(a)))],
  },
  floor: { value: Math.floor, wgsl: 'floor' },
  /** The log of the standard normal distribution function. */
  logPhi: {
    value: logPhi,
    wgsl: 'log_phi',
    pullBack: (g, adjoint, [a], result) => {
      const near = g.exp(g.sub(g.mul(-0.5, g.square(a)), g.add(result, HALF_LOG_TWO_PI)));
      // Far out, those two logs are large and nearly equal. Laplace's continued fraction needs neither.
      const far = [6, 5, 4, 3, 2, 1].reduce((inner, n) => g.sub(g.div(n, inner), a), g.neg(a));
      return [g.mul(adjoint, g.ifLess(a, -16, far, near))];
    },
  },
  /** log Γ less Stirling's approximation. It is small, so differences of log Γ can keep their digits. */
  stirling: {
    value: stirling,
    wgsl: 'stirling',
    pullBack: (g, adjoint, [a]) => [g.mul(adjoint, g.apply('stirlingSlope', a))],
  },
  stirlingSlope: { value: stirlingSlope, wgsl: 'stirling_slope' },
  power: {
    value: Math.pow,
    wgsl: 'signed_pow',
    pullBack: (g, adjoint, [a, b], result) => [
      g.mul(adjoint, g.mul(b, g.apply('power', a, g.sub(b, 1)))),
      g.mul(adjoint, g.mul(result, g.log(g.ifLess(0, a, a, 1)))),
    ],
  },
  ifLess: {
    value: (a, b, less, otherwise) => (a < b ? less : otherwise),
    wgsl: 'if_less',
    pullBack: (g, adjoint, [a, b]) => [undefined, undefined, g.ifLess(a, b, adjoint, 0), g.ifLess(a, b, 0, adjoint)],
  },
  /** a + b, and exactly 0 where all that is left of it is f64 rounding. */
  addOrCancel: {
    value: (a, b) => (Math.abs(a + b) < 4e-15 * Math.abs(a) ? 0 : a + b),
    wgsl: '+',
  },
  /** The same value, with no derivative. */
  detach: { value: (a) => a, wgsl: 'Real' },
  quotient: { value: (a, b) => Math.trunc(a / b), wgsl: '/', integer: true },
  remainder: { value: (a, b) => a % b, wgsl: '%', integer: true },
  /** For reals that hold whole numbers, as arrays store them. */
  toInteger: { value: (a) => a, wgsl: 'to_integer' },
  toReal: { value: (a) => a, wgsl: 'to_real' },
};
