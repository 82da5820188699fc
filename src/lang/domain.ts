import type { Node } from '../ir/node.ts';
import { logOddsOf } from './numerics.ts';
import type { Call } from './translation.ts';

export interface Domain {
  readonly description: string;
  readonly above?: number;
  readonly atLeast?: number;
  readonly atMost?: number;
  readonly below?: number;
  readonly integer?: boolean;
}

export const ANY: Domain = { description: 'a number' };
export const POSITIVE: Domain = { description: 'positive', above: 0 };
export const NON_NEGATIVE: Domain = { description: 'zero or more', atLeast: 0 };
export const PROBABILITY: Domain = { description: 'between 0 and 1', atLeast: 0, atMost: 1 };
export const BINARY: Domain = { description: '0 or 1', atLeast: 0, atMost: 1, integer: true };
export const COUNT: Domain = { ...NON_NEGATIVE, integer: true };

export function checkDomain({ translation, place }: Call, node: Node, domain: Domain, what: string): void {
  const { above, atLeast, atMost, below } = domain;
  // A sigmoid is strictly between 0 and 1, even where it rounds to one of them.
  if (logOddsOf(node) && (above ?? atLeast ?? 0) <= 0 && (below ?? atMost ?? 1) >= 1) return;
  const problem = `${what} must be ${domain.description}.`;
  if (above !== undefined) translation.requireLess(above, node, place, problem);
  if (atLeast !== undefined) translation.requireAtMost(atLeast, node, place, problem);
  if (atMost !== undefined) translation.requireAtMost(node, atMost, place, problem);
  if (below !== undefined) translation.requireLess(node, below, place, problem);
}
