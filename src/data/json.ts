import { type ParseError, parse, printParseErrorCode } from 'jsonc-parser';
import { InputError, messageOf } from '../errors.ts';

/** A file as text. Its name goes into messages, and its ending says whether it is JSON. */
export interface TextFile {
  readonly name: string;
  readonly text: string;
}

/** JSON.parse does not always say where it stopped. */
function describeJsonFault(text: string): string | undefined {
  const errors: ParseError[] = [];
  try {
    parse(text, errors, { disallowComments: true });
  } catch {
    return 'it is nested too deeply';
  }
  if (errors.length === 0) return undefined;
  const { offset, length, error } = errors[0];
  const lines = text.slice(0, offset).split(/\r\n?|\n/);
  const problem = printParseErrorCode(error).replace(/(?<=.)[A-Z]/g, ' $&');
  const found = length > 0 ? ` at ${JSON.stringify(text.slice(offset, offset + Math.min(length, 24)))}` : '';
  return `line ${lines.length}, column ${lines[lines.length - 1].length + 1}: ${problem.toLowerCase()}${found}`;
}

export function parseJson({ name, text }: TextFile): unknown {
  try {
    return JSON.parse(text);
  } catch (error) {
    throw new InputError(`${name} is not valid UTF-8 JSON: ${describeJsonFault(text) ?? messageOf(error)}.`);
  }
}
