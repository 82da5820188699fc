parameters {
  vector[2] z;
}
model {
  target += log_mix(0.5, normal_lpdf(z | -1.5, 0.6), normal_lpdf(z | 1.5, 0.6));
}
