import { InputError } from '../errors.ts';
import type { Draw, Model, Side } from '../model/model.ts';
import { CATALOGUE } from './catalogue.ts';

import { type Estimator, existsAt, resolveEstimator } from './estimator.ts';
import type { EstimatorRecord, Helper } from './record.ts';
import { TARGETS } from './targets.ts';

/** An estimator that the user chose, with those that are measured beside it for each side. */
export interface Contender {
  readonly estimator: Estimator;
  /** Estimators with the same mean. */
  readonly sameMean: Readonly<Record<Side, readonly Estimator[]>>;
  /** Estimators whose mean is the gradient of its target. */
  readonly references: Readonly<Record<Side, readonly Estimator[]>>;
}

export interface Unavailable {
  readonly estimator: string;
  readonly reason: string;
}

function helperFor({ record, options }: Estimator, helper: Helper): Estimator {
  if (typeof helper !== 'string') {
    return {
      id: helper.label,
      label: helper.label,
      options,
      record: { ...record, path: undefined, score: undefined, theta: undefined, ...helper },
    };
  }
  const { option } = TARGETS[record.target.phi];
  return resolveEstimator({ id: helper, ...(option && { [option]: options[option] }) });
}

/** Why an estimator that was asked for has no rows at all, at any of these K. */
export function absences(
  chosen: readonly Estimator[],
  unavailable: readonly Unavailable[],
  K?: readonly number[],
): string[] {
  return chosen.flatMap((estimator) => {
    const reason = unavailable.find(({ estimator: label }) => label === estimator.label)?.reason;
    if (reason) return [`${estimator.label} was left out. ${reason}`];
    if (!K || K.some((k) => existsAt(estimator, k))) return [];
    const { groups } = estimator.options;
    const needed = groups ? `a multiple of its ${groups} groups` : `at least ${estimator.record.leastK}`;
    return [`${estimator.label} was left out. It needs a K that is ${needed}.`];
  });
}

/** A way of drawing, or why the program does not allow it. */
interface Attempt {
  readonly draw?: Draw;
  readonly problem?: string;
}

function attempt(compile: () => Draw): Attempt {
  try {
    return { draw: compile() };
  } catch (error) {
    if (!(error instanceof InputError)) throw error;
    return { problem: error.message };
  }
}

/** Works out which estimators a model allows. */
export class Lineup {
  constructor(private readonly model: Model) {}

  get sleep(): Attempt {
    return attempt(this.model.sleep);
  }

  get sequence(): Attempt {
    return attempt(this.model.sequence);
  }

  reasonAgainst({ path, sleeps, sleepShare, filters }: EstimatorRecord): string | undefined {
    const {
      discreteLatent,
      resampling: { resampling = 'multinomial', essThreshold },
    } = this.model;
    if (path && discreteLatent) return `A path term needs continuous latents, and "${discreteLatent}" is discrete.`;
    if (filters && this.sequence.problem) return `A particle filter cannot run this program. ${this.sequence.problem}`;
    if (filters === 'score' && (resampling !== 'multinomial' || essThreshold !== undefined))
      return 'The score of resampling is known only for multinomial resampling at every step.';
    return (sleeps || sleepShare) && this.sleep.problem
      ? `The lab cannot draw samples from this model. ${this.sleep.problem}`
      : undefined;
  }

  /** Those of these labelled records that do not apply. A label that repeats stands for its last record. */
  unavailable(records: readonly (readonly [label: string, record: EstimatorRecord])[]): Unavailable[] {
    return [...new Map(records)].flatMap(([estimator, record]) => {
      const reason = this.reasonAgainst(record);
      return reason ? [{ estimator, reason }] : [];
    });
  }

  /** Those of the whole catalogue, and of `chosen`, that do not apply. */
  allUnavailable(chosen: readonly Estimator[]): Unavailable[] {
    return this.unavailable([
      ...Object.entries(CATALOGUE),
      ...chosen.map(({ label, record }) => [label, record] as const),
    ]);
  }

  /** Those of `chosen` that apply. It is an error if none does. */
  usable(chosen: readonly Estimator[]): Estimator[] {
    const usable = chosen.filter(({ record }) => !this.reasonAgainst(record));
    if (usable.length > 0) return usable;
    throw new InputError(
      `estimators: none of these applies. ${chosen[0].label}: ${this.reasonAgainst(chosen[0].record)}`,
    );
  }

  contender(estimator: Estimator): Contender {
    const { target, ownMean, filters } = estimator.record;
    const helpers = (list: readonly Helper[] = []): Estimator[] =>
      list.map((helper) => helperFor(estimator, helper)).filter(({ record }) => !this.reasonAgainst(record));
    const phi = helpers(TARGETS[target.phi][this.model.discreteLatent ? 'discreteReferences' : 'references']);
    const theta = filters
      ? phi
      : target.theta
        ? helpers([{ label: target.theta, theta: TARGETS[target.theta].theta }])
        : [];
    return { estimator, references: { phi, theta }, sameMean: { phi: ownMean ? helpers(ownMean) : phi, theta: [] } };
  }
}

/** An estimator that trains well on most programs of a kind. */
export function steadyEstimator({ discreteLatent }: Model): string {
  return discreteLatent ? 'rws' : 'dreg';
}
