import type { Input, Node } from './node.ts';
import { OPERATIONS } from './operations.ts';
import { type Dialect, print, printCall } from './print.ts';
import { layOutTables, type Statement } from './schedule.ts';

/** Takes one array for each of the inputs that it was compiled for, in their order. */
export type Routine = (...arrays: Float64Array[]) => void;

/** Compiles statements to a function that computes in f64. */
export function compileToJavaScript(statements: readonly Statement[], inputs: readonly Input[]): Routine {
  const { starts, end } = layOutTables(statements);
  const names = new Map<Node, string>(inputs.map((input, place) => [input, `a${place}`]));
  const element = (array: Node, _: Node, at: string): string =>
    array.kind === 'table' ? `tables[${starts.get(array)} + ${at}]` : `${names.get(array)}[${at}]`;
  const dialect: Dialect = {
    constant: ({ value }) => (value < 0 ? `(${value})` : `${value}`),
    operation: ({ name }, args) => {
      // Spelled out because a call that the JIT declines to inline boxes its arguments.
      if (name === 'ifLess') return `${args[0]} < ${args[1]} ? ${args[2]} : ${args[3]}`;
      return printCall(OPERATIONS[name].js ?? name, args);
    },
    element,
    value: (name, text) => `const ${name} = ${text};`,
    total: (name) => `let ${name} = 0;`,
    loop: (name, from, to, step) => `for (let ${name} = ${from}; ${name} < ${to}; ${name} += ${step})`,
    longestSerialSum: Infinity,
  };
  const source = `return (${[...names.values()]}) => {\n${print(statements, dialect)}\n};`;
  const functions = Object.values(OPERATIONS).map((rule) => rule.value);
  return new Function('tables', ...Object.keys(OPERATIONS), source)(new Float64Array(end), ...functions);
}
