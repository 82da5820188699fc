/// <reference lib="dom" preserve="true" />
export type { TextFile } from './data/json.ts';
export { readVariables } from './data/read.ts';

export { InputError } from './errors.ts';
export { CATALOGUE } from './estimators/catalogue.ts';
export type { EstimatorChoice } from './estimators/estimator.ts';
export type { EstimatorRecord, Target } from './estimators/record.ts';
export { TARGETS } from './estimators/targets.ts';
export { type Checked, check } from './experiment/check.ts';
export { snrAt } from './experiment/checkpoint.ts';
export type { BackendOptions, RunOptions } from './experiment/execute.ts';
export type { Environment, Result, Timing } from './experiment/result.ts';
export { evaluate, run } from './experiment/run.ts';
export { parseExperiment } from './experiment/schema.ts';
export type { Summary } from './experiment/summaries/snr.ts';
export type {
  AdviseExperiment,
  AnyExperiment,
  CaviExperiment,
  EvaluationInput,
  Experiment,
  ExperimentInput,
  FitExperiment,
  MechanismExperiment,
  Study,
  TrainExperiment,
  VaeExperiment,
} from './experiment/types.ts';
export { plotOf, tableOf } from './figures/export.ts';
export { requestDevice } from './gpu/connection.ts';
export { PROFILES, type Profile } from './gpu/profile.ts';
export { PRESETS, presetExperiment } from './presets/index.ts';
export { createLink, openLink, type Shared } from './sharing/link.ts';
export type { CandidateRow } from './studies/advise/tables.ts';
export type { FactorRow, MethodRow, StepRow } from './studies/cavi/tables.ts';
export type { Comparison } from './studies/comparison.ts';
export type { Evaluation } from './studies/evaluate.ts';
export type { PosteriorRow } from './studies/fit/tables.ts';
export type { Axis } from './studies/snr/axis.ts';
export type { BoundRow, GradientRow, MeanRow, ParameterRow, SlopeRow, WeightsRow } from './studies/snr/tables.ts';
export type { CheckpointRow, RunRow, StandingRow, TraceRow } from './studies/train/tables.ts';
export type { LayerRow, LikelihoodRow, ReadingRow } from './studies/vae/tables.ts';
