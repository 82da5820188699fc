// The posterior's logits are linear in x, so the guide can match it exactly.
data {
  int<lower=2> C;
  real x;
}
model parameters {
  vector[C] priorLogits;
  vector[C] means;
}
parameters {
  int<lower=1, upper=C> z;
}
model {
  z ~ categorical_logit(priorLogits);
  x ~ normal(means[z], 1);
}
guide parameters {
  vector[C] slope;
  vector[C] intercept;
}
guide {
  z ~ categorical_logit(slope * x + intercept);
}
