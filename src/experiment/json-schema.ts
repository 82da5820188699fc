// The JSON Schema of experiment files, made from the schemas that check them. A file may also name other files.

import * as z from 'zod/mini';
import { FILE_FIELDS } from '../data/read.ts';
import { CATALOGUE } from '../estimators/catalogue.ts';
import { estimator, SCHEMAS, variables } from './schema.ts';
import type { Study } from './types.ts';

type Schema = z.core.JSONSchema.BaseSchema;

const text: Schema = { type: 'string' };
const only = (name: string): Schema => ({
  type: 'object',
  properties: { [name]: text },
  required: [name],
  additionalProperties: false,
});
const reference = (name: string): Schema => ({ $ref: `#/definitions/${name}` });

const ids = Object.keys(CATALOGUE);
const SHARED: Readonly<Record<string, Schema>> = {
  model: { anyOf: [only('source'), only('file')] },
  variablesOrFiles: { anyOf: [{ type: 'object' }, text, { type: 'array', items: text, minItems: 1 }] },
  estimatorId: { enum: ids },
  estimatorObject: { type: 'object', properties: { id: { enum: [...ids, 'custom'] }, label: text }, required: ['id'] },
};

function schemaOf(study: Study): Schema {
  const own = SCHEMAS[study];
  const {
    $schema: _,
    properties,
    required = [],
    ...rest
  } = z.toJSONSchema(own instanceof z.ZodMiniPipe ? own.def.out : own, {
    target: 'draft-7',
    io: 'input',
    unrepresentable: 'any',
    override: ({ zodSchema, jsonSchema }) => {
      if (zodSchema === variables) jsonSchema.type = 'object';
      if (zodSchema === estimator) jsonSchema.anyOf = [reference('estimatorId'), reference('estimatorObject')];
    },
  });
  const files = FILE_FIELDS.filter((field) => properties?.[field]).map((field) => [
    field,
    reference('variablesOrFiles'),
  ]);
  return {
    ...rest,
    properties: { $schema: text, ...properties, ...Object.fromEntries(files), model: reference('model') },
    required: required.filter((field) => study !== 'vae' || field !== 'model'),
  };
}

/** docs/experiment.schema.json is a copy. */
export function experimentJsonSchema(): Schema {
  const studies = Object.keys(SCHEMAS) as Study[];
  return {
    $schema: 'http://json-schema.org/draft-07/schema#',
    title: 'An Estimator Lab experiment',
    type: 'object',
    properties: { study: { enum: studies } },
    // With a condition for each study, an editor reports the field at fault and not every alternative.
    allOf: studies.map((study) => ({
      if: { properties: { study: { const: study } }, required: study === 'snr' ? [] : ['study'] },
      // biome-ignore lint/suspicious/noThenProperty: the keyword is JSON Schema's.
      then: reference(study),
    })),
    definitions: { ...SHARED, ...Object.fromEntries(studies.map((study) => [study, schemaOf(study)])) },
  };
}
