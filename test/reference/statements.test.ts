// Stan's statements and constrained types, against the same programs in plain JavaScript.
import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { check } from '../../src/index.ts';
import { dot, range, sum } from '../../src/math/arrays.ts';
import { useBackends } from '../support/backends.ts';
import { relativeError } from '../support/compare.ts';
import { densityAt, normals } from '../support/problems.ts';

const { exp, log, tanh, sqrt, PI } = Math;
const normal = (y, mean, sd) => -0.5 * ((y - mean) / sd) ** 2 - log(sd) - 0.5 * log(2 * PI);
const slopesOf = (of, point) =>
  point.map((value, n) => (of(point.with(n, value + 1e-5)) - of(point.with(n, value - 1e-5))) / 2e-5);
const { cpu, gpu, all } = useBackends();

async function expectDensity(backend, source, data, point, logDensity) {
  const { value, slopes } = await densityAt(backend, { model: { source }, data }, point);
  expect(relativeError(value, logDensity(point)), source).toBeLessThan(backend.f64 ? 1e-10 : 1e-4);
  expect(relativeError(slopes, slopesOf(logDensity, point)), source).toBeLessThan(backend.f64 ? 1e-6 : 1e-4);
}

const N = 70;
const y = normals(5)(1, N);
const group = range(N).map((n) => ((n * n) % 3) + 1);
const PROGRAMS = {
  'a recurrence': [
    `vector[N] s; s[1] = 1; for (t in 2:N) s[t] = sqrt(1 + square(z[1] * y[t - 1]) + inv_logit(z[2]) * square(s[t - 1])); y ~ normal(z[3], s);`,
    (z) => {
      let s = 1;
      return sum(
        y.map((value, t) => {
          if (t > 0) s = sqrt(1 + (z[0] * y[t - 1]) ** 2 + (s * s) / (1 + exp(-z[1])));
          return normal(value, z[2], s);
        }),
      );
    },
  ],
  'the forward algorithm': [
    `vector[3] a = z; for (t in 1:N) { vector[3] b; for (j in 1:3) b[j] = log_sum_exp(a - square(z - z[j])) + normal_lpdf(y[t] | z[j], 1); a = b; } target += log_sum_exp(a);`,
    (z) =>
      log(
        sum(
          y.reduce(
            (a, value) =>
              z.map((to) =>
                dot(
                  a,
                  z.map((from) => exp(normal(value, to, 1) - (from - to) ** 2)),
                ),
              ),
            z.map(exp),
          ),
        ),
      ),
  ],
  'sums and overwrites at places from the data': [
    `vector[3] total = z; vector[3] last; for (n in 1:N) { total[group[n]] += y[n] * z[1]; last[group[n]] = y[n] * z[2]; } target += dot_self(total) + last[1] + 2 * last[2];`,
    (z) =>
      sum(z.map((own, j) => (own + z[0] * sum(y.filter((_, n) => group[n] === j + 1))) ** 2)) +
      z[1] * (y[group.lastIndexOf(1)] + 2 * y[group.lastIndexOf(2)]),
  ],
  'branches whose other side is not finite': [
    `for (n in 1:N) { real d = y[n] - z[1]; if (d > 0.1) target += log(d); else if (n > 1 && y[n - 1] < 0) target += sqrt(1 - d); else target += d < -1 ? z[2] : z[3]; }`,
    (z) =>
      sum(
        y.map((value, n) => {
          const d = value - z[0];
          return d > 0.1 ? log(d) : n > 0 && y[n - 1] < 0 ? sqrt(1 - d) : z[d < -1 ? 1 : 2];
        }),
      ),
  ],
  'loops whose length varies': [
    `for (n in 1:N) for (j in group[n]:3) target += tanh(z[j] * y[n]); for (v in z) target += v ^ 3;`,
    (z) =>
      sum(y.flatMap((value, n) => z.slice(group[n] - 1).map((own) => tanh(own * value)))) + sum(z.map((v) => v ** 3)),
  ],
  'slices, multiple indices and matrices': [
    `matrix[2, 3] m = rep_matrix(1, 2, 3); m[1] = z'; m[:, 3] = z[{3, 1}] .* tail(y, 2); m[2, 1:2] = exp(z[2:])'; target += dot_product(to_vector(m), cumulative_sum(y[:6])) + max(z) * sd(z);`,
    (z) =>
      dot(
        [z[0], exp(z[1]), z[1], exp(z[2]), z[2] * y[N - 2], z[0] * y[N - 1]],
        range(6).map((n) => sum(y.slice(0, n + 1))),
      ) +
      Math.max(...z) * sqrt((dot(z, z) - sum(z) ** 2 / 3) / 2),
  ],
  'functions of your own, and truncation': [
    `y ~ mine(z[1]); prior_lp(z[2]); z[3] ~ logistic(z[1], 1) T[-3, 4];`,
    ([a, b, c]) => {
      const below = (x) => 1 / (1 + exp(a - x));
      return (
        -sum(y.map((value) => (value < a ? 2 * (a - value) : (value - a) ** 2))) +
        normal(b, 1, 2) +
        log((below(c) * (1 - below(c))) / (below(4) - below(-3)))
      );
    },
  ],
};
const FUNCTIONS = `functions {
  real loss(real d) { if (d < 0) return -2 * d; return d * d; }
  real mine_lpdf(vector y, real m) { real total = 0; for (v in y) total -= loss(v - m); return total; }
  void prior_lp(real b) { b ~ normal(1, 2); }
}`;
const programOf = (body) =>
  `${FUNCTIONS} data { int N; vector[N] y; array[N] int group; } parameters { vector[3] z; } model { ${body} }`;

describe.each([cpu, gpu])('on $name', (backend) => {
  test.each(Object.keys(PROGRAMS))('%s', (name) =>
    expectDensity(backend, programOf(PROGRAMS[name][0]), { N, y, group }, [0.3, -0.6, 0.9], PROGRAMS[name][1]),
  );
});

// Loops of assignments that read and write one array at random places.
const PLACES = {
  n: (n) => n,
  'n - 1': (n) => n - 1,
  'N + 1 - n': (n) => N + 1 - n,
  'group[n]': (n) => group[n - 1],
  2: () => 2,
};
const place = fc.constantFrom(...Object.keys(PLACES));
const assignment = fc.record({ to: place, from: fc.option(place), adds: fc.boolean(), isGuarded: fc.boolean() });

test.each([
  [cpu.name, cpu, 150],
  [gpu.name, gpu, 8],
])('random loops have the right value and gradient on %s', async (_, backend, numRuns) => {
  const property = fc.asyncProperty(fc.array(assignment, { minLength: 1, maxLength: 3 }), async (statements) => {
    const lines = statements.map(
      ({ to, from, adds, isGuarded }, j) =>
        `${isGuarded ? 'if (y[n] > z[1]) ' : ''}a[${to}] ${adds ? '+' : ''}= 0.3 * tanh(z[${j + 1}] * ${from ? `a[${from}]` : 'y[n]'} + y[n]);`,
    );
    await expectDensity(
      backend,
      programOf(`vector[N] a = y * z[3]; for (n in 2:N) { ${lines.join(' ')} } target += dot_product(a, y);`),
      { N, y, group },
      [0.3, -0.6, 0.9],
      (z) => {
        const a = y.map((value) => value * z[2]);
        for (let n = 2; n <= N; n++) {
          for (const [j, { to, from, adds, isGuarded }] of statements.entries()) {
            const value = 0.3 * tanh(z[j] * (from ? a[PLACES[from](n) - 1] : y[n - 1]) + y[n - 1]);
            if (!isGuarded || y[n - 1] > z[0]) a[PLACES[to](n) - 1] = value + (adds ? a[PLACES[to](n) - 1] : 0);
          }
        }
        return dot(a, y);
      },
    );
  });
  await fc.assert(property, { seed: 1, numRuns, endOnFailure: true });
});

function logDeterminant([first, ...rest]) {
  if (!first) return 0;
  const [pivot, ...others] = [first, ...rest].sort((a, b) => Math.abs(b[0]) - Math.abs(a[0]));
  return (
    log(Math.abs(pivot[0])) +
    logDeterminant(others.map((row) => row.map((value, n) => value - (row[0] * pivot[n]) / pivot[0]).slice(1)))
  );
}

// Each type, with the elements that settle the rest, and any constant that Stan leaves out of its Jacobian.
test.each(
  [
    ['real<offset=2, multiplier=3>', ['x']],
    ['ordered[3]', ['x[1]', 'x[2]', 'x[3]']],
    ['positive_ordered[2]', ['x[1]', 'x[2]']],
    ['simplex[4]', ['x[1]', 'x[2]', 'x[3]']],
    ['sum_to_zero_vector[3]', ['x[1]', 'x[2]'], log(3) / 2],
    ['cholesky_factor_corr[3]', ['x[2, 1]', 'x[3, 1]', 'x[3, 2]']],
    ['corr_matrix[3]', ['x[2, 1]', 'x[3, 1]', 'x[3, 2]']],
    ['cholesky_factor_cov[3, 2]', ['x[1, 1]', 'x[2, 1]', 'x[2, 2]', 'x[3, 1]', 'x[3, 2]']],
    ['cov_matrix[2]', ['x[1, 1]', 'x[2, 1]', 'x[2, 2]']],
  ].map(([type, free, constant = 0]) => ({ type, free, constant })),
)('$type meets its constraint, and has the Jacobian of its transform', async ({ type, free, constant }) => {
  const point = normals(2)(0.7, free.length);
  const at = (term) =>
    densityAt(
      cpu,
      {
        model: {
          source: `parameters { ${type} x; } transformed parameters { ${type.replace(/<.*/, '')} same = x; } model { target += ${term}; }`,
        },
      },
      point,
    );
  const [alone, ...others] = await Promise.all(['0', ...free].map(at));
  const jacobian = others.map(({ slopes }) => slopes.map((slope, n) => slope - alone.slopes[n]));
  expect(alone.value).toBeCloseTo(logDeterminant(jacobian) + constant, 9);
});

describe('a hierarchical model with 1,002 latents', () => {
  const source = `data { int N; int J; array[N] int g; vector[N] x; array[N] int y; }
    parameters { real slope; real<lower=0> tau; vector[J] raw; }
    model {
      vector[N] odds;
      for (n in 1:N) odds[n] = tau * raw[g[n]] + slope * x[n];
      raw ~ std_normal(); tau ~ student_t(3, 0, 1); y ~ bernoulli_logit(odds);
    }`;
  const problemOf = (N) => ({
    model: { source },
    data: {
      N,
      J: 1_000,
      g: range(N).map((n) => ((7 * n) % 1_000) + 1),
      x: normals(1)(1, N),
      y: range(N).map((n) => Number(n % 3 === 0)),
    },
  });

  test('has the same gradient on every backend, with 30,000 rows', async () => {
    const input = { ...problemOf(30_000), noise: normals(2)(1, 2, 1_002), estimators: ['reparam'] };
    const [exact, ...others] = await Promise.all(all.map((backend) => backend.evaluate(input)));
    for (const { gradients } of others) expect(relativeError(gradients, exact.gradients)).toBeLessThan(1e-4);
  });

  test('has a shader that does not grow with the rows', () => {
    const [few, many] = [40_000, 300_000].map((rows) => check(problemOf(rows)).wgsl.split('\n').length);
    expect(many).toBe(few);
  });
});
