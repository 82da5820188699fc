import { InputError } from '../errors.ts';
import { formatCount, LIMITS } from '../limits.ts';
import { type Place, ProgramError } from './syntax.ts';

export interface Token {
  readonly kind: 'name' | 'number' | 'string' | 'symbol' | 'end';
  readonly text: string;
  readonly place: Place;
}

const TOKEN = new RegExp(
  [
    String.raw`(?<skipped>\s+|//[^\r\n]*|/\*[\s\S]*?\*/)`,
    String.raw`(?<name>[A-Za-z]\w*)`,
    String.raw`(?<number>(?:\d+\.?\d*|\.\d+)(?:[eE][+-]?\d+)?)`,
    String.raw`(?<string>"[^"\r\n]*")`,
    String.raw`(?<symbol>%/%|\.[*/]=?|\.\^|[-+*/<>=!]=|&&|\|\||(?!/\*)[-+*/%^'<>=!?:;,~|\\.()[\]{}])`,
  ].join('|'),
  'y',
);

function explainStray(rest: string): string {
  if (rest.startsWith('/*')) return 'this comment is never closed.';
  if (rest.startsWith('#include')) return '#include is not supported.';
  if (rest.startsWith('#')) return 'a comment starts with //, not with #.';
  return `unexpected character "${String.fromCodePoint(rest.codePointAt(0) ?? 0)}".`;
}

function tokenize(source: string): Token[] {
  const bytes = new Blob([source]).size;
  if (bytes > LIMITS.programBytes) {
    throw new InputError(
      `The program has ${formatCount(bytes)} bytes; the limit is ${formatCount(LIMITS.programBytes)}.`,
    );
  }
  const tokens: Token[] = [];
  let place: Place = { line: 1, column: 1 };
  for (let offset = 0; offset < source.length; offset = TOKEN.lastIndex) {
    TOKEN.lastIndex = offset;
    const found = Object.entries(TOKEN.exec(source)?.groups ?? {}).find(([, text]) => text !== undefined);
    if (!found) throw new ProgramError(place, explainStray(source.slice(offset)));
    const [kind, text] = found;
    if (kind !== 'skipped') tokens.push({ kind: kind as Token['kind'], text, place });
    const lines = text.split(/\r\n?|\n/);
    const start = lines.length > 1 ? 1 : place.column;
    place = { line: place.line + lines.length - 1, column: start + lines[lines.length - 1].length };
  }
  return [...tokens, { kind: 'end', text: '', place }];
}

/** A cursor over a program's tokens. */
export class TokenReader {
  private readonly tokens: Token[];
  private position = 0;
  private nesting = 0;

  constructor(source: string) {
    this.tokens = tokenize(source);
  }

  peek(ahead = 0): Token {
    return this.tokens[Math.min(this.position + ahead, this.tokens.length - 1)];
  }

  next(): Token {
    const token = this.peek();
    this.position++;
    return token;
  }

  accept(text: string): boolean {
    if (this.peek().text !== text) return false;
    this.position++;
    return true;
  }

  expect(text: string): void {
    if (!this.accept(text)) throw this.expected(`"${text}"`);
  }

  name(what: string): Token {
    if (this.peek().kind !== 'name') throw this.expected(what);
    return this.next();
  }

  expected(what: string): ProgramError {
    const { kind, text, place } = this.peek();
    return new ProgramError(
      place,
      `expected ${what} but found ${kind === 'end' ? 'the end of the text' : `"${text}"`}.`,
    );
  }

  /** Parses one level deeper, within the limit that keeps every later pass off the end of the stack. */
  nested<Parsed>(parse: () => Parsed): Parsed {
    if (++this.nesting > LIMITS.nesting) {
      throw new ProgramError(this.peek().place, `nesting is deeper than the limit of ${LIMITS.nesting}.`);
    }
    const parsed = parse();
    this.nesting--;
    return parsed;
  }
}
