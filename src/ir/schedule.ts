import { sum } from '../math/arrays.ts';
import { type Index, type Input, type Node, postOrder, type Sum, type Table, type Write } from './node.ts';

/** A write into one of a routine's results. */
export interface Output extends Write {
  readonly target: Input;
  readonly mode: 'set' | 'add';
}

interface Store extends Write {
  readonly target: Input | Table | Sum;
  readonly mode: 'set' | 'add';
}

export type Statement =
  /** Computes a value, or starts a sum or a table. */
  | { readonly kind: 'define'; readonly node: Node }
  | ({ readonly kind: 'store' } & Store)
  | { readonly kind: 'loop'; readonly index: Index; readonly body: readonly Statement[]; readonly recurrence?: Table };

function storesOf(node: Node): Store[] {
  if (node.kind === 'sum')
    return [{ target: node, mode: 'add', loops: [node.index], at: node.index, value: node.args[0] }];
  if (node.kind !== 'table') return [];
  return node.writes.map((write) => ({ ...write, target: node, mode: node.dense ? 'set' : 'add' }));
}

function isAtom(node: Node): boolean {
  return node.kind === 'constant' || node.kind === 'index' || node.kind === 'input';
}

/**
 * Orders the work behind `outputs`. Every value is computed in the outermost loop that can hold it, and loops over
 * the same index fuse unless one needs the other's result.
 */
export function schedule(outputs: readonly Output[]): Statement[] {
  return scheduleScope(outputs, [], new Set());
}

function scheduleScope(stores: readonly Store[], scope: readonly Index[], outer: ReadonlySet<Node>): Statement[] {
  const isReady = (node: Node): boolean => isAtom(node) || outer.has(node);
  const roots = stores.flatMap(({ at, value }) => [at, value]);
  const nodes = postOrder(roots, (node) => !isReady(node)).filter((node) => !isReady(node));
  // Level order means that an inner loop can reuse an index of this scope only in a part that ignores this scope,
  // and such a part is already in `outer`.
  const local = nodes.filter((node) => node.free.every((index) => scope.includes(index)));
  const isLocal = new Set(local);

  // A stage is straight-line code followed by loops. `ready` is the first stage in which a value can be read.
  const ready = new Map<Node, number>();
  const stageAfter = (args: readonly Node[]): number =>
    args.reduce((last, arg) => Math.max(last, ready.get(arg) ?? 0), 0);
  for (const node of nodes) {
    const loops = isLocal.has(node) && storesOf(node).some((store) => store.loops.length > 0);
    ready.set(node, stageAfter(node.args) + (loops ? 1 : 0));
  }

  const stages: { straight: Statement[]; loops: Map<Index | Table, Store[]> }[] = [];
  const stageAt = (stage: number): (typeof stages)[number] => {
    stages[stage] ??= { straight: [], loops: new Map() };
    return stages[stage];
  };
  // A recurrence has a loop to itself, inside which its earlier rows can only be its own.
  const place = (store: Store, stage: number, recurrence?: Table): void => {
    const { straight, loops } = stageAt(stage);
    const [index, ...inner] = store.loops;
    const loop = recurrence ?? index;
    if (!index) straight.push({ kind: 'store', ...store });
    else if (loops.has(loop)) loops.get(loop)?.push({ ...store, loops: inner });
    else loops.set(loop, [{ ...store, loops: inner }]);
  };
  for (const node of local) {
    const stage = stageAfter(node.args);
    stageAt(stage).straight.push({ kind: 'define', node });
    for (const store of storesOf(node)) place(store, stage, node.kind === 'table' && node.step ? node : undefined);
  }
  for (const store of stores) place(store, stageAfter([store.at, store.value]));

  const defined = new Set([...outer, ...local]);
  return stages.flatMap(({ straight, loops }) => [
    ...straight,
    ...[...loops].map(([loop, inner]): Statement => {
      const [index, recurrence] = loop.kind === 'table' ? [loop.step as Index, loop] : [loop];
      return { kind: 'loop', index, recurrence, body: scheduleScope(inner, [...scope, index], defined) };
    }),
  ]);
}

/** The number of statements that one run executes. */
export function work(statements: readonly Statement[]): number {
  return sum(
    statements.map((statement) => {
      if (statement.kind === 'loop') return statement.index.extent * (1 + work(statement.body));
      const clears = statement.kind === 'define' && statement.node.kind === 'table' && !statement.node.dense;
      return clears ? statement.node.size : 1;
    }),
  );
}

/** Every node that the statements compute, in loops too. */
export function definedNodes(statements: readonly Statement[]): Node[] {
  return statements.flatMap((statement) => {
    if (statement.kind === 'loop') return definedNodes(statement.body);
    return statement.kind === 'define' ? [statement.node] : [];
  });
}

/** Gives each table a place in one working array, from `start` on. */
export function layOutTables(statements: readonly Statement[], start = 0): { starts: Map<Node, number>; end: number } {
  const starts = new Map<Node, number>();
  let end = start;
  for (const node of definedNodes(statements)) {
    if (node.kind !== 'table' || starts.has(node)) continue;
    starts.set(node, end);
    end += node.size;
  }
  return { starts, end };
}
