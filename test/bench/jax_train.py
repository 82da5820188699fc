"""Lanes of Adam with DReG on the Gaussian problem, as an expert would write them in JAX, with derivatives by hand.

It speaks the protocol of jax_snr.py. A lane's values are mu, b, logStd and A, in one vector.
"""

import json
import sys
import time

import jax
import jax.numpy as jnp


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
        return jax.lax.scan(step, (zeros, zeros, zeros), inputs)[0][0]

    return jax.jit(run)


def timed(run, key):
    start = time.perf_counter()
    values = jax.block_until_ready(run(key))
    return {"seconds": time.perf_counter() - start, "values": values.tolist()}


def main():
    run = build(json.loads(sys.stdin.readline()))
    keys = {generator: jax.random.key(1, impl=generator) for generator in ("threefry2x32", "rbg")}
    best = min(keys, key=lambda generator: min(timed(run, keys[generator])["seconds"] for _ in range(2)))
    print(json.dumps({"setting": f"{jax.__version__}, {jax.default_backend()}, {best}"}), flush=True)
    for _ in sys.stdin:
        print(json.dumps(timed(run, keys[best])), flush=True)


main()
