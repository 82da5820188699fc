import * as z from 'zod/mini';
import { type EstimatorChoice, resolveEstimators } from '../estimators/estimator.ts';
import { LIMITS } from '../limits.ts';
import { GUIDE_FAMILIES, type GuideFamily, type ModelSource, type Variables } from '../model/model.ts';
import { AXIS_KINDS, type Axis } from '../studies/axis.ts';
import type { Claim } from '../studies/comparison.ts';
import { FORMAT_VERSION, fields, isRecord, refuseNewerVersion, validate } from './validate.ts';

/** A program with its data and the point at which gradients are taken. */
export interface Problem {
  readonly model: { readonly source: string };
  readonly data: Variables;
  readonly guide: GuideFamily;
  readonly values: Variables;
  /** The parameters to measure. By default, all of them. */
  readonly parameters?: readonly string[];
  readonly estimators: readonly EstimatorChoice[];
}

/** A complete experiment: every default is filled in, and it names no file. */
export interface Experiment extends Problem {
  readonly version: typeof FORMAT_VERSION;
  readonly study: 'snr';
  readonly examples?: Variables;
  readonly batchSize?: number;
  readonly K: readonly number[];
  readonly replicates: number;
  readonly seed: number;
  readonly slopeFromK?: number;
  readonly axis?: Axis;
  readonly histogramCoordinate?: number;
  readonly logEvidence?: number;
}

export interface EvaluationCase extends Problem {
  readonly noise?: readonly (readonly number[])[];
  readonly classes?: readonly (number | readonly number[])[];
  readonly sleepNoise?: readonly (readonly number[])[];
  readonly compare?: Claim;
}

/** An experiment as a user writes it. */
export type ExperimentInput = Pick<Experiment, 'model'> & Partial<Experiment>;
export type EvaluationInput = Pick<EvaluationCase, 'model'> &
  Partial<Omit<EvaluationCase, 'compare'>> & { readonly compare?: Pick<Claim, 'gradients'> & Partial<Claim> };

const wholeNumber = (least: number, most: number): z.ZodMiniNumberFormat => z.int().check(z.gte(least), z.lte(most));

// The numbers inside are checked against the program's declarations, which can say much more about them.
const variables = z.custom<Variables>(
  isRecord,
  'expected an object of values by name. Only the command line reads files.',
);

const estimator = z.union(
  [z.string(), z.looseObject({ id: z.string(), label: z.optional(z.string().check(z.minLength(1), z.maxLength(80))) })],
  'expected an estimator\'s id, or an object with an "id" and a short "label".',
);

const problem = {
  version: z._default(z.literal(FORMAT_VERSION), FORMAT_VERSION),
  model: fields({ source: z.string() }),
  data: z._default(variables, {}),
  guide: z._default(z.enum(GUIDE_FAMILIES), 'mean-field'),
  values: z._default(variables, {}),
  parameters: z.optional(z.array(z.string()).check(z.minLength(1))),
  estimators: z._default(z.array(estimator).check(z.minLength(1), z.maxLength(LIMITS.estimators)), [
    'reinforce',
    'reparam',
    'iwae',
    'stl',
    'dreg',
    'rws',
  ]),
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

const experimentSchema = fields({
  ...problem,
  study: z._default(z.literal('snr'), 'snr'),
  examples: z.optional(variables),
  batchSize: z.optional(wholeNumber(1, LIMITS.dataValues)),
  K: z._default(
    z.array(wholeNumber(1, LIMITS.K)).check(z.minLength(1), z.maxLength(LIMITS.valuesOfK), z.overwrite(ascending)),
    [1, 4, 16, 64, 256],
  ),
  replicates: z._default(wholeNumber(1, LIMITS.replicates), 2_000),
  seed: z._default(wholeNumber(0, 2 ** 32 - 1), 1),
  slopeFromK: z.optional(wholeNumber(1, LIMITS.K)),
  axis: z.optional(axisSchema),
  histogramCoordinate: z.optional(wholeNumber(1, LIMITS.dataValues)),
  logEvidence: z.optional(z.number()),
});

const rows = z.optional(z.array(z.custom<number[]>()).check(z.minLength(1), z.maxLength(LIMITS.K)));

const evaluationSchema = fields({
  ...problem,
  noise: rows,
  classes: rows,
  sleepNoise: rows,
  compare: z.optional(
    fields({
      gradients: variables,
      intended: z.optional(z.string()),
      tolerance: z._default(z.number().check(z.gte(0)), 1e-3),
    }),
  ),
});

/** Checks an experiment's fields and fills in its defaults. The program and its data are checked when it runs. */
export function parseExperiment(input: unknown): Experiment {
  refuseNewerVersion(input, 'experiment');
  // The study decides which fields exist, so a fault in it comes first.
  validate(z.looseObject({ study: experimentSchema.shape.study }), input, 'experiment');
  const { version, study, ...rest } = validate(experimentSchema, input, 'experiment');
  resolveEstimators(rest.estimators);
  return { version, study, ...rest };
}

export function parseEvaluationCase(input: unknown): EvaluationCase {
  refuseNewerVersion(input, 'case');
  return validate(evaluationSchema, input, 'case');
}

export function modelSourceOf({
  model,
  data,
  values,
  parameters,
  examples,
  guide,
}: Problem & Pick<Experiment, 'examples'>): ModelSource {
  return { source: model.source, data, values, parameters, examples, guide };
}
