data {
  int<lower=1> T;
  vector[T] y; // returns
}
model parameters {
  real mu;
  real persistence; // before tanh
  real logStd;
}
parameters {
  vector[T] h; // the log of the variance
}
model {
  real rho = tanh(persistence);
  h[1] ~ normal(mu, exp(logStd) / sqrt(1 - square(rho)));
  h[2:T] ~ normal(mu + rho * (h[1:(T - 1)] - mu), exp(logStd));
  y ~ normal(0, exp(h / 2));
}
guide parameters {
  real qA;
  real qB;
  real qC;
  real qLogStd;
}
guide {
  h[1] ~ normal(-1, 1);
  for (t in 2:T) h[t] ~ normal(qA * h[t - 1] + qB + qC * abs(y[t]), exp(qLogStd));
}
