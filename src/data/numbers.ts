// Reads a table's cells as numbers. One decimal mark holds for the whole file.

import type { InputError } from '../errors.ts';
import { lookUp } from '../errors.ts';
import type { Table } from './table.ts';
import { faultAt } from './table.ts';

type Mark = '.' | ',';

function spelling(mark: Mark, group: string): RegExp {
  return new RegExp(
    `^[-+]?(?:(?:\\d+|[1-9]\\d{0,2}(?:[${group}\\s'’]\\d{3})+)(?:[${mark}]\\d*)?|[${mark}]\\d+)(?:e[-+]?\\d+)?$`,
    'i',
  );
}

const SPELLINGS = { '.': spelling('.', ','), ',': spelling(',', '.') };
const MISSING = /^(|na|n\/a|#n\/a|nan|null|none|[-.?])$/i;
const TRUTHS: Readonly<Record<string, number>> = { true: 1, false: 0 };

function numberWith(mark: Mark, text: string): number | undefined {
  if (!SPELLINGS[mark].test(text)) return lookUp(TRUTHS, text.toLowerCase());
  return Number(mark === '.' ? text.replace(/[,\s'’]/g, '') : text.replace(/[.\s'’]/g, '').replace(',', '.'));
}

function textAt({ cells }: Table['rows'][number], column: number): string {
  return (cells[column] ?? '').trim().replace('−', '-');
}

function decimalMark(table: Table, columns: readonly number[]): Mark {
  const evidence = new Map<Mark, string>();
  let doubt: InputError | undefined;
  for (const row of table.rows) {
    for (const column of columns) {
      const text = textAt(row, column);
      const [point, comma] = [numberWith('.', text), numberWith(',', text)];
      if (point === comma) continue;
      if (point === undefined || comma === undefined) {
        const mark = point === undefined ? ',' : '.';
        if (!evidence.has(mark)) evidence.set(mark, `"${text}" in row ${row.number}`);
        if (evidence.size > 1)
          throw faultAt(
            table,
            row.number,
            column,
            `the file has both a decimal point, as in ${evidence.get('.')}, and a decimal comma, as in ${evidence.get(',')}`,
          );
      } else if (text.includes(',') || table.delimiter === ';') {
        doubt ??= faultAt(
          table,
          row.number,
          column,
          `"${text}" could be ${point} or ${comma}. Save the file with commas between cells, decimal points, and no thousands separators`,
        );
      }
    }
  }
  if (doubt && evidence.size === 0) throw doubt;
  return evidence.has(',') ? ',' : '.';
}

/** Gives the number in one of these columns, or nothing where the value is missing. */
export function numberReader(
  table: Table,
  columns: readonly number[],
): (row: Table['rows'][number], column: number) => number | undefined {
  const mark = decimalMark(table, columns);
  return (row, column) => {
    const text = textAt(row, column);
    const value = numberWith(mark, text);
    if (value !== undefined || MISSING.test(text)) return value;
    const advice =
      /^\p{L}+$/u.test(text) && !/^inf/i.test(text) ? '. If the column names groups, number them from 1' : '';
    throw faultAt(
      table,
      row.number,
      column,
      `expected a number but found ${JSON.stringify(text.slice(0, 40))}${advice}`,
    );
  };
}
