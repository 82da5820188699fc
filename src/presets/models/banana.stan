parameters {
  vector[2] z;
}
model {
  z[1] ~ normal(0, 1);
  z[2] ~ normal(0.35 * square(z[1]), 0.7);
}
