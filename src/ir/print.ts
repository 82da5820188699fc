// Turns statements into source text. Every name in it is made from a counter, so no user text can reach it.

import type { Constant, Index, Node, Operation } from './node.ts';
import type { Statement } from './schedule.ts';

/** What differs between the target languages. Arguments arrive as text that is safe in any position. */
export interface Dialect {
  constant(node: Constant): string;
  operation(node: Operation, args: readonly string[]): string;
  element(array: Node, at: Node, atText: string): string;
  value(name: string, text: string): string;
  /** Declares a running sum that starts at 0. */
  total(name: string): string;
  loop(name: string, from: string, to: string, step: number): string;
  /** Sums longer than this are added up in chunks. */
  readonly longestSerialSum: number;
  /** A quicker way through a loop, if the dialect has one for it. */
  inBlocks?(index: Index, body: readonly Statement[]): Blocks | undefined;
}

/** What the code around a loop's body calls things. */
export interface Surroundings {
  name(node: Node): string;
  /** The expression for an operation or a load, whose arguments are called what `nameOf` says. */
  expression(node: Node, nameOf: (arg: Node) => string): string;
  /** The variable that a sum's terms are added to. */
  total(sum: Node): string;
}

/** A loop's body for `size` positions at once, from the index on. */
export interface Blocks {
  readonly size: number;
  print(around: Surroundings): string[];
}

/** Writes `a + b` or `-a` for an operator, and a call for anything else. */
export function printCall(code: string, args: readonly string[]): string {
  if (/^\w/.test(code)) return `${code}(${args.join(', ')})`;
  return args.length === 1 ? `${code}${args[0]}` : args.join(` ${code} `);
}

export function print(statements: readonly Statement[], dialect: Dialect): string {
  const names = new Map<Node, string>();
  const lines: string[] = [];
  const recurrences = new Map<Node | undefined, Node>();

  function text(node: Node): string {
    if (node.kind === 'constant') return dialect.constant(node);
    if (!names.has(node)) names.set(node, `${node.kind === 'index' ? 'j' : 'v'}${names.size}`);
    return names.get(node) as string;
  }

  function expression(node: Node, nameOf: (arg: Node) => string): string {
    const [array, at] = node.args;
    if (node.kind === 'operation') return dialect.operation(node, node.args.map(nameOf));
    return dialect.element((array.kind === 'input' && recurrences.get(array.free[0])) || array, at, nameOf(at));
  }

  function define(node: Node): string | undefined {
    if (node.kind === 'operation' || node.kind === 'load') return dialect.value(text(node), expression(node, text));
    if (node.kind === 'sum') return dialect.total(text(node));
    if (node.kind !== 'table' || node.dense) return undefined;
    const zero = dialect.constant({ ...node, kind: 'constant', value: 0 });
    return `${dialect.loop('n', '0', `${node.size}`, 1)} { ${dialect.element(node, node, 'n')} = ${zero}; }`;
  }

  function loop(index: Index, body: readonly Statement[], indent: string): void {
    const name = text(index);
    const totals = body.flatMap((part) =>
      part.kind === 'store' && part.target.kind === 'sum' ? [text(part.target)] : [],
    );
    function stretch(first: number, end: number, step: number, printBody: typeof oneByOne): void {
      if (end - first <= step * dialect.longestSerialSum || totals.length === 0) {
        lines.push(`${indent}${dialect.loop(name, `${first}`, `${end}`, step)} {`);
        printBody(`${indent}  `, '');
      } else {
        const chunk = step * Math.ceil(Math.sqrt((end - first) / step));
        lines.push(`${indent}${dialect.loop(`${name}_chunk`, `${first}`, `${end}`, chunk)} {`);
        for (const total of totals) lines.push(`${indent}  ${dialect.total(`${total}_chunk`)}`);
        lines.push(
          `${indent}  ${dialect.loop(name, `${name}_chunk`, `min(${name}_chunk + ${chunk}, ${end})`, step)} {`,
        );
        printBody(`${indent}    `, '_chunk');
        lines.push(`${indent}  }`);
        for (const total of totals) lines.push(`${indent}  ${total} += ${total}_chunk;`);
      }
      lines.push(`${indent}}`);
    }
    const oneByOne = (inner: string, totalSuffix: string): void => block(body, inner, totalSuffix);

    const blocks = dialect.inBlocks?.(index, body);
    const blocksEnd = blocks ? index.extent - (index.extent % blocks.size) : 0;
    if (blocks) {
      stretch(0, blocksEnd, blocks.size, (inner, totalSuffix) => {
        const around = { name: text, expression, total: (sum: Node) => text(sum) + totalSuffix };
        lines.push(...blocks.print(around).map((line) => inner + line));
      });
    }
    if (blocksEnd < index.extent) stretch(blocksEnd, index.extent, 1, oneByOne);
  }

  function block(body: readonly Statement[], indent: string, totalSuffix: string): void {
    for (const statement of body) {
      if (statement.kind === 'loop' && statement.recurrence) recurrences.set(statement.index, statement.recurrence);
      if (statement.kind === 'loop') loop(statement.index, statement.body, indent);
      if (statement.kind === 'define') {
        const line = define(statement.node);
        if (line) lines.push(indent + line);
      }
      if (statement.kind === 'store') {
        const { target, at, value, mode } = statement;
        const place = target.kind === 'sum' ? text(target) + totalSuffix : dialect.element(target, at, text(at));
        lines.push(`${indent}${place} ${mode === 'add' ? '+=' : '='} ${text(value)};`);
      }
    }
  }

  block(statements, '  ', '');
  return lines.join('\n');
}
