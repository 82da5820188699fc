// A loop's body is translated once, for an iteration whose number is left open. Each variable that it assigns gets a
// table with a row for each iteration. Only where an iteration really reads an earlier one's row do those tables
// become a recurrence, which has to run in order.
import type { Index, Node, Write } from '../../ir/node.ts';
import { formatCount, LIMITS } from '../../limits.ts';
import { choose } from '../logic.ts';
import type { Scope, Variable } from '../scope.ts';
import { type Place, ProgramError } from '../syntax.ts';
import { overlaid } from '../updates.ts';
import { storedIn, type Value } from '../value.ts';
import { afterAdding, afterSetting } from './deferred.ts';
import type { Window } from './window.ts';

/** A variable from outside, as the body sees it. */
interface Shadow {
  readonly window: Window;
  readonly variable: Variable;
  readonly entering: Value;
  /** Where its rows lie in the recurrence, once something has read them. */
  start?: number;
}

export class Iteration {
  private readonly shadows: readonly Shadow[];
  private readonly firstCheck: number;
  private readonly firstDeferred: number;
  private carriedSize = 0;

  constructor(
    private readonly scope: Scope,
    private readonly step: Index,
    windows: readonly Window[],
    private readonly place: Place,
  ) {
    this.firstCheck = scope.translation.checks.length;
    this.firstDeferred = scope.translation.deferred.length;
    this.shadows = windows.map((window) => this.shadow(window));
  }

  /** Forgets a body that could not be translated. */
  abandon(): void {
    this.scope.translation.checks.length = this.firstCheck;
    this.scope.translation.deferred.length = this.firstDeferred;
  }

  /** Each variable's row, as the body left it. Call it inside the loop. */
  rows(isLive: Node): (Write | undefined)[] {
    const { g } = this.scope;
    return this.shadows.map(({ window, variable, entering }) => {
      if (variable.deferral) return undefined;
      const { loops, body } = g.nest(window.shape, (inRow) => {
        const indices = window.indicesAt(this.step, inRow);
        return choose(
          g,
          isLive,
          () => (variable.value as Value).at(indices),
          () => entering.at(indices),
        );
      });
      const all = [this.step, ...loops];
      return { loops: all, at: g.position(all), value: g.toReal(body) };
    });
  }

  /** Gives the outer variables their final values, and returns the density of one iteration. Call it outside. */
  finish(rows: readonly (Write | undefined)[], density: Node): Node {
    const { step, shadows, carriedSize } = this;
    const { g, translation } = this.scope;
    const { checks, deferred } = translation;
    const writes = shadows.flatMap(({ start }, n) =>
      start === undefined ? [] : [{ ...(rows[n] as Write), at: g.add((rows[n] as Write).at, start) }],
    );
    const recurrence = carriedSize > 0 ? g.table(carriedSize, writes, false, step) : undefined;
    const finished = (node: Node): Node => (recurrence ? g.outside([node], step, recurrence)[0] : node);

    for (let n = this.firstCheck; n < checks.length; n++) {
      const failures = finished(checks[n].failures);
      checks[n] = { ...checks[n], failures: g.sumOver(failures.free, failures) };
    }
    const entries = deferred.splice(this.firstDeferred).map((entry) => ({
      ...entry,
      isLive: finished(entry.isLive),
      at: finished(entry.at),
      value: finished(entry.value),
    }));
    deferred.push(...entries.filter((entry) => !shadows.some(({ variable }) => variable === entry.variable)));

    for (const [n, { window, variable, start }] of shadows.entries()) {
      const row = rows[n];
      if (row) {
        const isCarried = start !== undefined && finished(row.value) !== row.value;
        const table = isCarried ? (recurrence as Node) : g.fillOver(row.loops, finished(row.value));
        window.footprint.variable.value = this.valueAfter(window, g.int(step.extent), (position) =>
          this.rowsIn(window, table, isCarried ? start : 0).at(position),
        );
      } else {
        const own = entries.filter((entry) => entry.variable === variable);
        window.footprint.variable.value = (variable.deferral?.adds ? afterAdding : afterSetting)(g, window, own);
      }
    }
    return finished(density);
  }

  private rowsIn({ before, most, shape }: Window, table: Node, start: number): Value {
    return storedIn(this.scope.g, { element: before.element, shape: [most, ...shape] }, table, start);
  }

  /** The variable once `count` iterations have run. */
  private valueAfter(window: Window, count: Node, rows: Value['at']): Value {
    return overlaid(this.scope.g, window.before, (indices) => window.locate(indices, count), rows);
  }

  private shadow(window: Window): Shadow {
    const { scope, step } = this;
    const { name, variable: outer, defers } = window.footprint;
    if (defers === 'adds' && !outer.value)
      throw new ProgramError(this.place, `"${name}" is added to before it is given a value.`);
    const entering = this.valueAfter(window, step, (position) => {
      shadow.start ??= this.reserve(window);
      return this.rowsIn(window, scope.g.earlier(step), shadow.start).at(position);
    });
    const deferral = defers && { adds: defers === 'adds', axes: window.axes, depth: scope.translation.loops.length };
    const shadow: Shadow = {
      window,
      entering,
      variable: scope.shadow(name, { type: outer.type, value: entering, deferral }),
    };
    return shadow;
  }

  private reserve({ most, size, footprint }: Window): number {
    const start = this.carriedSize;
    this.carriedSize += most * size;
    if (this.carriedSize <= LIMITS.preparedValues) return start;
    throw new ProgramError(
      this.place,
      `this loop both reads and changes "${footprint.name}" at places that it works out, so it keeps a copy for each iteration. That passes the limit of ${formatCount(LIMITS.preparedValues)} values.`,
    );
  }
}
