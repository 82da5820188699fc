"""Lanes of Adam with DReG on the Gaussian problem, as an expert would write them in JAX, with derivatives by hand.

A lane's values are mu, b, logStd and A, in one vector.
"""

import jax
import jax.numpy as jnp
from serve import serve


def build(job):
    examples = jnp.array(job["x"])
    d, k, lanes = examples.shape[1], job["K"], job["lanes"]

    def gradient(values, x, eps):
        mu, b, log_std, a = jnp.split(values, [d, 2 * d, 3 * d])
        std = jnp.exp(log_std)
        z = a.reshape(d, d) @ x + b + std * eps
        w = jax.nn.softmax(0.5 * jnp.sum(eps**2 - (z - mu) ** 2 - (x - z) ** 2, 1))
        u = x + mu - 2 * z + eps / std
        in_b = (w * w) @ u
        return jnp.concatenate([w @ (z - mu), in_b, (w * w) @ (u * eps) * std, jnp.outer(in_b, x).ravel()])

    def step(state, inputs):
        (values, means, squares), (key, number) = state, inputs
        pick, draw = jax.random.split(key)
        x = examples[jax.random.randint(pick, (lanes,), 0, len(examples))]
        g = jax.vmap(gradient)(values, x, jax.random.normal(draw, (lanes, k, d)))
        means, squares = 0.9 * means + 0.1 * g, 0.999 * squares + 0.001 * g * g
        change = means / (1 - 0.9**number) / (jnp.sqrt(squares / (1 - 0.999**number)) + 1e-8)
        return (values + job["rate"] * change, means, squares), None

    def run(key):
        zeros = jnp.zeros((lanes, 3 * d + d * d))
        inputs = jax.random.split(key, job["steps"]), jnp.arange(1.0, job["steps"] + 1)
        return {"values": jax.lax.scan(step, (zeros, zeros, zeros), inputs)[0][0]}

    return jax.jit(run)


serve(lambda job: {"by hand": build(job)})
