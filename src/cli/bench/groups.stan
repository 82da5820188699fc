// A regression with an intercept for each group.
data {
  int<lower=1> N;
  int<lower=1> J;
  array[N] int<lower=1, upper=J> group;
  vector[N] x;
  vector[N] y;
}
parameters {
  real slope;
  real<lower=0> spread;
  real<lower=0> sigma;
  vector[J] level;
}
model {
  slope ~ normal(0, 5);
  spread ~ exponential(1);
  sigma ~ exponential(1);
  level ~ normal(0, spread);
  y ~ normal(level[group] + slope * x, sigma);
}
