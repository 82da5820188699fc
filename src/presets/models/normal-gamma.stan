data {
  int<lower=0> N;
  vector[N] x;
  real mu0;
  real<lower=0> lambda0;
  real<lower=0> a0;
  real<lower=0> b0;
}
parameters {
  real mu;
  real<lower=0> tau; // the precision
}
model {
  tau ~ gamma(a0, b0);
  mu ~ normal(mu0, inv_sqrt(lambda0 * tau));
  x ~ normal(mu, inv_sqrt(tau));
}
