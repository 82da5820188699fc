import { FilterRunner } from '../../cpu/filter.ts';
import type { Filter } from '../../engine/filter.ts';
import { compileOnHost } from '../../engine/host.ts';
import type { Job } from '../../engine/job.ts';
import { writtenTo } from '../../ir/outputs.ts';
import { dot, range } from '../../math/arrays.ts';

/** The start of one run of a small filter, to be drawn. Each list has an entry for each step. */
export interface Genealogy {
  readonly K: number;
  /** The first number of each particle's state. */
  readonly states: readonly (readonly number[])[];
  readonly weights: readonly (readonly number[])[];
  /** Among the particles of the step before, counting from 0. */
  readonly ancestors: readonly (readonly number[])[];
  readonly ess: readonly number[];
}

const [MOST_PARTICLES, MOST_STEPS] = [32, 200];

/** It has the noise of the job's first replicate. */
export function genealogyOf(job: Job, filter: Filter): Genealogy | undefined {
  const K = job.layout.Ks.findLast((own) => own <= MOST_PARTICLES) ?? MOST_PARTICLES;
  const {
    sampler: { model },
    sequence: { stateSize, centre: writes },
  } = filter;
  const [target, centre] = [model.g.input(0), new Float64Array(stateSize)];
  compileOnHost(model, writtenTo(target, 'set', writes), [target])([centre]);
  const runner = new FilterRunner(job, filter, K);
  Array.from(runner.forward(0, 0));
  const shown = runner.generations.slice(0, MOST_STEPS);
  return runner.fault > 0
    ? undefined
    : {
        K,
        states: shown.map(({ states }) => range(K).map((k) => centre[0] + states[k * stateSize])),
        weights: shown.map(({ weights }) => Array.from(weights, (weight) => Number(weight.toFixed(4)))),
        ancestors: shown.map(({ ancestors }) => [...ancestors]),
        ess: shown.map(({ weights }) => 1 / dot(weights, weights)),
      };
}
