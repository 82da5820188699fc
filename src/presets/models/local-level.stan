data {
  int<lower=1> T;
  vector[T] y;
  real firstMean;
  real<lower=0> firstStd;
}
model parameters {
  real logStdLevel;
  real logStdObs;
}
parameters {
  vector[T] level;
}
model {
  level[1] ~ normal(firstMean, firstStd);
  level[2:T] ~ normal(level[1:(T - 1)], exp(logStdLevel));
  y ~ normal(level, exp(logStdObs));
}
guide parameters {
  real gain; // at 0, with logStd equal to logStdLevel, this is the bootstrap filter
  real logStd;
}
guide {
  level[1] ~ normal(firstMean, firstStd);
  for (t in 2:T) level[t] ~ normal(level[t - 1] + gain * (y[t] - level[t - 1]), exp(logStd));
}
