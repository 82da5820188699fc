data {
  int<lower=1> T;
  int<lower=1> D; // states, of which the first P are observed
  int<lower=1, upper=D> P;
  matrix[D, D] A;
  array[T] vector[P] x;
}
parameters {
  array[T] vector[D] z;
}
model {
  z[1] ~ normal(0, 1);
  for (t in 2:T) z[t] ~ normal(A * z[t - 1], 1);
  for (t in 1:T) x[t] ~ normal(z[t, 1:P], sqrt(0.1));
}
guide parameters {
  array[T] vector[D] mu;
  array[T] vector[D] beta;
  array[T] vector[D] logStd;
}
guide {
  z[1] ~ normal(mu[1], exp(logStd[1]));
  for (t in 2:T) z[t] ~ normal(mu[t] + beta[t] .* (A * z[t - 1]), exp(logStd[t]));
}
