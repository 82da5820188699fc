import stringWidth from 'string-width';

export type Column = readonly string[];

/** Labels come from files and links, and must not be able to drive the terminal. */
export function printable(text: string): string {
  return text.replace(/(?!\n)\p{Cc}/gu, '\uFFFD');
}

/** Lays columns side by side, and starts again below, with the first one repeated, when they would not fit. */
export function layOut([first, ...rest]: readonly Column[], width: number): string {
  const pad = (column: Column): string[] => {
    const cells = column.map((cell) => printable(cell.replaceAll('\n', ' ')));
    const widest = Math.max(...cells.map((cell) => stringWidth(cell)));
    return cells.map((cell) => ' '.repeat(widest + 2 - stringWidth(cell)) + cell);
  };
  const blocks = [pad(first)];
  for (const [n, column] of rest.map(pad).entries()) {
    if (n > 0 && stringWidth(blocks[blocks.length - 1][0] + column[0]) > width) blocks.push(pad(first));
    blocks.push((blocks.pop() as string[]).map((line, row) => line + column[row]));
  }
  return blocks.map((lines) => lines.map((line) => line.trimEnd()).join('\n')).join('\n\n');
}

/** Breaks a paragraph into lines that are easy to read, each after `indent`. */
export function wrap(text: string, indent = ''): string {
  return text.replace(/(.{1,96})(?: |$)/g, `${indent}$1\n`).trimEnd();
}
