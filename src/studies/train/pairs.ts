import { InputError } from '../../errors.ts';
import { type Estimator, existsAt } from '../../estimators/estimator.ts';
import { absences, type Lineup } from '../../estimators/lineup.ts';
import { formatCount } from '../../limits.ts';

export function requireAtMost(count: number, limit: number, what: string): void {
  if (count > limit)
    throw new InputError(`This has ${formatCount(count)} ${what}; the limit is ${formatCount(limit)}.`);
}

/** Each estimator that applies, at each K where it exists. It is an error to have none, or more than `limit`. */
export function pairsToTrain(
  lineup: Lineup,
  chosen: readonly Estimator[],
  Ks: readonly number[],
  limit: number,
): { estimator: Estimator; K: number }[] {
  const pairs = lineup
    .usable(chosen)
    .flatMap((estimator) => Ks.filter((K) => existsAt(estimator, K)).map((K) => ({ estimator, K })));
  if (pairs.length === 0) throw new InputError(`K: no estimator exists there. ${absences(chosen, [], Ks)[0]}`);
  requireAtMost(pairs.length, limit, 'pairs of an estimator and a K');
  return pairs;
}
