import { InputError, suggest } from '../errors.ts';
import { type Experiment, parseExperiment } from '../experiment/schema.ts';
import { eightSchools } from './eight-schools.ts';
import { penguins } from './penguins.ts';
import type { Preset } from './preset.ts';
import { rainforth } from './rainforth.ts';

export const PRESETS: readonly Preset[] = [rainforth, eightSchools, penguins];

/** A fresh copy of a preset's experiment. */
export function presetExperiment(id: string): Experiment {
  const preset = PRESETS.find((candidate) => candidate.id === id);
  if (!preset)
    throw new InputError(
      `There is no preset "${id}".${suggest(
        id,
        PRESETS.map((known) => known.id),
      )}`,
    );
  return structuredClone(parseExperiment(preset.experiment()));
}

/** The preset that has this experiment's program and data, if one does. */
export function presetOf(experiment: Experiment): Preset | undefined {
  const problem = ({ data, examples }: Partial<Experiment>): string => JSON.stringify([data ?? {}, examples]);
  return PRESETS.find((preset) => {
    const own = preset.experiment();
    return own.model.source === experiment.model.source && problem(own) === problem(experiment);
  });
}
