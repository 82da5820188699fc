import Papa from 'papaparse';
import type { FitTables } from '../studies/fit/tables.ts';

/** Names come from the program's identifiers, so none can start a spreadsheet's formula. */
export function drawsAsCsv({ posterior, draws }: Pick<FitTables, 'posterior' | 'draws'>): string {
  return `${Papa.unparse({ fields: posterior.map(({ name }) => name), data: draws as number[][] }, { newline: '\n' })}\n`;
}
