export type Column = readonly string[];

/** Labels come from files and links, and must not be able to drive the terminal. */
export function printable(text: string): string {
  return text.replace(/(?!\n)\p{Cc}/gu, '\uFFFD');
}

/** Lays columns side by side, and starts again below, with the first one repeated, when they would not fit. */
export function layOut([first, ...rest]: readonly Column[], width: number): string {
  const pad = (column: Column): string[] => {
    const longest = Math.max(...column.map((cell) => cell.length));
    return column.map((cell) => cell.padStart(longest + 2));
  };
  const blocks = [pad(first)];
  for (const [n, column] of rest.map(pad).entries()) {
    if (n > 0 && blocks[blocks.length - 1][0].length + column[0].length > width) blocks.push(pad(first));
    blocks.push((blocks.pop() as string[]).map((line, row) => line + column[row]));
  }
  return blocks.map((lines) => lines.map((line) => line.trimEnd()).join('\n')).join('\n\n');
}
