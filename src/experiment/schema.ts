import * as z from 'zod/mini';
import { BUILT_IN_IMAGES } from '../data/images.ts';
import { SCHEDULES } from '../engine/training.ts';
import { isRecord } from '../errors.ts';
import { resolveEstimators } from '../estimators/estimator.ts';
import { LIMITS } from '../limits.ts';
import { GUIDE_FAMILIES, RESAMPLING_SCHEMES, type Variables } from '../model/model.ts';
import { ADVISED_TARGETS } from '../studies/advise/tables.ts';
import { AXIS_KINDS } from '../studies/snr/axis.ts';
import { autoEncoder } from '../studies/vae/program.ts';
import type { AnyExperiment, EvaluationCase, ExperimentInput, ExperimentOf, Problem, Study } from './types.ts';
import { FORMAT_VERSION, fields, refuseNewerVersion, validate } from './validate.ts';

const wholeNumber = (least: number, most: number): z.ZodMiniNumberFormat => z.int().check(z.gte(least), z.lte(most));

function isNestedWithin(value: unknown, levels: number): boolean {
  if (typeof value !== 'object' || value === null) return true;
  return (
    levels > 0 &&
    (Array.isArray(value) ? value : Object.values(value)).every((inner) => isNestedWithin(inner, levels - 1))
  );
}

// The numbers inside are checked against the program's declarations, which can say much more about them.
export const variables = z
  .custom<Variables>(isRecord, 'expected an object of values by name. Only the command line reads files.')
  .check(
    z.refine(
      (values) => isNestedWithin(values, LIMITS.nesting),
      `it is nested deeper than the limit of ${LIMITS.nesting}.`,
    ),
  );

export const estimator = z.union(
  [z.string(), z.looseObject({ id: z.string(), label: z.optional(z.string().check(z.minLength(1), z.maxLength(80))) })],
  'expected an estimator\'s id, or an object with an "id" and a short "label".',
);

const estimators = z.array(estimator).check(z.minLength(1), z.maxLength(LIMITS.estimators));
const names = z.optional(z.array(z.string()));
const seed = wholeNumber(0, 2 ** 32 - 1);
const batch = { examples: z.optional(variables), batchSize: z.optional(wholeNumber(1, LIMITS.dataValues)) };

const filtering = {
  resampling: z.optional(z.enum(RESAMPLING_SCHEMES)),
  essThreshold: z.optional(z.number().check(z.gte(0), z.lte(1))),
};

const problem = {
  version: z._default(z.literal(FORMAT_VERSION), FORMAT_VERSION),
  model: fields({ source: z.string() }),
  data: z._default(variables, {}),
  guide: z._default(z.enum(GUIDE_FAMILIES), 'mean-field'),
  values: z._default(variables, {}),
};

const measured = {
  parameters: z.optional(z.array(z.string()).check(z.minLength(1))),
  estimators: z._default(estimators, ['reinforce', 'reparam', 'iwae', 'stl', 'dreg', 'rws']),
};

const ascending = (values: readonly number[]): number[] => [...new Set(values)].sort((a, b) => a - b);

const axisSchema = fields({
  vary: z.enum(AXIS_KINDS),
  name: z.optional(z.string()),
  values: z.array(z.number()).check(z.minLength(1), z.maxLength(LIMITS.axisValues), z.overwrite(ascending)),
  direction: z.optional(variables),
}).check(
  z.refine(
    ({ vary, name }) => (name !== undefined) === ['dimension', 'option'].includes(vary),
    'a "name" goes with "dimension" and "option", and they need one.',
  ),
  z.refine(({ vary, direction }) => !direction || vary === 'distance', 'a "direction" goes only with "distance".'),
);

const valuesOfK = z
  .array(wholeNumber(1, LIMITS.K))
  .check(z.minLength(1), z.maxLength(LIMITS.valuesOfK), z.overwrite(ascending));
const listOfRuns = (entry: z.ZodMiniType<number>): z.ZodMiniType<number[]> =>
  z.array(entry).check(z.minLength(1), z.maxLength(LIMITS.runs), z.overwrite(ascending));

const networkSchema = fields({
  hidden: z._default(z.array(wholeNumber(1, 4_096)).check(z.minLength(1), z.maxLength(8)), [200, 200]),
  latents: z._default(wholeNumber(1, LIMITS.latents), 50),
});

/** `network` stands for a program and its sizes, and takes the place of any that are given. */
function withNetwork(input: unknown): unknown {
  if (!isRecord(input) || (input.model && !input.network)) return input;
  const { network } = validate(z.object({ network: z.prefault(networkSchema, {}) }), input, 'experiment');
  return { ...input, network, ...autoEncoder(network) };
}

export const SCHEMAS: { readonly [Name in Study]: z.ZodMiniType<ExperimentOf<Name>> } = {
  snr: fields({
    ...problem,
    ...measured,
    study: z._default(z.literal('snr'), 'snr'),
    ...batch,
    ...filtering,
    K: z._default(valuesOfK, [1, 4, 16, 64, 256]),
    replicates: z._default(wholeNumber(1, LIMITS.replicates), 2_000),
    seed: z._default(seed, 1),
    slopeFromK: z.optional(wholeNumber(1, LIMITS.K)),
    axis: z.optional(axisSchema),
    histogramCoordinate: z.optional(wholeNumber(1, LIMITS.dataValues)),
    logEvidence: z.optional(z.number()),
    at: z.optional(z.literal('fitted')),
    freeze: names,
  }).check(
    z.refine(({ at, freeze }) => at || !freeze, '"freeze" goes with "at": "fitted", or with the train study.'),
    z.refine(
      ({ at, axis }) => !at || axis?.vary !== 'dimension',
      'one fit cannot serve every size on a "dimension" axis.',
    ),
  ),
  train: fields({
    ...problem,
    study: z.literal('train'),
    ...batch,
    ...filtering,
    freeze: names,
    estimators: z._default(estimators, ['reparam', 'iwae', 'dreg', 'rws']),
    K: z._default(valuesOfK, [16]),
    M: z._default(wholeNumber(1, LIMITS.K), 1),
    steps: z._default(wholeNumber(1, LIMITS.steps), 1_000),
    learningRates: z._default(listOfRuns(z.number().check(z.gte(0), z.lte(1e15))), [0.003, 0.01, 0.03]),
    schedule: z._default(z.enum(SCHEDULES), 'constant'),
    stepScales: z.optional(variables),
    seeds: z._default(
      z.union([wholeNumber(1, LIMITS.runs), listOfRuns(seed)], 'expected a number of seeds, or a list of them.'),
      4,
    ),
    seed: z._default(seed, 1),
    checkpoints: z._default(wholeNumber(1, LIMITS.checkpoints), 16),
    yardstickK: z._default(wholeNumber(1, LIMITS.K), 256),
  }),
  fit: fields({
    ...problem,
    study: z.literal('fit'),
    guide: z.optional(z.enum(GUIDE_FAMILIES)),
    freeze: names,
    draws: z._default(wholeNumber(0, LIMITS.draws), 0),
    seed: z._default(seed, 1),
  }),
  vae: z.pipe(
    z.transform(withNetwork),
    fields({
      ...problem,
      study: z.literal('vae'),
      network: z.optional(networkSchema),
      images: z._default(z.string(), BUILT_IN_IMAGES),
      heldOut: z.optional(wholeNumber(1, LIMITS.imageBytes)),
      estimators: z._default(estimators, ['dreg']),
      K: z._default(valuesOfK, [5]),
      steps: z._default(wholeNumber(0, LIMITS.steps), 1_000),
      batchSize: z._default(wholeNumber(1, LIMITS.budget), 32),
      learningRate: z._default(z.number().check(z.gte(0), z.lte(1e15)), 0.001),
      checkpoints: z._default(wholeNumber(1, LIMITS.checkpoints), 10),
      seed: z._default(seed, 1),
      evaluation: z.prefault(
        fields({
          samples: z._default(wholeNumber(1, LIMITS.K), 5_000),
          images: z._default(wholeNumber(1, LIMITS.imageBytes), 100),
        }),
        {},
      ),
      measure: z.prefault(
        fields({
          estimators: z._default(estimators, ['iwae', 'dreg']),
          K: z._default(valuesOfK, [1, 4, 16, 64]),
          replicates: z._default(wholeNumber(0, 16_384), 64),
          batchSize: z._default(wholeNumber(1, LIMITS.budget), 4),
          at: z._default(z.enum(['end', 'checkpoints']), 'end'),
        }),
        {},
      ),
    }),
  ),
  mechanism: fields({
    ...problem,
    study: z.literal('mechanism'),
    guide: z._default(z.literal('mean-field'), 'mean-field'),
    estimators: z._default(estimators, ['reinforce', 'reparam', 'iwae', 'stl', 'dreg', 'rws', 'dreg-alpha']),
    samples: z._default(wholeNumber(1, LIMITS.drawnSamples), 8),
    latents: z._default(z.array(wholeNumber(1, LIMITS.latents)).check(z.minLength(2), z.maxLength(2)), [1, 2]),
    seed: z._default(seed, 1),
  }),
  cavi: fields({
    ...problem,
    study: z.literal('cavi'),
    guide: z._default(z.literal('mean-field'), 'mean-field'),
    sweeps: z._default(wholeNumber(1, LIMITS.sweeps), 20),
    seed: z._default(seed, 1),
  }),
  advise: fields({
    ...problem,
    study: z.literal('advise'),
    ...batch,
    freeze: names,
    target: z._default(z.enum(ADVISED_TARGETS), 'iwae'),
    budget: z._default(wholeNumber(2, LIMITS.budget), 64),
    estimators: z.optional(estimators),
    seed: z._default(seed, 1),
  }),
};

const studySchema = z.looseObject({ study: z._default(z.enum(Object.keys(SCHEMAS) as Study[]), 'snr') });

const rows = z.optional(z.array(z.custom<number[]>()).check(z.minLength(1), z.maxLength(LIMITS.K)));

const evaluationSchema = fields({
  ...problem,
  ...measured,
  noise: rows,
  classes: rows,
  sleepNoise: rows,
  tiled: z.optional(z.boolean()),
  ancestors: z.optional(z.array(z.custom<number[]>())),
  compare: z.optional(
    fields({
      gradients: variables,
      intended: z.optional(z.string()),
      tolerance: z._default(z.number().check(z.gte(0)), 1e-3),
    }),
  ),
});

/** Checks an experiment's fields and fills in its defaults. The program and its data are checked when it runs. */
export function parseExperiment<Name extends Study = 'snr'>(input: ExperimentInput<Name>): ExperimentOf<Name>;
export function parseExperiment(input: unknown): AnyExperiment;
export function parseExperiment(input: unknown): AnyExperiment {
  refuseNewerVersion(input, 'experiment');
  // The study decides which fields exist, so a fault in it comes first.
  const { $schema: _forEditors, ...given } = validate(studySchema, input, 'experiment');
  const { study } = given;
  const experiment = validate<AnyExperiment>(SCHEMAS[study], given, 'experiment');
  if ('estimators' in experiment) resolveEstimators(experiment.estimators ?? []);
  return Object.assign({ version: FORMAT_VERSION, study }, experiment);
}

/** The program and data of any experiment, without its other fields. */
export function parseProblem(input: unknown): Problem {
  return validate(z.object({ ...problem, examples: batch.examples }), input, 'experiment');
}

export function parseEvaluationCase(input: unknown): EvaluationCase {
  refuseNewerVersion(input, 'case');
  return validate(evaluationSchema, input, 'case');
}
