// A particle filter, and its gradient by a second pass that runs backward in time. There, a particle's step is
// differentiated in coefficient × its log weight + pull · its state, where the pull is what its children sent back.
// The rows of a filter are its steps, so features are pulled back to θ and φ just as for examples.

import { InputError } from '../errors.ts';
import type { Input } from '../ir/node.ts';
import { Source } from '../ir/node.ts';
import { writtenTo } from '../ir/outputs.ts';
import { reverse } from '../ir/reverse.ts';
import type { Output, Statement } from '../ir/schedule.ts';
import { formatCount, LIMITS } from '../limits.ts';
import { range } from '../math/arrays.ts';
import { Stream } from '../math/random.ts';
import type { Model, Resampling } from '../model/model.ts';
import type { Sequence } from '../model/sequence/sequence.ts';
import type { NoiseChoice, Pass } from './job.ts';
import type { Layout } from './layout.ts';
import { compilePrologue, requireFinite } from './prepare.ts';
import { buildSampler } from './sampler.ts';

export interface Filter extends Pass {
  readonly sequence: Sequence;
  /** With given noise, each row ends in a pair whose first is the ancestor of that particle at the next step. */
  readonly scheme: NonNullable<Resampling['resampling']> | 'given';
  /** As a share of K. Above 1, it resamples at every step. */
  readonly threshold: number;
  /** The sampler's `weigh` writes the new state here. */
  readonly state: Input;
  /** Reads the coefficient and then the pull from `sent`. Adds to the features' sums, and to the pull on its parent. */
  readonly retrace: readonly Statement[];
  readonly sent: Input;
  readonly parentPull: Input;
  /** What the filter's bound leaves out. */
  readonly offset: number;
}

/** For each particle at each step: its state, its noise, its log weight and its ancestor. */
export function filterValues({ steps, stateSize }: Sequence, K: number): number {
  return steps * (K * (2 * stateSize + 2) + 5) + K * (3 * stateSize + 1);
}

function requireRoomFor(sequence: Sequence, K: number): void {
  if (K > LIMITS.particles)
    throw new InputError(`K: a particle filter has a limit of ${formatCount(LIMITS.particles)} particles.`);
  if (filterValues(sequence, K) <= LIMITS.filterValues) return;
  throw new InputError(
    `K: one run of ${formatCount(K)} particles over ${formatCount(sequence.steps)} steps keeps ${formatCount(filterValues(sequence, K))} values, and the limit is ${formatCount(LIMITS.filterValues)}. Use fewer of either.`,
  );
}

export function buildFilter(
  model: Model,
  layout: Layout,
  faults: string[],
  hasLanes: boolean,
  { rows, stream = Stream.filter }: NoiseChoice = {},
): Filter {
  const {
    g,
    resampling: { resampling = 'multinomial', essThreshold = 2 },
  } = model;
  const sequence = model.sequence();
  const terms = layout.terms.filter;
  requireRoomFor(sequence, layout.Ks[layout.Ks.length - 1]);

  const [state, sent, parentPull] = range(3).map(() => g.input(0, Source.noise));
  const pulled = sequence.state.map(({ loops, at, value }) =>
    g.sumOver(loops, g.mul(g.load(sent, g.add(at, 1)), value)),
  );
  const objective = g.total([g.mul(g.load(sent, 0), sequence.logWeight), ...pulled]);
  const pulls =
    reverse(g, [{ node: objective, loops: [], value: g.real(1) }], Source.noise).inputs.get(sequence.parent) ?? [];
  let retrace: Statement[] = [];
  const sampler = buildSampler(model, sequence, new Set(terms.roles), faults, hasLanes, {
    objective,
    deviations: [sequence.parent],
    finish: (builder, fields, features) => {
      retrace = builder.finish([
        ...features.map((output): Output => ({ ...output, mode: 'add' })),
        ...writtenTo(parentPull, 'add', pulls),
      ]);
      return builder.finish([...fields, ...writtenTo(state, 'set', sequence.state)]);
    },
  });
  const prepared = compilePrologue(sampler, 'at step')(range(sequence.steps));
  return {
    kind: 'filter',
    sampler,
    terms,
    sequence,
    state,
    retrace,
    sent,
    parentPull,
    prepared: hasLanes ? prepared : requireFinite(prepared, 'at step'),
    noise: rows ? { rows } : { stream },
    scheme: rows ? 'given' : resampling,
    threshold: rows ? 2 : essThreshold,

    offset: prepared.offset * sequence.steps,
  };
}
