// A gradient has two sides, θ and φ, and each of an estimator's roles adds to one of them.
import type { Role } from '../estimators/record.ts';
import { Source } from '../ir/node.ts';
import type { Model, Parameter, Side } from '../model/model.ts';

export function sideOf(role: Role): Side {
  return role === 'theta' ? 'theta' : 'phi';
}

export function sourcesOf(roles: Iterable<Role>): number {
  return [...roles].reduce((sources, role) => sources | Source[role], 0);
}

/** Where each of one side's parameters starts in that side's gradient, and the size of the whole. */
export function layOutSide(model: Model, side: Side): { starts: Map<Parameter, number>; size: number } {
  const starts = new Map<Parameter, number>();
  let size = 0;
  for (const parameter of model.parameters.filter((candidate) => candidate.side === side)) {
    starts.set(parameter, size);
    size += parameter.input.size;
  }
  return { starts, size };
}
