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

  function define(node: Node): string | undefined {
    const [array, at] = node.args;
    if (node.kind === 'operation') return dialect.value(text(node), dialect.operation(node, node.args.map(text)));
    if (node.kind === 'load')
      return dialect.value(
        text(node),
        dialect.element((array.kind === 'input' && recurrences.get(array.free[0])) || array, at, text(at)),
      );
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
    if (index.extent <= dialect.longestSerialSum || totals.length === 0) {
      lines.push(`${indent}${dialect.loop(name, '0', `${index.extent}`, 1)} {`);
      block(body, `${indent}  `, '');
    } else {
      const chunk = Math.ceil(Math.sqrt(index.extent));
      lines.push(`${indent}${dialect.loop(`${name}_chunk`, '0', `${index.extent}`, chunk)} {`);
      for (const total of totals) lines.push(`${indent}  ${dialect.total(`${total}_chunk`)}`);
      lines.push(
        `${indent}  ${dialect.loop(name, `${name}_chunk`, `min(${name}_chunk + ${chunk}, ${index.extent})`, 1)} {`,
      );
      block(body, `${indent}    `, '_chunk');
      lines.push(`${indent}  }`);
      for (const total of totals) lines.push(`${indent}  ${total} += ${total}_chunk;`);
    }
    lines.push(`${indent}}`);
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
