import { expect, test } from 'vitest';
import { range, sum } from '../../src/math/arrays.ts';
import { Triangle } from '../../src/math/triangle.ts';

const SIZE = 3;
const whole = (count, step) => Float64Array.from(range(count), (n) => ((n * step) % 7) - 3);

test.each(
  [1, 4, 6, 7].flatMap((count) => [
    [count, false],
    [count, true],
  ]),
)('products over %i vectors, diagonal: %s', (count, isDiagonal) => {
  const matrix = new Triangle(SIZE, isDiagonal).map((_, row, column) => 1 + row + 2 * column);
  const [lefts, rights, weights] = [whole(count * SIZE, 2), whole(count * SIZE, 3), whole(count, 5)];
  expect([...matrix.timesEach(lefts)]).toEqual(
    range(count).flatMap((n) =>
      range(SIZE).map((row) => sum(range(SIZE).map((column) => matrix.at(row, column) * lefts[n * SIZE + column]))),
    ),
  );
  const want = matrix.map(
    (entry, row, column) =>
      entry + sum(range(count).map((n) => weights[n] * lefts[n * SIZE + row] * rights[n * SIZE + column])),
  );
  matrix.addOuters(weights, lefts, rights);
  expect(matrix.values).toEqual(want.values);
});
