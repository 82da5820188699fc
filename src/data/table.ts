// Finds the table in a CSV or TSV file. The program's own names say which row is the header and what parts the cells.

import Papa from 'papaparse';
import { InputError } from '../errors.ts';
import type { TextFile } from './json.ts';

export interface Table {
  readonly name: string;
  readonly delimiter: string;
  readonly headings: readonly string[];
  /** Each has its number as a spreadsheet shows it. */
  readonly rows: readonly { readonly number: number; readonly cells: readonly string[] }[];
}

/** The semicolon comes first so that a file of one column keeps its decimal commas. */
const DELIMITERS = [';', ',', '\t', '|'];
const MOST_TITLE_ROWS = 100;
const SUMMARY = /^(grand |sub-?)?(totals?|sum|mean|average):?$/i;

const filled = (cells: readonly string[]): string[] => cells.filter((cell) => cell.trim() !== '');

export function faultAt(
  { name, headings }: Pick<Table, 'name' | 'headings'>,
  row: number,
  column: number | undefined,
  problem: string,
): InputError {
  const heading = column === undefined ? '' : `, column "${headings[column].slice(0, 60)}"`;
  return new InputError(`${name}, row ${row}${heading}: ${problem}.`);
}

function findHeader(
  text: string,
  isWanted: (heading: string) => boolean,
): { delimiter: string; row: number } | undefined {
  const candidates = DELIMITERS.flatMap((delimiter) =>
    Papa.parse<string[]>(text, { delimiter, preview: MOST_TITLE_ROWS }).data.map((cells, row) => ({
      delimiter,
      row,
      matches: cells.filter((cell) => isWanted(cell.trim())).length,
      width: filled(cells).length,
    })),
  );
  const [best] = candidates.sort((a, b) => b.matches - a.matches || b.width - a.width);
  return best?.matches > 0 ? best : undefined;
}

/** `hint` says what a header should hold. Only a title and blank rows are left out. */
export function parseTable(file: TextFile, isWanted: (heading: string) => boolean, hint: string): Table {
  const { name } = file;
  // Papa takes one kind of line end for a whole file, and quotes only at the very start of a cell.
  const text = file.text.replace(/\r\n?/g, '\n').replace(/(^|[,;\t|]) +"/gm, '$1"');
  if (text.includes('\0')) throw new InputError(`${name} is not UTF-8 text. Save it as "CSV UTF-8".`);
  const header = findHeader(text, isWanted);
  if (!header) throw new InputError(`${name} has no header row that names a variable of the program. ${hint}`);
  const { data, errors } = Papa.parse<string[]>(text, { delimiter: header.delimiter });
  const headings = data[header.row].map((cell) => cell.trim());
  const refuse = (row: number, problem: string): InputError => faultAt({ name, headings }, row + 1, undefined, problem);
  if (errors.length > 0) throw refuse(errors[0].row ?? 0, 'a quotation mark is out of place, or never closed');

  const above = data
    .slice(0, header.row)
    .findIndex(
      (cells) =>
        cells.length === headings.length &&
        cells.every((cell, column) => !isWanted(headings[column]) || /^[-+.,\d]+$/.test(cell.trim())),
    );
  if (above >= 0) throw refuse(above, 'this looks like data, but it is above the header');
  const last = data.findLastIndex((cells) => filled(cells).length > 0);
  const rows: Table['rows'][number][] = [];
  for (let row = header.row + 1; row <= last; row++) {
    const cells = data[row];
    if (filled(cells.slice(headings.length)).length > 0)
      throw refuse(row, `it has ${cells.length} cells, and the header has ${headings.length}`);
    // With one column, a blank row among the values cannot be told from a missing one.
    if (filled(cells).length > 0 || (filled(headings).length === 1 && rows.length > 0))
      rows.push({ number: row + 1, cells });
  }
  const label = data[last].find((cell) => SUMMARY.test(cell.trim()));
  if (last > header.row && label && !rows.slice(0, -1).some(({ cells }) => cells.includes(label)))
    throw refuse(last, `"${label}" looks like a summary and not data. Delete the row, or rename it`);
  if (rows.length === 0) throw refuse(header.row, 'there are no rows below this header');
  return { name, delimiter: filled(headings).length > 1 ? header.delimiter : '', headings, rows };
}
