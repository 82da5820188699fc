// Programs that reach each part of the compiler, each with its log weight written out by hand.
import { dot, range, sum } from '../../src/math/arrays.ts';
import { normals } from '../support/problems.ts';

const { exp, log, PI, tanh, sqrt, abs } = Math;
const normal = (y, mean, sd) => -0.5 * ((y - mean) / sd) ** 2 - log(sd) - 0.5 * log(2 * PI);
const sigmoid = (x) => 1 / (1 + exp(-x));
const draw = normals(7);

/** `sample` maps noise to the latents, and `logQ` and `logP` take them with the values of φ and θ. */
const meanField = (size, scale = 0.3) => ({
  draws: size,
  phi: { mean: draw(scale, size), logStd: draw(0.2, size).map((value) => value - 1.5) },
  sample: (noise, { mean, logStd }) => noise.map((value, n) => mean[n] + exp(logStd[n]) * value),
  logQ: (z, { mean, logStd }) => sum(z.map((value, n) => normal(value, mean[n], exp(logStd[n])))),
});

function hierarchical(J, N) {
  const data = { J, N, group: range(N).map((n) => ((n * 7) % J) + 1), x: draw(1, N), y: draw(1, N) };
  return {
    name: `a hierarchical model with ${J} groups and ${N} rows`,
    source: `
      data { int J; int N; array[N] int<lower=1, upper=J> group; vector[N] x; vector[N] y; }
      model parameters { real slope; }
      parameters { real<lower=0> tau; vector[J] raw; real<lower=0> sigma; }
      transformed parameters { vector[J] effect = tau * raw; }
      model {
        tau ~ exponential(2); sigma ~ lognormal(0, 1); raw ~ std_normal();
        y ~ normal(effect[group] + slope * x, sigma);
      }`,
    data,
    theta: { slope: 0.3 },
    ...meanField(J + 2),
    logP(z, { slope }) {
      const [tau, raw, sigma] = [exp(z[0]), z.slice(1, -1), exp(z.at(-1))];
      const rows = data.y.map((y, n) => normal(y, tau * raw[data.group[n] - 1] + slope * data.x[n], sigma));
      return (
        log(2) - 2 * tau + z[0] + normal(z.at(-1), 0, 1) + sum(raw.map((value) => normal(value, 0, 1))) + sum(rows)
      );
    },
  };
}

function regression(N, D) {
  const data = { N, D, X: draw(1 / sqrt(D), N, D), y: draw(1, N).map((value) => Number(value > 0)) };
  return {
    name: `a ${N} × ${D} regression written as a loop`,
    source: `
      data { int N; int D; matrix[N, D] X; array[N] int y; }
      model parameters { vector[D] shift; }
      parameters { vector[D] beta; }
      model {
        target += -0.5 * dot_self(beta);
        vector[N] base = X * shift;
        for (n in 1:N) { real eta = X[n] * beta; y[n] ~ bernoulli(inv_logit(eta + base[n])); }
      }`,
    data,
    theta: { shift: draw(0.3, D) },
    ...meanField(D),
    logP: (z, { shift }) =>
      -0.5 * dot(z, z) +
      sum(data.X.map((row, n) => log(sigmoid((2 * data.y[n] - 1) * (dot(row, z) + dot(row, shift)))))),
  };
}

function autoencoder(P, H, D) {
  const x = draw(1, P).map((value) => Number(value > 0));
  const layer = (weights, input) => weights.map((row) => dot(row, input));
  const location = ({ E, M }) => layer(M, layer(E, x).map(tanh));
  return {
    name: `an amortised network, ${P}-${H}-${D}`,
    source: `
      data { int P; int H; int D; array[P] int x; }
      model parameters { matrix[H, D] U; matrix[P, H] V; }
      parameters { vector[D] z; }
      model { z ~ normal(0, 1); x ~ bernoulli_logit(V * tanh(U * z)); }
      guide parameters { matrix[H, P] E; matrix[D, H] M; real s; }
      guide { vector[H] h = tanh(E * to_vector(x)); z ~ normal(M * h, exp(s)); }`,
    data: { P, H, D, x },
    draws: D,
    theta: { U: draw(0.5, H, D), V: draw(0.3, P, H) },
    phi: { E: draw(0.3, H, P), M: draw(0.2, D, H), s: -0.4 },
    sample: (noise, phi) => location(phi).map((mean, d) => mean + exp(phi.s) * noise[d]),
    logQ: (z, phi) => sum(location(phi).map((mean, d) => normal(z[d], mean, exp(phi.s)))),
    logP: (z, { U, V }) =>
      sum(z.map((value) => normal(value, 0, 1))) +
      sum(layer(V, layer(U, z).map(tanh)).map((logit, p) => log(sigmoid((2 * x[p] - 1) * logit)))),
  };
}

const layered = {
  name: 'a layered guide, drawn out of declaration order',
  source: `
    parameters { real<lower=0> scale; real top; }
    model { top ~ cauchy(1, 2); scale ~ exponential(exp(top)); }
    guide parameters { real a; real b; real c; }
    guide { top ~ normal(a, 0.5); scale ~ lognormal(b * top, exp(c + 0.1 * top)); }`,
  data: {},
  draws: 2,
  theta: {},
  phi: { a: 0.2, b: -0.7, c: -0.5 },
  sample: ([first, second], { a, b, c }) => [
    a + 0.5 * first,
    exp(b * (a + 0.5 * first) + exp(c + 0.1 * (a + 0.5 * first)) * second),
  ],
  logQ: ([top, scale], { a, b, c }) =>
    normal(top, a, 0.5) + normal(log(scale), b * top, exp(c + 0.1 * top)) - log(scale),
  logP: ([top, scale]) => -log(2 * PI * (1 + ((top - 1) / 2) ** 2)) + top - exp(top) * scale,
};

const bounded = {
  name: 'every kind of bound, one of them set by an earlier latent',
  source: `
    model parameters { real top; }
    parameters { real<upper=top> a; real<lower=a, upper=3> b; array[2] real<lower=-1> c; }
    model { target += normal_lpdf(c | a, 2) - square(b); }`,
  data: {},
  theta: { top: 1.5 },
  ...meanField(4),
  logP([u, v, ...rest], { top }) {
    const a = top - exp(u);
    const b = a + (3 - a) * sigmoid(v);
    return sum(rest.map((w) => normal(exp(w) - 1, a, 2) + w)) - b * b + u + log((3 - a) * sigmoid(v) * sigmoid(-v));
  },
};

const arithmetic = {
  name: 'operators and functions',
  source: `
    transformed data { int half = 7 / 2; int odd = -7 % 4; }
    parameters { matrix[2, 3] M; vector[3] v; }
    model {
      matrix[2, 2] S = M * M';
      real total = -v[1]^2 + 2^-v[2] + v[3]^half + odd * S[1, 2];
      total -= (v' * v) * 1 / 2 + sum(v * v') / 9;
      target += total + to_vector(M)[2] + mean(v ./ (1 + v .* v)) + dot_product(M[2], v) / cols(M);
      target += sqrt(abs(v)) + log1p_exp(v) - log_inv_logit(v) + log1p(square(v)) + inv(rep_vector(pi(), 3) + v);
      target += pow(exp(v[1]), v[2]) * log(size(v) + rows(M) + num_elements(M) + v[3]);
      for (i in 2:3) for (j in 1:2) target += M[j, i] * v[i - 1];
    }`,
  data: {},
  theta: {},
  ...meanField(9, 1),
  logP(z) {
    const [M, v] = [[z.slice(0, 3), z.slice(3, 6)], z.slice(6)];
    const total = -(v[0] ** 2) + 2 ** -v[1] + v[2] ** 3 - 3 * dot(M[0], M[1]) - dot(v, v) / 2 - sum(v) ** 2 / 9;
    const mapped = v.map(
      (x) => x / (1 + x * x) / 3 + sqrt(abs(x)) + log(1 + exp(x)) - log(sigmoid(x)) + log(1 + x * x) + 1 / (PI + x),
    );
    const looped = sum([1, 2].map((i) => (M[0][i] + M[1][i]) * v[i - 1]));
    return total + M[1][0] + dot(M[1], v) / 3 + sum(mapped) + exp(v[0] * v[1]) * log(11 + v[2]) + looped;
  },
};

/** log N(y; mean, L Lᵀ), by forward substitution. */
function multiNormal(y, mean, L) {
  const solved = [];
  for (const [i, row] of L.entries()) solved.push((y[i] - mean[i] - dot(solved, row)) / row[i]);
  return sum(solved.map((value, i) => normal(value, 0, 1) - log(L[i][i])));
}

function fullRank(D) {
  const factor = ({ lower, logDiag }) =>
    range(D).map((i) => [...range(i).map((j) => lower[(i * (i - 1)) / 2 + j]), exp(logDiag[i])]);
  return {
    name: `a full-rank guide over ${D} latents`,
    source:
      'data { int D; } parameters { real<lower=0> s; vector[D - 1] u; } model { s ~ exponential(1); u ~ normal(0, s); }',
    guide: 'full-rank',
    data: { D },
    draws: D,
    theta: {},
    phi: {
      mean: draw(0.2, D),
      lower: draw(0.3 / sqrt(D), (D * (D - 1)) / 2),
      logDiag: draw(0.2, D).map((value) => value - 0.7),
    },
    sample: (noise, phi) => factor(phi).map((row, i) => phi.mean[i] + dot(row, noise)),
    logQ: (z, phi) => multiNormal(z, phi.mean, factor(phi)),
    logP: ([first, ...u]) => first - exp(first) + sum(u.map((value) => normal(value, 0, exp(first)))),
  };
}

const cholesky = {
  name: 'Cholesky factors that depend on a latent',
  source: `
    model parameters { matrix[3, 3] P; }
    parameters { real t; vector[3] z; }
    model { t ~ normal(0, 1); z ~ multi_normal_cholesky(softmax(z * 0 + t), exp(t) * P); target += log_sum_exp(z) + log_softmax(z)[2]; }
    guide parameters { real a; vector[3] m; matrix[3, 3] L; }
    guide { t ~ normal(a, 0.3); z ~ multi_normal_cholesky(m * t, L + diag_matrix(rep_vector(square(t), 3))); }`,
  data: {},
  draws: 4,
  theta: {
    P: [
      [1, 9, 9],
      [0.4, 0.8, 9],
      [-0.3, 0.5, 1.2],
    ],
  },
  phi: {
    a: 0.4,
    m: [0.1, -0.5, 0.9],
    L: [
      [0.7, 9, 9],
      [-0.2, 0.9, 9],
      [0.6, 0.1, 0.5],
    ],
  },
  factor: (t, L) => L.map((row, i) => [...row.slice(0, i), row[i] + t * t]),
  sample([first, ...rest], { a, m, L }) {
    const t = a + 0.3 * first;
    return [t, ...cholesky.factor(t, L).map((row, i) => m[i] * t + dot(row, rest))];
  },
  logQ: ([t, ...z], { a, m, L }) =>
    normal(t, a, 0.3) +
    multiNormal(
      z,
      m.map((value) => value * t),
      cholesky.factor(t, L),
    ),
  logP: ([t, ...z], { P }) =>
    normal(t, 0, 1) +
    multiNormal(
      z,
      [1 / 3, 1 / 3, 1 / 3],
      P.map((row) => row.map((value) => exp(t) * value)),
    ) +
    z[1],
};

const chain = {
  name: 'a guide that draws a sequence row by row',
  source: `
    parameters { array[4] vector[2] z; }
    model { for (t in 1:4) z[t] ~ normal(t, 2); }
    guide parameters { matrix[2, 2] A; }
    guide { for (d in 1:2) z[1, d] ~ std_normal(); for (t in 2:4) z[t] ~ normal(A * z[t - 1], 0.8); }`,
  data: {},
  draws: 8,
  theta: {},
  phi: { A: draw(0.6, 2, 2) },
  sample(noise, { A }) {
    const z = [noise.slice(0, 2)];
    for (const t of [1, 2, 3]) z.push(A.map((row, d) => dot(row, z[t - 1]) + 0.8 * noise[2 * t + d]));
    return z;
  },
  logQ: (z, { A }) =>
    sum(
      z.flatMap((row, t) =>
        row.map((value, d) => (t === 0 ? normal(value, 0, 1) : normal(value, dot(A[d], z[t - 1]), 0.8))),
      ),
    ),
  logP: (z) => sum(z.flatMap((row, t) => row.map((value) => normal(value, t + 1, 2)))),
};

function rowByRow(N) {
  const x = draw(1, N);
  const location = ({ w }, n, d) => w[d] * tanh(x[n]);
  return {
    name: `a guide that draws ${N} independent rows in a loop`,
    source: `
      data { int N; vector[N] x; }
      parameters { array[N] vector[2] z; }
      model { for (n in 1:N) z[n] ~ normal(x[n] / 2, 0.5); }
      guide parameters { vector[2] w; }
      guide { for (n in 1:N) { real h = tanh(x[n]); z[n] ~ normal(w * h, 0.45); } }`,
    data: { N, x },
    draws: 2 * N,
    theta: {},
    phi: { w: [0.6, 0.7] },
    sample: (noise, phi) => range(N).map((n) => [0, 1].map((d) => location(phi, n, d) + 0.45 * noise[2 * n + d])),
    logQ: (z, phi) => sum(z.flatMap((row, n) => row.map((value, d) => normal(value, location(phi, n, d), 0.45)))),
    logP: (z) => sum(z.flatMap((row, n) => row.map((value) => normal(value, x[n] / 2, 0.5)))),
  };
}

// Sizes fall on both sides of where loops are unrolled and where arrays leave private memory.
export const PROGRAMS = [
  layered,
  chain,
  rowByRow(3),
  rowByRow(300),
  cholesky,
  fullRank(2),
  fullRank(7),
  fullRank(21),
  bounded,
  arithmetic,
  hierarchical(3, 11),
  hierarchical(5, 200),
  hierarchical(101, 1500),
  regression(7, 3),
  regression(90, 5),
  regression(61, 61),
  autoencoder(5, 3, 2),
  autoencoder(53, 17, 3),
];
