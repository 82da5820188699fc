import fc from 'fast-check';
import { expect, test } from 'vitest';
import { weightedQuantiles } from '../../src/math/quantiles.ts';

test('weighted quantiles are those of the values written out as often as their weights', () => {
  const counted = fc.array(fc.tuple(fc.integer({ min: -9, max: 9 }), fc.nat(5)), { minLength: 1, maxLength: 60 });
  const shares = [0.0501, 0.2501, 0.5001, 0.7501, 0.9501];
  fc.assert(
    fc.property(counted, (pairs) => {
      const all = pairs.flatMap(([value, count]) => new Array(count).fill(value)).sort((a, b) => a - b);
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
