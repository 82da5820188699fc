import { readFileSync } from 'node:fs';
import { describe, expect, test } from 'vitest';
import { sum } from '../../src/math/arrays.ts';
import { Random } from '../../src/math/random.ts';
import { useBackends } from '../support/backends.ts';

const words = (text) => text.split(' ').map((word) => Number.parseInt(word, 16));

// Counter, key and output of threefry4x32 with 13 rounds, from Random123's kat_vectors.
const THREEFRY = [
  ['0 0 0 0', '0 0 0 0', '531c7e4f 39491ee5 2c855a92 3d6abf9a'],
  ['ffffffff ffffffff ffffffff ffffffff', 'ffffffff ffffffff ffffffff ffffffff', 'c4189358 1c9cc83a d5881c67 6a0a89e0'],
  ['243f6a88 85a308d3 13198a2e 03707344', 'a4093822 299f31d0 082efa98 ec4e6c89', '4aa71d8f 734738c2 431fc6a8 ae6debf1'],
].map((row) => row.map(words));

// The reference C code of xoshiro128++ from state 1, 2, 3, 4, as published in the rand_xoshiro crate.
const XOSHIRO = [
  641, 1573767, 3222811527, 3517856514, 836907274, 4247214768, 3867114732, 1355841295, 495546011, 621204420,
];

describe('on the host', () => {
  test.each(THREEFRY)('Threefry gives the published vector for %j', (counter, key, expected) => {
    expect([...new Random(...key).seek(...counter).state].map((word) => word >>> 0)).toEqual(expected);
  });

  test('xoshiro gives the published sequence', () => {
    const random = new Random(0, 0);
    random.state.set([1, 2, 3, 4]);
    expect(XOSHIRO.map(() => random.nextBits())).toEqual(XOSHIRO);
  });

  test('draws at neighbouring addresses are independent standard normals, in the tails too', () => {
    const random = new Random(1, 0);
    const n = 1_000_000;
    const pairs = Array.from({ length: n }, (_, sample) => random.seek(sample).fillNormal(new Float64Array(2)));
    const check = (statistic, mean, variance) =>
      expect(Math.abs(sum(pairs.map(statistic)) / n - mean)).toBeLessThan(4 * Math.sqrt(variance / n));
    check(([a]) => a, 0, 1);
    check(([, b]) => b ** 2, 1, 2);
    check(([a]) => a ** 4, 3, 96);
    check(([a, b]) => a * b, 0, 1);
    check(([a], sample) => a * pairs.at(sample - 1)[0], 0, 1);
    check(([a]) => Number(Math.abs(a) > 3.5), 4.6526e-4, 4.65e-4);
  });
});

describe.each(['one-lane', 'four-lanes'])('in WGSL with %s', (lanes) => {
  const { runShader } = useBackends();
  const library = [lanes, 'functions', 'random']
    .map((name) => readFileSync(`shaders/lib/${name}.wgsl`, 'utf8'))
    .join('\n');
  const bits = (values) => values.map((value) => `Bits(${value}u)`).join(', ');
  const results = (statements, expressions) =>
    runShader(
      library,
      `${statements} ${expressions.map((value, n) => `out[${n}] = vec4u(${value}).w;`).join('')}`,
      expressions.length,
    );

  test.each(THREEFRY)('Threefry gives the published vector for %j', async (counter, key, expected) => {
    const statements = `let x = threefry(Words(${bits(counter)}), vec4u(${key.map((word) => `${word}u`)}));`;
    expect(await results(statements, ['x.a', 'x.b', 'x.c', 'x.d'])).toEqual(expected);
  });

  test('xoshiro gives the published sequence', async () => {
    expect(
      await results(
        `xoshiro = Words(${bits([1, 2, 3, 4])});`,
        XOSHIRO.map(() => 'next_bits()'),
      ),
    ).toEqual(XOSHIRO);
  });

  test('Box-Muller matches f64 at every angle, and out to the last radius', async () => {
    const radii = [0, 1, 1000, 2 ** 31, 2 ** 32 - 2 ** 24, 2 ** 32 - 1];
    const cases = radii.flatMap((radius) =>
      [0, 123456789, 2 ** 30, 2 ** 31 - 1, 2 ** 31, 3e9, 4e9].map((angle) => [radius, angle]),
    );
    const expressions = cases.flatMap((pair) =>
      ['first', 'second'].map((half) => `bitcast<Bits>(normal_pair(${bits(pair)}).${half})`),
    );
    const got = new Float32Array(Uint32Array.from(await results('', expressions)).buffer);
    for (const [n, [radiusBits, angleBits]] of cases.entries()) {
      const radius = Math.sqrt(-2 * Math.log((radiusBits + 0.5) / 2 ** 32));
      const angle = (2 * Math.PI * angleBits) / 2 ** 32;
      // Where the uniform rounds to 1, the radius is 0 in place of 1.5e-5.
      const tolerance = radiusBits === 2 ** 32 - 1 ? 2e-5 : 3e-6;
      expect(Math.hypot(got[2 * n] - radius * Math.cos(angle), got[2 * n + 1] - radius * Math.sin(angle))).toBeLessThan(
        tolerance,
      );
    }
  });
});
