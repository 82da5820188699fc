import { InputError, suggest } from '../errors.ts';
import { parseExperiment } from '../experiment/schema.ts';
import type {
  AnyExperiment,
  CaviExperiment,
  Experiment,
  MechanismExperiment,
  Study,
  TrainExperiment,
  VaeExperiment,
} from '../experiment/types.ts';
import { ASCENT_PRESETS } from './ascents.ts';
import { AUTO_ENCODER_PRESETS } from './auto-encoders.ts';
import { daudel } from './daudel.ts';
import { eightSchools } from './eight-schools.ts';
import { GAUSSIAN_PRESETS } from './gaussian.ts';
import { le } from './le.ts';
import { mechanism } from './mechanism.ts';
import { PENGUIN_PRESETS } from './penguins.ts';
import type { Preset } from './preset.ts';
import { RACE_PRESETS } from './races.ts';
import { SEQUENCE_PRESETS } from './sequences.ts';

export const PRESETS: readonly Preset[] = [
  ...GAUSSIAN_PRESETS,
  daudel,
  le,
  eightSchools,
  ...PENGUIN_PRESETS,
  ...RACE_PRESETS,
  ...ASCENT_PRESETS,
  ...SEQUENCE_PRESETS,
  ...AUTO_ENCODER_PRESETS,
  mechanism,
];

const built = new Map<Preset, AnyExperiment>();

function experimentOf(preset: Preset): AnyExperiment {
  const experiment = built.get(preset) ?? parseExperiment(preset.experiment());
  built.set(preset, experiment);
  return experiment;
}

export function presetById(id: string): Preset {
  const preset = PRESETS.find((candidate) => candidate.id === id);
  if (!preset)
    throw new InputError(
      `There is no preset "${id}".${suggest(
        id,
        PRESETS.map((known) => known.id),
      )}`,
    );
  return preset;
}

/** A preset's id says its study. */
type ExperimentFor<Id extends string> = string extends Id
  ? AnyExperiment
  : Id extends `race-${string}`
    ? TrainExperiment
    : Id extends `cavi-${string}`
      ? CaviExperiment
      : Id extends `vae${string}`
        ? VaeExperiment
        : Id extends 'mechanism'
          ? MechanismExperiment
          : Experiment;

/** A fresh copy of a preset's experiment. */
export function presetExperiment<Id extends string>(id: Id): ExperimentFor<Id> {
  return structuredClone(experimentOf(presetById(id))) as ExperimentFor<Id>;
}

export function studyOf(preset: Preset): Study {
  return experimentOf(preset).study;
}

export function fieldOf(experiment: AnyExperiment, name: string): unknown {
  return experiment[name as keyof AnyExperiment];
}

function isSame(a: unknown, b: unknown): boolean {
  return a === b || JSON.stringify(a) === JSON.stringify(b);
}

/** The fields in which an experiment differs from a preset's. */
export function changedFields(preset: Preset, experiment: AnyExperiment): string[] {
  const own = experimentOf(preset);
  const names = Object.keys({ ...own, ...experiment });
  return names.filter((name) => !isSame(fieldOf(own, name), fieldOf(experiment, name)));
}

/** Whether an experiment has a preset's program and data, whatever else it changes. */
export function hasProblemOf(preset: Preset, experiment: AnyExperiment): boolean {
  const own = experimentOf(preset);
  return (['model', 'data', 'examples'] as const).every((name) => isSame(own[name], experiment[name]));
}

/** Of the presets that have this experiment's program and data, the one that it differs from least. */
export function nearestPreset(experiment: AnyExperiment): Preset | undefined {
  return PRESETS.filter((preset) => hasProblemOf(preset, experiment))
    .map((preset) => ({ preset, changes: changedFields(preset, experiment).length }))
    .sort((a, b) => a.changes - b.changes)[0]?.preset;
}
