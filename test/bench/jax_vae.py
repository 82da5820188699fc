"""Adam on the papers' auto-encoder with the IWAE bound, in JAX."""

import jax
import jax.numpy as jnp
from serve import serve

SHAPES = [(784, 200), (200, 200), (200, 100), (50, 200), (200, 200), (200, 784)]


def candidates(job):
    pixels, batch, k = jnp.array(job["pixels"]) / 255, job["batchSize"], job["K"]

    def bound(layers, key):
        def stack(h, first):
            for w, b in layers[first : first + 2]:
                h = jnp.tanh(h @ w + b)
            return h @ layers[first + 2][0] + layers[first + 2][1]

        pick, flip, draw = jax.random.split(key, 3)
        x = jax.random.bernoulli(flip, pixels[jax.random.randint(pick, (batch,), 0, len(pixels))]).astype(float)
        mean, log_std = jnp.split(stack(x, 0), 2, 1)
        eps = jax.random.normal(draw, (k, batch, 50))
        z = mean + jnp.exp(log_std) * eps
        logits = stack(z.reshape(-1, 50), 3).reshape(k, batch, -1)
        log_w = (x * logits - jax.nn.softplus(logits)).sum(2) + (0.5 * (eps**2 - z**2) + log_std).sum(2)
        return (jax.nn.logsumexp(log_w, 0) - jnp.log(k)).mean()

    def step(state, inputs):
        (layers, means, squares), (key, number) = state, inputs
        g = jax.grad(bound)(layers, key)
        means = jax.tree.map(lambda m, g: 0.9 * m + 0.1 * g, means, g)
        squares = jax.tree.map(lambda s, g: 0.999 * s + 0.001 * g * g, squares, g)

        def moved(value, m, s):
            return value + job["rate"] * m / (1 - 0.9**number) / (jnp.sqrt(s / (1 - 0.999**number)) + 1e-8)

        return (jax.tree.map(moved, layers, means, squares), means, squares), None

    keys = iter(jax.random.split(jax.random.key(0), 2 * len(SHAPES)))
    start = [(jax.random.normal(next(keys), s) * 0.5 / s[0] ** 0.5, jax.random.normal(next(keys), s[1:]) * 0.1) for s in SHAPES]

    def run(key):
        zeros = jax.tree.map(jnp.zeros_like, start)
        inputs = jax.random.split(key, job["steps"]), jnp.arange(1.0, job["steps"] + 1)
        return {"bound": bound(jax.lax.scan(step, (start, zeros, zeros), inputs)[0][0], key)}

    return {"scan": jax.jit(run)}


serve(candidates)
