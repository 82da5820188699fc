// From the files that people have to the `data`, `examples` and `values` of an experiment.

import { InputError, isRecord, lookUp } from '../errors.ts';
import { parseProgram } from '../lang/parse.ts';
import type { Expression, Program } from '../lang/syntax.ts';
import { declarationsIn } from '../lang/walk.ts';
import { GUIDE_VECTORS } from '../model/automatic-guides.ts';
import { faultIn } from '../model/data.ts';
import type { Variables } from '../model/model.ts';
import type { Found, Wanted } from './columns.ts';
import { readColumns } from './columns.ts';
import type { TextFile } from './json.ts';
import { parseJson } from './json.ts';
import { faultAt } from './table.ts';

export const FILE_FIELDS = ['data', 'examples', 'values'] as const;
export type FileField = (typeof FILE_FIELDS)[number];

function wantedFor(field: FileField, program: Program): Wanted[] {
  if (field === 'data') return declarationsIn(program, 'data');
  if (field === 'examples')
    return declarationsIn(program, 'data').map((own) => ({ ...own, sizes: [undefined, ...own.sizes] }));
  return [
    ...declarationsIn(program, 'model parameters'),
    ...declarationsIn(program, 'guide parameters'),
    ...(program.guide ? [] : GUIDE_VECTORS).map((name): Wanted => ({ name, element: 'vector', sizes: [undefined] })),
  ];
}

function readObject(file: TextFile, field: FileField): Variables {
  const json = parseJson(file);
  if (!isRecord(json)) throw new InputError(`${field}: ${file.name} should hold an object of values by name.`);
  if (field !== 'values' || !isRecord(json.experiment)) return json;
  if (isRecord(json.values)) return json.values;
  throw new InputError(`values: ${file.name} is a result without fitted values. Give the result of a fit.`);
}

/** The number that a size or a bound stands for, where that is plain. */
function plainValue(expression: Expression | undefined, known: Variables): number | undefined {
  if (expression?.kind === 'number') return expression.value;
  const value = expression?.kind === 'name' ? lookUp(known, expression.name) : undefined;
  if (typeof value === 'number') return value;
  const operand =
    expression?.kind === 'unary' && expression.operator === '-' ? plainValue(expression.operand, known) : undefined;
  return operand && -operand;
}

/** A size that is not given is a number of rows or columns, or else the largest index that it bounds. */
function inferSizes(found: readonly Found[], variables: Record<string, unknown>): void {
  const isOpen = (size?: Expression): size is Expression & { kind: 'name' } =>
    size?.kind === 'name' && !Object.hasOwn(variables, size.name);
  for (const { wanted, table, rows, columns } of found) {
    for (const [axis, size] of wanted.sizes.entries()) {
      const extent = axis === 0 ? rows.length : columns.length;
      if (isOpen(size)) variables[size.name] = extent;
      const declared = plainValue(size, variables) ?? extent;
      if (declared !== extent)
        throw new InputError(
          `${table.name}: "${wanted.name}" has ${extent} ${axis === 0 ? 'rows' : 'columns'}, but its size${size?.kind === 'name' ? ` ${size.name}` : ''} is ${declared}.`,
        );
    }
  }
  const largest = new Map<string, number>();
  for (const {
    wanted: { element, upper },
    rows,
  } of found) {
    if (element === 'int' && isOpen(upper))
      largest.set(
        upper.name,
        rows.flat().reduce((most, value) => Math.max(most, value), largest.get(upper.name) ?? 0),
      );
  }
  for (const [name, value] of largest) variables[name] = Math.ceil(value);
}

function requireDeclared({ wanted, table, columns, rows }: Found, known: Variables): void {
  const expected = {
    element: wanted.element,
    shape: [],
    lower: plainValue(wanted.lower, known),
    upper: plainValue(wanted.upper, known),
  };
  for (const [row, values] of rows.entries()) {
    for (const [n, value] of values.entries()) {
      const fault = faultIn(value, expected);
      if (fault) throw faultAt(table, table.rows[row].number, columns[n], fault);
    }
  }
}

/** Reads files in Stan's JSON format, CSV or TSV, and joins their variables. A table's columns are matched to `source`. */
export function readVariables(source: string, files: readonly TextFile[], field: FileField = 'data'): Variables {
  const variables: Record<string, unknown> = Object.create(null);
  const origins = new Map<string, string>();
  const found: Found[] = [];
  for (const file of files) {
    const isJson = /\.json$/i.test(file.name) || /^\s*\{/.test(file.text);
    const own = isJson ? [] : readColumns(file, wantedFor(field, parseProgram(source)));
    const entries = isJson
      ? Object.entries(readObject(file, field))
      : own.map(({ wanted, rows }) => [wanted.name, [rows[0][0], rows.flat(), rows][wanted.sizes.length]] as const);
    for (const [name, value] of entries) {
      if (origins.has(name) && JSON.stringify(value) !== JSON.stringify(variables[name]))
        throw new InputError(`"${name}" is in both ${origins.get(name)} and ${file.name}, with different values.`);
      origins.set(name, file.name);
      variables[name] = value;
    }
    found.push(...own);
  }
  if (field === 'data') inferSizes(found, variables);
  for (const own of found) requireDeclared(own, variables);
  return { ...variables };
}
