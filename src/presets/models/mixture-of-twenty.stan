// The mixture of Le et al. 2019, with a guide whose logits are linear in x.
data {
  int<lower=2> C;
  vector[C] means;
  real x;
}
model parameters {
  vector[C] priorLogits;
}
parameters {
  int<lower=1, upper=C> z;
}
model {
  z ~ categorical_logit(priorLogits);
  x ~ normal(means[z], 5);
}
guide parameters {
  vector[C] slope;
  vector[C] intercept;
}
guide {
  z ~ categorical_logit(slope * x + intercept);
}
