// Matches a table's columns with a program's variables. A vector is a column, and a matrix X is the columns X1, X2, ….

import { InputError } from '../errors.ts';
import type { Declaration, Expression } from '../lang/syntax.ts';
import { formatCount, LIMITS } from '../limits.ts';
import { groupBy } from '../math/arrays.ts';
import type { TextFile } from './json.ts';
import { numberReader } from './numbers.ts';
import type { Table } from './table.ts';
import { faultAt, parseTable } from './table.ts';

/** What a table has to know of a declaration. The first size is the number of rows. */
export type Wanted = Pick<Declaration, 'name' | 'element' | 'lower' | 'upper'> & {
  readonly sizes: readonly (Expression | undefined)[];
};

export interface Found {
  readonly wanted: Wanted;
  readonly table: Table;
  readonly columns: readonly number[];
  /** For each row, the number in each column. A single number has only the first row. */
  readonly rows: readonly (readonly number[])[];
}

const loosely = (name: string): string => name.toLowerCase().replace(/[\s._-]+/g, '_');

/** The variables that a heading can stand for, by its exact spelling if that fits any, and its column of a matrix. */
function meaningsOf(heading: string, all: readonly Wanted[]): { wanted: Wanted; place: number }[] {
  const [, stem, number] = /^(.{1,200}?)[\s._[]{0,3}(\d{1,9})\]?$/.exec(heading) ?? [];
  const ways = [(name: string): string => name, loosely].flatMap((spell) => [
    all.filter(({ name }) => spell(name) === spell(heading)).map((wanted) => ({ wanted, place: 1 })),
    all
      .filter(({ name, sizes }) => stem && sizes.length === 2 && spell(name) === spell(stem))
      .map((wanted) => ({ wanted, place: Number(number) })),
  ]);
  return ways.find((found) => found.length > 0) ?? [];
}

/** As in "Rainfall (mm)". */
const UNIT = /(?<=\S) ?\([^()]{1,40}\)$/;

function columnsOf(table: Table, all: readonly Wanted[]): Map<Wanted, number[]> {
  // A column such as "y (sd)" does not stand for y where another column does.
  const named = new Set(table.headings.flatMap((heading) => meaningsOf(heading, all)).map(({ wanted }) => wanted));
  const rest = all.filter((wanted) => !named.has(wanted));
  const matches = table.headings.flatMap((heading, column) => {
    const [meaning, other] = UNIT.test(heading)
      ? meaningsOf(heading.replace(UNIT, ''), rest)
      : meaningsOf(heading, all);
    if (other)
      throw new InputError(
        `${table.name}: the column "${heading}" could be "${meaning.wanted.name}" or "${other.wanted.name}". Spell it as the program does.`,
      );
    return meaning ? [{ ...meaning, heading, column }] : [];
  });
  return new Map(
    groupBy(matches, ({ wanted }) => wanted).map((group) => {
      const [{ wanted, place: first }] = group.sort((a, b) => a.place - b.place);
      const stray = group.findIndex(({ place }, n) => place !== Math.min(first, 1) + n);
      if (stray > 0 && group[stray].place === group[stray - 1].place)
        throw new InputError(
          `${table.name}: columns ${group[stray - 1].column + 1} and ${group[stray].column + 1} are both "${group[stray].heading.replace(UNIT, '')}".`,
        );
      if (stray >= 0)
        throw new InputError(
          `${table.name}: the columns of "${wanted.name}" skip a number before "${group[stray].heading}".`,
        );
      if (wanted.sizes.length > 2)
        throw new InputError(`${table.name}: "${wanted.name}" has more dimensions than a table. Give it as JSON.`);
      return [wanted, group.map(({ column }) => column)];
    }),
  );
}

/** Reads those of these variables that the file has. Its other columns are not looked at. */
export function readColumns(file: TextFile, all: readonly Wanted[]): Found[] {
  const expected = all
    .filter(({ sizes }) => sizes.length > 0)
    .map(({ name, sizes }) => (sizes.length > 1 ? `${name}1, ${name}2, …` : name));
  const table = parseTable(
    file,
    (heading) => meaningsOf(heading.replace(UNIT, ''), all).length > 0,
    `Name its columns from: ${(expected.length > 0 ? expected : all.map(({ name }) => name)).join(', ')}.`,
  );
  const matched = columnsOf(table, all);
  const used = [...matched.values()].flat();
  if (used.length * table.rows.length > LIMITS.dataValues)
    throw new InputError(`${table.name} has more than the limit of ${formatCount(LIMITS.dataValues)} values.`);
  const read = numberReader(table, used);

  return [...matched].map(([wanted, columns]) => {
    const rows = (wanted.sizes.length > 0 ? table.rows : table.rows.slice(0, 1)).map((row) =>
      columns.map((column) => {
        const value = read(row, column);
        if (value === undefined)
          throw faultAt(table, row.number, column, 'the value is missing. Fill it in, or delete the row');
        return value;
      }),
    );
    const other =
      wanted.sizes.length === 0 && table.rows.find((row) => (read(row, columns[0]) ?? rows[0][0]) !== rows[0][0]);
    if (other)
      throw faultAt(
        table,
        other.number,
        columns[0],
        `"${wanted.name}" is declared as one number, but the column has several`,
      );
    return { wanted, table, columns, rows };
  });
}
