import { degreeOf } from '../ir/degree.ts';
import type { Input, Node } from '../ir/node.ts';
import { isNoisy, Source } from '../ir/node.ts';
import { listed } from '../ir/outputs.ts';
import { reverse } from '../ir/reverse.ts';
import type { Output } from '../ir/schedule.ts';
import type { Check } from '../lang/translation.ts';
import type { Model } from '../model/model.ts';
import type { Rebinding } from './host.ts';
import { compileOnHost } from './host.ts';
import { plain, plainChecks } from './routines.ts';

/** What a routine writes for each point: its log density without the offset, its fault, and then any gradient. */
export const POINT_FIELDS = 2;

/** A log density as a function of one input. */
export interface Joint {
  readonly point: Input;
  readonly logDensity: Node;
  readonly checks: readonly Check[];
}

export function isQuadratic(model: Model, { logDensity, checks }: Joint): boolean {
  return (
    degreeOf(plain(model, [logDensity])[0]) <= 2 &&
    !plainChecks(model, checks).some(({ failures }) => isNoisy(failures))
  );
}

export function gradientOutputs({ g }: Model, { point, logDensity }: Joint, target: Input): Output[] {
  const { inputs } = reverse(g, [{ node: logDensity, loops: [], value: g.real(1) }], Source.noise);
  return (inputs.get(point) ?? []).map((write) => ({
    ...write,
    at: g.add(write.at, POINT_FIELDS),
    target,
    mode: 'add',
  }));
}

/** A function that writes the gradient at a point and returns the log density, in f64. -∞ stands for a fault. */
export function compileJoint(
  model: Model,
  joint: Joint,
  size: number,
): (point: Float64Array, gradient: Float64Array, example: number, rebinding?: Rebinding) => number {
  const { g } = model;
  const results = g.input(0, Source.noise);
  const failures = g.total(plainChecks(model, joint.checks).map((check) => check.failures));
  const routine = compileOnHost(
    model,
    [...listed(g, results, [joint.logDensity, failures]), ...gradientOutputs(model, joint, results)],
    [joint.point, results],
  );
  const found = new Float64Array(POINT_FIELDS + size);
  return (point, gradient, example, rebinding) => {
    routine([point, found.fill(0)], example, rebinding);
    gradient.set(found.subarray(POINT_FIELDS));
    return found[1] === 0 && found.every(Number.isFinite) ? found[0] : -Infinity;
  };
}
