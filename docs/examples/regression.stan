data {
  int<lower=1> N;
  vector[N] x;
  vector[N] y;
}
model parameters {
  real logSigma;
}
parameters {
  real a;
  real b;
}
model {
  a ~ normal(0, 5);
  b ~ normal(0, 5);
  y ~ normal(a + b * x, exp(logSigma));
}
