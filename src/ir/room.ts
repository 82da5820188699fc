import { InputError } from '../errors.ts';
import { formatCount, LIMITS } from '../limits.ts';
import { layOutTables, type Output, type Statement, schedule, work } from './schedule.ts';

/** Schedules a routine, and refuses one that is too large to run. */
export function scheduleWithinLimits(outputs: readonly Output[]): Statement[] {
  const statements = schedule(outputs);
  if (work(statements) > LIMITS.workPerSample) {
    throw new InputError(
      `One sample of this program takes more than the limit of ${formatCount(LIMITS.workPerSample)} operations.`,
    );
  }
  requireRoom(statements, 0, LIMITS.preparedValues);
  return statements;
}

export function requireRoom(
  routine: readonly Statement[],
  alreadyHeld: number,
  most: number = LIMITS.workingValues,
): void {
  if (layOutTables(routine, alreadyHeld).end <= most) return;
  const limit = formatCount(most);
  throw new InputError(`One sample of this program holds more than the limit of ${limit} working values.`);
}
