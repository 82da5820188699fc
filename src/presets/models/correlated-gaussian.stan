data {
  real<lower=-1, upper=1> rho;
}
parameters {
  vector[2] z;
}
model {
  z ~ multi_normal([0, 0]', [[1, rho], [rho, 1]]);
}
