// The example of Daudel et al. 2023. There is no data, so the log evidence is 0.
data {
  int<lower=1> D;
}
model parameters {
  vector[D] mu;
}
parameters {
  vector[D] z;
}
model {
  z ~ normal(mu, 1);
}
guide parameters {
  vector[D] m;
}
guide {
  z ~ normal(m, 1);
}
