"""The Gaussian and logistic jobs as an expert would write them in JAX, with derivatives by hand.

Six estimators share one set of samples, and the program returns the mean and variance over replicates of each
one's gradient in the guide's mean and logStd. Each K is a run of its own, with the fastest generator and chunk size
for that K.
"""

import json
import sys
import time

import jax
import jax.numpy as jnp


def gaussian(job):
    mu, x = jnp.array(job["mu"]), jnp.array(job["x"])
    constant = -0.5 * mu.size * jnp.log(2 * jnp.pi)
    return lambda z: (jnp.sum(-0.5 * (z - mu) ** 2 - 0.5 * (x - z) ** 2) + constant, x + mu - 2 * z)


def logistic(job):
    rows, y = jnp.array(job["X"]), jnp.array(job["y"], float)

    def joint(z):
        t = rows @ z
        e = jnp.exp(-jnp.abs(t))
        value = jnp.sum(y * t - jnp.maximum(t, 0) - jnp.log1p(e)) - 0.5 * z @ z
        return value, (y - jnp.where(t > 0, 1, e) / (1 + e)) @ rows - z

    return joint


def build(job, k, chunk):
    joint = (logistic if "X" in job else gaussian)(job)
    mean, std = jnp.array(job["mean"], float), jnp.exp(jnp.array(job["logStd"]))
    constant = jnp.sum(jnp.log(std))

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


def timed(runs):
    start = time.perf_counter()
    found = jax.block_until_ready([run(key) for _, run, key in runs])
    seconds = time.perf_counter() - start
    mean, variance = (jnp.concatenate(part).tolist() for part in zip(*found))
    return {"seconds": seconds, "mean": mean, "variance": variance}


def fastest(job, k):
    # Chunks too large for any cache are only worth trying on a GPU.
    most_values = 2**24 if jax.default_backend() == "cpu" else 2**29
    values, replicates = k * max(len(job["mean"]), len(job.get("X", []))), job["replicates"]
    fitting = [n for n in (1, 4, 16, 64, 128, 512, 4096, 32768) if n <= replicates and (n == 1 or n * values <= most_values)]
    chunks = fitting[-5:]
    runs = {chunk: build(job, k, chunk) for chunk in chunks}
    candidates = [
        (f"{generator}, chunks of {chunk}", run, jax.random.key(1, impl=generator))
        for generator in ("threefry2x32", "rbg")
        for chunk, run in runs.items()
    ]
    return min(candidates, key=lambda candidate: min(timed([candidate])["seconds"] for _ in range(2)))


def main():
    job = json.loads(sys.stdin.readline())
    runs = [fastest(job, k) for k in job["K"]]
    print(json.dumps({"setting": f"{jax.__version__}, {jax.default_backend()}, {runs[-1][0]}"}), flush=True)
    for _ in sys.stdin:
        print(json.dumps(timed(runs)), flush=True)


main()
