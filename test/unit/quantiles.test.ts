import fc from 'fast-check';
import { expect, test } from 'vitest';
import { weightedQuantiles } from '../../src/math/quantiles.ts';

test('weighted quantiles are those of the values written out as often as their weights', () => {
  // Ties, values that crowd into one bin, and infinities.
  const value = fc.oneof(
    fc.integer({ min: -9, max: 9 }),
    fc.double({ noNaN: true }).map((own) => own + 0),
  );
  const counted = fc.array(fc.tuple(value, fc.nat(5)), { minLength: 1, maxLength: 300, size: 'max' });
  const shares = [0.0501, 0.2501, 0.5001, 0.7501, 0.9501];
  fc.assert(
    fc.property(counted, (pairs) => {
      const all = pairs
        .flatMap(([value, count]) => new Array(count).fill(value))
        .sort((a, b) => Number(a > b) - Number(a < b));
      fc.pre(all.length > 0);
      const values = Float64Array.from(pairs, ([value]) => value);
      const weights = Float64Array.from(pairs, ([, count]) => count / all.length);
      expect(weightedQuantiles(values, weights, shares)).toEqual(
        shares.map((share) => all[Math.floor(share * all.length)]),
      );
    }),
    { seed: 1, numRuns: 500 },
  );
});
