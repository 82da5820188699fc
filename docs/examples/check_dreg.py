"""Prints a case for `estimator-lab evaluate` from a JAX version of DReG that forgets to square its weights."""

import json

import jax
import jax.numpy as jnp
from jax.scipy.stats import norm

values = {"mean": jnp.array([0.2, -0.1]), "logStd": jnp.array([-0.3, 0.1])}
noise = jax.random.normal(jax.random.key(0), (8, 2))


def surrogate(phi):
    z = phi["mean"] + jnp.exp(phi["logStd"]) * noise
    held = jax.lax.stop_gradient(phi)
    log_p = norm.logpdf(z) + norm.logpdf(1.0, z)
    log_w = jnp.sum(log_p - norm.logpdf(z, held["mean"], jnp.exp(held["logStd"])), axis=1)
    w = jax.lax.stop_gradient(jax.nn.softmax(log_w))
    return jnp.sum(w * log_w)  # DReG is jnp.sum(w**2 * log_w)


case = {
    "model": {"source": "parameters { vector[2] z; } model { z ~ normal(0, 1); 1 ~ normal(z, 1); }"},
    "values": values,
    "noise": noise,
    "compare": {"intended": "dreg", "gradients": jax.grad(surrogate)(values)},
}
print(json.dumps(case, default=lambda array: array.tolist()))
