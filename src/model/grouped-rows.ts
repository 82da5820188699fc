// In a hierarchical model each row reads its group's latent, as in level[group[n]], and adds to that latent's gradient.
// On a GPU, those are a load and a store for every row and sample. So the rows are sorted by group and cut into runs of
// one length, and a run reads and adds once.

import type { Graph } from '../ir/graph.ts';
import { type Index, isNoisy, isOperation, type Node, postOrder, Source, type Sum } from '../ir/node.ts';
import type { Binding } from '../lang/translation.ts';
import { groupBy, range, sum } from '../math/arrays.ts';

const RUN_LENGTHS = [4, 8, 12, 16, 20, 24, 28, 32, 48, 64, 128, 256];
/** What starting a run costs, in rows. */
const RUN_COST = 6;
/** A group's last run is filled up by repeating rows, and that may add this share to the rows. */
const MOST_PADDING = 1 / 3;

/** The data that `at` reads in each row, if it depends on the row in no other way. */
function keysOf(at: Node, row: Index, bindings: readonly Binding[]): Float64Array[] | undefined {
  if (!at.free.includes(row)) return [];
  if (at.kind === 'operation') {
    const keys = at.args.map((arg) => keysOf(arg, row, bindings));
    return keys.every((key) => key !== undefined) ? keys.flat() : undefined;
  }
  if (at.kind !== 'load' || at.sources !== Source.data) return undefined;
  const [array, place] = at.args;
  const [base, offset] = isOperation(place, 'add') ? place.args : [place];
  const start = offset?.kind === 'constant' ? offset.value : 0;
  const values = bindings.find(({ input }) => input === array)?.values.subarray(start, start + row.extent);
  const isPlain = base === row && (!offset || offset.kind === 'constant') && start >= 0;
  return isPlain && values?.length === row.extent ? [values] : undefined;
}

function runLengthFor(groups: readonly (readonly number[])[], rows: number): number | undefined {
  const runsOf = (length: number): number => sum(groups.map((group) => Math.ceil(group.length / length)));
  const costOf = (length: number): number => runsOf(length) * (length + RUN_COST);
  const tight = RUN_LENGTHS.filter((length) => runsOf(length) * length <= rows * (1 + MOST_PADDING));
  return tight.sort((a, b) => costOf(a) - costOf(b))[0];
}

function inRuns(g: Graph, { index: row, args: [term] }: Sum, bindings: Binding[]): Node | undefined {
  const varies = (node: Node): boolean => node.free.includes(row);
  const gathers = postOrder([term], varies).filter(
    (node) => node.kind === 'load' && isNoisy(node.args[0]) && varies(node),
  );
  if (gathers.length === 0 || gathers.some((node) => varies(node.args[0]))) return undefined;
  const keys = gathers.map((node) => keysOf(node.args[1], row, bindings));
  if (!keys.every((key) => key !== undefined)) return undefined;
  const columns = keys.flat();
  const groups = groupBy(range(row.extent), (n) =>
    columns.length === 1 ? columns[0][n] : columns.map((column) => column[n]).join(),
  );
  const length = runLengthFor(groups, row.extent);
  if (!length) return undefined;

  const runs = groups.flatMap((group) =>
    range(Math.ceil(group.length / length)).map((n) => group.slice(n * length, (n + 1) * length)),
  );
  const read = (at: Node, valueAt: (run: readonly number[], place: number) => number): Node => {
    const values = Float64Array.from(runs.flatMap((run) => range(length).map((place) => valueAt(run, place))));
    const input = g.input(values.length);
    bindings.push({ input, values });
    return g.load(input, at);
  };
  // The loops inside a term have the levels above the row's own.
  const loops = [g.index(row.level, runs.length), g.index(row.level + 0.5, length)];
  const rowOf = g.toInteger(read(g.position(loops), (run, place) => run[place % run.length]));
  // The copies of a row share its weight. A weight of 0 would turn an infinite term into NaN.
  const share = read(g.position(loops), (run, place) => 1 / Math.ceil((length - (place % run.length)) / run.length));
  const [firstRow] = g.substitute([rowOf], new Map([[loops[1], g.int(0)]]));
  const once = g.substitute(gathers, new Map([[row, firstRow]]));
  const replacements = new Map([...gathers.map((gather, n): [Node, Node] => [gather, once[n]]), [row, rowOf]]);
  const [sorted] = g.rewrite([term], (node) => (varies(node) ? replacements.get(node) : node));
  return g.loopSum(loops[0], g.loopSum(loops[1], g.mul(sorted, share)));
}

/** The same value, with its sums over rows taken in runs where that pays. Their order is added to `bindings`. */
export function groupRows(g: Graph, root: Node, bindings: Binding[]): Node {
  const isOutermost = (node: Node): boolean => isNoisy(node) && node.free.length === 0;
  const change = (node: Node): Node | undefined =>
    node.kind === 'sum' && isOutermost(node) ? inRuns(g, node, bindings) : undefined;
  return g.transform([root], change, (node) => isOutermost(node) && node.kind === 'operation')[0];
}
