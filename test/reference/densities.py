"""Writes densities.json: log densities, log tails and special functions with their derivatives, from mpmath at 60 digits.

In each expression, z[1], z[2], … are the numbers of a point, and k[1] and k[2] its ints.
"""

import json
import re as regex
from pathlib import Path

from mpmath import *

mp.dps = 60
lg = loggamma


def normal(y, m, s): return log(npdf(y, m, s))
def sigmoid(x): return 1 / (1 + exp(-x))
def softmax(*x): return [exp(v) / sum(map(exp, x)) for v in x]
def student(y, n, m, s): return lg((n + 1) / 2) - lg(n / 2) - log(n * pi * s * s) / 2 - (n + 1) / 2 * log(1 + ((y - m) / s) ** 2 / n)
def gam(y, a, b): return a * log(b) - lg(a) + (a - 1) * log(y) - b * y
def binom(k, n, p): return log(binomial(n, k)) + k * log(p) + (n - k) * log(1 - p)
def poisson(k, rate): return k * log(rate) - rate - lg(k + 1)
def negbin(k, m, r): return log(binomial(k + r - 1, k)) + k * log(m / (m + r)) + r * log(r / (m + r))
def upper(a, x): return gammainc(a, x, inf, regularized=True)
def lower(a, x): return gammainc(a, 0, x, regularized=True)
def beta_below(x, a, b): return betainc(a, b, 0, x, regularized=True)
def mass(density, ks): return log(sum(exp(density(k)) for k in ks))
def binormal(y, m, c): return -log(2 * pi) - log(det(c)) / 2 - ((y - m).T * c**-1 * (y - m))[0] / 2
def student_below(t, n): return abs((t > 0) - beta_below(n / (n + t * t), n / 2, mpf(1) / 2) / 2)


def lkj3(a, b, c, eta):
    """The normaliser is the multivariate gamma form, which the lab does not use."""
    constant = 2 * lg(eta + 1) - log(pi) - lg(eta + 0.5) - lg(eta) - log(pi) / 2
    return constant + (eta - 1) * log(det(matrix([[1, a, b], [a, 1, c], [b, c, 1]])))


LOCATED = [[0.3, -0.5, 1.5], [-30, 0.5, 1.25], [40, 1, 0.5]]
POSITIVE = [[1.5, 2.5, 0.75], [2**-12, 0.5, 3], [60, 3, 1.5]]
SHARE = [[0.25, 2.5, 1.5], [2**-14, 0.5, 40], [1 - 2**-10, 300, 2]]
ODDS = [[1, 0.5], [0, 35], [1, -35], [1, 12]]
TRIALS = [[3, 10, 0.25], [0, 400, 0.125], [395, 400, 0.5]]
COUNTS = [[3, 2.5, 1.5], [0, 2**-10, 0.125], [250, 20, 4], [7, 5, 1000]]
LINEAR = "[[1, 2], [-1, 0.5]], z[1], [z[2], z[3]]'"
SLOPES = [[0.25, -0.5, 0.75], [2, 3, -4]]
CORRELATION = "[[1, z[1], z[2]], [z[1], 1, z[3]], [z[2], z[3], 1]]"
CORRELATIONS = [[0.25, -0.5, 0.125, 2.5], [0.96875, 0.125, 0.125, 0.5]]


def rows(a, b, c): return [a + b + 2 * c, a - b + c / 2]


CASES = {
    "normal_lpdf(z[1] | z[2], z[3])": (normal, LOCATED),
    "normal_lcdf(z[1] | z[2], z[3])": (lambda y, m, s: log(ncdf(y, m, s)), LOCATED),
    "normal_lccdf(z[1] | z[2], z[3])": (lambda y, m, s: log(ncdf(-y, -m, s)), LOCATED),
    "std_normal_lpdf(z[1])": (lambda y: normal(y, 0, 1), [[0.5], [-40]]),
    "lognormal_lpdf(z[1] | z[2], z[3]) + lognormal_lcdf(z[1] | z[2], z[3])": (lambda y, m, s: normal(log(y), m, s) - log(y) + log(ncdf(log(y), m, s)), POSITIVE),
    "cauchy_lpdf(z[1] | z[2], z[3])": (lambda y, m, s: student(y, mpf(1), m, s), LOCATED + [[1e6, 0, 1]]),
    "cauchy_lcdf(z[1] | z[2], z[3])": (lambda y, m, s: log(0.5 + atan((y - m) / s) / pi), LOCATED + [[-1e6, 0, 1]]),
    "student_t_lpdf(z[1] | z[2], z[3], z[4])": (student, [[0.5, 3, -1, 2], [-500, 2.5, 0, 1], [4, 4096, 0, 1]]),
    "student_t_lcdf(z[1] | z[2], z[3], z[4])": (lambda y, n, m, s: log(student_below((y - m) / s, n)), [[0.5, 3, -1, 2], [-500, 2.5, 0, 1], [-4, 50, 0, 1]]),
    "logistic_lpdf(z[1] | z[2], z[3]) + logistic_lccdf(z[1] | z[2], z[3])": (lambda y, m, s: log(sigmoid((y - m) / s) * sigmoid((m - y) / s) ** 2 / s), LOCATED),
    "double_exponential_lpdf(z[1] | z[2], z[3])": (lambda y, m, s: -abs(y - m) / s - log(2 * s), LOCATED),
    "double_exponential_lcdf(z[1] | z[2], z[3])": (lambda y, m, s: log(exp((y - m) / s) / 2 if y < m else 1 - exp((m - y) / s) / 2), LOCATED),
    "uniform_lpdf(z[1] | z[2], z[3]) + uniform_lcdf(z[1] | z[2], z[3])": (lambda y, a, b: log((y - a) / (b - a) ** 2), [[0.5, -1, 2], [2**-10, 0, 1000]]),
    "exponential_lpdf(z[1] | z[2]) + exponential_lcdf(z[1] | z[2])": (lambda y, r: log(r) - r * y + log(1 - exp(-r * y)), [p[:2] for p in POSITIVE]),
    "weibull_lpdf(z[1] | z[2], z[3]) + weibull_lccdf(z[1] | z[2], z[3])": (lambda y, a, s: log(a / s) + (a - 1) * log(y / s) - 2 * (y / s) ** a, POSITIVE),
    "gamma_lpdf(z[1] | z[2], z[3])": (gam, POSITIVE),
    "gamma_lcdf(z[1] | z[2], z[3]) + 2 * gamma_lccdf(z[1] | z[2], z[3])": (lambda y, a, b: log(lower(a, b * y) * upper(a, b * y) ** 2), POSITIVE),
    "inv_gamma_lpdf(z[1] | z[2], z[3]) + inv_gamma_lccdf(z[1] | z[2], z[3])": (lambda y, a, b: gam(1 / y, a, b) - 2 * log(y) + log(lower(a, b / y)), POSITIVE),
    "chi_square_lpdf(z[1] | z[2])": (lambda y, n: gam(y, n / 2, mpf(0.5)), [p[:2] for p in POSITIVE]),
    "beta_lpdf(z[1] | z[2], z[3])": (lambda y, a, b: (a - 1) * log(y) + (b - 1) * log(1 - y) - log(beta(a, b)), SHARE),
    "beta_lcdf(z[1] | z[2], z[3])": (lambda y, a, b: log(beta_below(y, a, b)), SHARE[:2] + [[0.75, 30, 2]]),
    "bernoulli_lpmf(k[1] | z[1])": (lambda k, p: log(p if k else 1 - p), [[1, 0.25], [1, 2**-30], [0, 1 - 2**-12]]),
    "bernoulli_lpmf(k[1] | inv_logit(z[1]))": (lambda k, x: log(sigmoid(x if k else -x)), ODDS),
    "bernoulli_logit_lpmf(k[1] | z[1])": (lambda k, x: log(sigmoid(x if k else -x)), ODDS),
    "binomial_lpmf(k[1] | k[2], z[1])": (binom, TRIALS),
    "binomial_lcdf(k[1] | k[2], z[1])": (lambda k, n, p: mass(lambda j: binom(j, n, p), range(k + 1)), TRIALS),
    "binomial_logit_lpmf(k[1] | k[2], z[1])": (lambda k, n, x: binom(k, n, sigmoid(x)), [[3, 10, 0.5], [2, 400, 30], [400, 400, -30]]),
    "beta_binomial_lpmf(k[1] | k[2], z[1], z[2])": (lambda k, n, a, b: log(binomial(n, k) * beta(k + a, n - k + b) / beta(a, b)), [[3, 10, 1.5, 2], [0, 60, 40, 0.125]]),
    "poisson_lpmf(k[1] | z[1])": (poisson, [p[:2] for p in COUNTS]),
    "poisson_lcdf(k[1] | z[1])": (lambda k, r: mass(lambda j: poisson(j, r), range(k + 1)), [[3, 2.5], [2, 80]]),
    "poisson_log_lpmf(k[1] | z[1])": (lambda k, x: poisson(k, exp(x)), [[3, 0.5], [5, -60], [1, 9]]),
    "neg_binomial_lpmf(k[1] | z[1], z[2])": (lambda k, a, b: negbin(k, a / b, a), COUNTS),
    "neg_binomial_2_lpmf(k[1] | z[1], z[2])": (negbin, COUNTS),
    "neg_binomial_2_lcdf(k[1] | z[1], z[2])": (lambda k, m, r: mass(lambda j: negbin(j, m, r), range(k + 1)), [[3, 2.5, 1.5], [1, 300, 8]]),
    "neg_binomial_2_log_lpmf(k[1] | z[1], z[2])": (lambda k, x, r: negbin(k, exp(x), r), [[3, 0.5, 2], [4, -40, 1], [2, 40, 0.5]]),
    "categorical_lpmf(k[1] | softmax(z))": (lambda k, *x: log(softmax(*x)[k - 1]), [[2, 0.5, -1, 1], [1, -30, 0, 20]]),
    "categorical_logit_lpmf(k[1] | z)": (lambda k, *x: log(softmax(*x)[k - 1]), [[2, 0.5, -1, 1], [1, -300, 0, 200]]),
    "multinomial_lpmf({k[1], k[2]} | softmax(z))": (lambda j, k, *x: binom(j, j + k, softmax(*x)[0]), [[2, 5, 0.5, -1], [40, 1, -5, 1]]),
    "dirichlet_lpdf(softmax(z[1:3]) | z[4:6])": (lambda *x: lg(sum(x[3:])) + sum((a - 1) * log(y) - lg(a) for y, a in zip(softmax(*x[:3]), x[3:])), [[0.5, 0, -1, 2, 0.5, 3], [-20, 0, 1, 0.125, 30, 2]]),
    "multi_normal_lpdf(z[1:2] | z[3:4], [[z[5], z[6]], [z[6], z[7]]])": (lambda *x: binormal(matrix(x[:2]), matrix(x[2:4]), matrix([x[4:6], x[5:7]])), [[1, 2, 0.5, -1, 2, 0.5, 1], [30, -20, 0, 0, 1, 0.875, 1]]),
    "multi_normal_cholesky_lpdf(z[1:2] | z[3:4], [[z[5], 0], [z[6], z[7]]])": (lambda *x: binormal(matrix(x[:2]), matrix(x[2:4]), matrix([[x[4] ** 2, x[4] * x[5]], [x[4] * x[5], x[5] ** 2 + x[6] ** 2]])), [[1, 2, 0.5, -1, 2, 0.5, 1], [30, -20, 0, 0, 1, 0.875, 0.125]]),
    f"lkj_corr_lpdf({CORRELATION} | z[4])": (lkj3, CORRELATIONS),
    f"lkj_corr_cholesky_lpdf(cholesky_decompose({CORRELATION}) | z[4])": (lambda a, b, c, eta: lkj3(a, b, c, eta) + log(1 - a * a) / 2, CORRELATIONS),
    f"normal_id_glm_lpdf([1, -2]' | {LINEAR}, 1.5)": (lambda *x: sum(normal(y, m, 1.5) for y, m in zip([1, -2], rows(*x))), SLOPES),
    f"bernoulli_logit_glm_lpmf({{1, 0}} | {LINEAR})": (lambda *x: sum(binom(y, 1, sigmoid(m)) for y, m in zip([1, 0], rows(*x))), SLOPES),
    f"binomial_logit_glm_lpmf({{1, 4}} | {{3, 4}}, {LINEAR})": (lambda *x: sum(binom(y, n, sigmoid(m)) for y, n, m in zip([1, 4], [3, 4], rows(*x))), SLOPES),
    f"poisson_log_glm_lpmf({{1, 4}} | {LINEAR})": (lambda *x: sum(poisson(y, exp(m)) for y, m in zip([1, 4], rows(*x))), SLOPES),
    f"neg_binomial_2_log_glm_lpmf({{1, 4}} | {LINEAR}, 2.5)": (lambda *x: sum(negbin(y, exp(m), mpf(2.5)) for y, m in zip([1, 4], rows(*x))), SLOPES),
    "categorical_logit_glm_lpmf({2, 1} | [[2], [-1]], [0, z[1]]', [[z[2], z[3]]])": (lambda a, b, c: log(softmax(2 * b, a + 2 * c)[1] * softmax(-b, a - c)[0]), SLOPES),
    "log_mix(z[1], z[2], z[3]) + log_sum_exp(z[2], z[3])": (lambda w, a, b: log((w * exp(a) + (1 - w) * exp(b)) * (exp(a) + exp(b))), [[0.25, -1, 2], [2**-10, -900, -1000]]),
    "lgamma(z[1]) + lbeta(z[1], z[2]) + lchoose(z[1] + z[2], z[2])": (lambda a, b: lg(a) + log(beta(a, b) * binomial(a + b, b)), [[0.5, 2.5], [2**-12, 7], [300, 1.5]]),
    "log1m_exp(-z[1]) + log_diff_exp(z[1], z[2]) + inv_cloglog(z[2])": (lambda a, b: log((1 - exp(-a)) * (exp(a) - exp(b))) + 1 - exp(-exp(b)), [[0.5, -1], [2**-16, -30], [50, 2]]),
    "Phi(z[1]) + erf(z[1]) + 3 * erfc(z[2]) + sin(z[1]) * cos(z[2]) + atan(z[2]) + sinh(z[1]) / cosh(z[2])": (lambda a, b: ncdf(a) + erf(a) + 3 * erfc(b) + sin(a) * cos(b) + atan(b) + sinh(a) / cosh(b), [[0.5, -1], [-7, 25]]),
}


def case(expression, function, points):
    ints = len(set(regex.findall(r"k\[\d", expression)))
    for point in points:
        k, z = point[:ints], [mpf(float(value)) for value in point[ints:]]
        slopes = [diff(lambda v: function(*k, *z[:n], v, *z[n + 1 :]), z[n]) for n in range(len(z))]
        yield {"k": k, "z": point[ints:], "value": float(function(*k, *z)), "slopes": [float(s) for s in slopes]}


table = {expression: list(case(expression, *entry)) for expression, entry in CASES.items()}
Path(__file__).with_suffix(".json").write_text(json.dumps(table) + "\n")
