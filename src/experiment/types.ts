// Experiments as they are once every default is filled in. They name no files. docs/experiments.md has each field.

import type { EstimatorChoice } from '../estimators/estimator.ts';
import type { GuideFamily, ModelSource, Resampling, Variables } from '../model/model.ts';
import type { AdviseSettings } from '../studies/advise/study.ts';
import type { CaviSettings } from '../studies/cavi/study.ts';
import type { Claim } from '../studies/comparison.ts';
import type { FitSettings } from '../studies/fit/study.ts';
import type { MechanismSettings } from '../studies/mechanism/study.ts';
import type { SnrSettings } from '../studies/snr/study.ts';
import type { TrainSettings } from '../studies/train/study.ts';
import type { VaeSettings } from '../studies/vae/study.ts';
import type { FORMAT_VERSION } from './validate.ts';

/** A program with its data. Each study takes some of the optional fields. */
export interface Problem extends Resampling {
  readonly version: typeof FORMAT_VERSION;
  readonly model: { readonly source: string };
  readonly data: Variables;
  readonly guide?: GuideFamily;
  readonly values: Variables;
  readonly examples?: Variables;
  /** The parameters to measure. By default, all of them. */
  readonly parameters?: readonly string[];
  /** The parameters that training holds still. */
  readonly freeze?: readonly string[];
}

export interface Experiment extends Problem, SnrSettings {
  readonly study: 'snr';
  readonly at?: 'fitted';
}

export interface TrainExperiment extends Problem, TrainSettings {
  readonly study: 'train';
}

export interface FitExperiment extends Problem, FitSettings {
  readonly study: 'fit';
}

export interface AdviseExperiment extends Problem, AdviseSettings {
  readonly study: 'advise';
}

export interface CaviExperiment extends Problem, CaviSettings {
  readonly study: 'cavi';
}

export interface VaeExperiment extends Problem, VaeSettings {
  readonly study: 'vae';
}

export interface MechanismExperiment extends Problem, MechanismSettings {
  readonly study: 'mechanism';
}

export type AnyExperiment =
  | Experiment
  | TrainExperiment
  | FitExperiment
  | AdviseExperiment
  | CaviExperiment
  | VaeExperiment
  | MechanismExperiment;
export type Study = AnyExperiment['study'];
export type ExperimentOf<Name extends Study> = Extract<AnyExperiment, { readonly study: Name }>;

/** An experiment as a user writes it. Without a `study`, it is `snr`. */
export type ExperimentInput<Name extends Study = 'snr'> = (Name extends 'vae' ? unknown : Pick<Problem, 'model'>) & {
  readonly study?: Name;
} & {
  readonly [Field in Exclude<keyof ExperimentOf<Name>, 'study'>]?: Field extends 'network' | 'evaluation' | 'measure'
    ? Partial<ExperimentOf<Name>[Field]>
    : ExperimentOf<Name>[Field];
};

export interface EvaluationCase extends Problem {
  readonly estimators: readonly EstimatorChoice[];
  readonly noise?: readonly (readonly number[])[];
  readonly classes?: readonly (number | readonly number[])[];
  readonly sleepNoise?: readonly (readonly number[])[];
  readonly tiled?: boolean;
  readonly ancestors?: readonly (readonly number[])[];
  readonly compare?: Claim;
}

export type EvaluationInput = Pick<EvaluationCase, 'model'> &
  Partial<Omit<EvaluationCase, 'compare'>> & { readonly compare?: Pick<Claim, 'gradients'> & Partial<Claim> };

export function modelSourceOf(problem: Problem): ModelSource {
  const { model, data, values, parameters, freeze, examples, guide, resampling, essThreshold } = problem;
  return { source: model.source, data, values, parameters, frozen: freeze, examples, guide, resampling, essThreshold };
}
