"""The Gaussian job as an expert would write it in JAX, with derivatives by hand.

Six estimators share one set of samples, and the program returns the mean and variance over replicates of each
one's gradient in the guide's mean and logStd. It reads the job as a line of JSON and finds its fastest generator
and chunk size. Then it runs once, and prints a line of JSON, for each further line that it reads.
"""

import json
import sys
import time

import jax
import jax.numpy as jnp


def build(job, chunk):
    mu, x, mean = (jnp.array(job[name]) for name in ("mu", "x", "mean"))
    std, k = jnp.exp(jnp.array(job["logStd"])), job["K"]
    constant = jnp.sum(jnp.log(std) - 0.5 * jnp.log(2 * jnp.pi))

    def joint(z):
        return jnp.sum(-0.5 * (z - mu) ** 2 - 0.5 * (x - z) ** 2), x + mu - 2 * z

    def replicate(eps):
        log_p, slope = jax.vmap(joint)(mean + std * eps)
        log_w = log_p + 0.5 * jnp.sum(eps * eps, 1) + constant
        w, flat = jax.nn.softmax(log_w), jnp.full(k, 1 / k)
        u = slope + eps / std
        path = jnp.stack([flat, w, w * w]) @ jnp.concatenate([u, u * eps * std], 1)
        score = jnp.stack([flat, w, log_w / k]) @ jnp.concatenate([eps / std, eps * eps - 1], 1)
        return jnp.stack([score[2], path[0] - score[0], path[1] - score[1], path[1], path[2], score[1]])

    def moments(key):
        gradients = jax.vmap(replicate)(jax.random.normal(key, (chunk, k, mean.size)))
        return gradients.mean(0), gradients.var(0)

    def run(key):
        means, variances = jax.lax.map(moments, jax.random.split(key, job["replicates"] // chunk))
        return means.mean(0), variances.mean(0) + means.var(0)

    return jax.jit(run)


def timed(run, key):
    start = time.perf_counter()
    mean, variance = jax.block_until_ready(run(key))
    return {"seconds": time.perf_counter() - start, "mean": mean.tolist(), "variance": variance.tolist()}


def main():
    job = json.loads(sys.stdin.readline())
    candidates = []
    for generator in ("threefry2x32", "rbg"):
        for chunk in (16, 64, 128, 512, job["replicates"]):
            run, key = build(job, chunk), jax.random.key(1, impl=generator)
            timed(run, key)
            seconds = min(timed(run, key)["seconds"] for _ in range(2))
            candidates.append((seconds, f"{jax.default_backend()}, {generator}, chunks of {chunk}", run, key))
    _, setting, run, key = min(candidates, key=lambda candidate: candidate[0])
    print(json.dumps({"setting": f"{jax.__version__}, {setting}"}), flush=True)
    for _ in sys.stdin:
        print(json.dumps(timed(run, key)), flush=True)


main()
