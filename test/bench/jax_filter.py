"""A particle filter with systematic resampling and its gradient, in JAX, in forward and in reverse mode."""

import jax
import jax.numpy as jnp
from serve import serve


def candidates(job):
    x, k, values = jnp.array(job["x"]), job["K"], job["values"]

    def bound(phi, eps, uniforms):
        q_a, q_c, q_b, log_std = phi

        def step(parent, inputs):
            seen, noise, uniform = inputs
            z = q_a * parent + q_c * seen + q_b + jnp.exp(log_std) * noise
            log_w = 0.5 * (noise**2 - (z - values["a"] * parent) ** 2 - (seen - z) ** 2 - jnp.log(2 * jnp.pi)) + log_std
            total = jax.nn.logsumexp(log_w)
            # Each particle's children are counted directly, which is faster than a search.
            passed = jnp.ceil(k * jnp.cumsum(jnp.exp(jax.lax.stop_gradient(log_w - total))) - uniform).astype(int)
            ancestors = jnp.cumsum(jnp.zeros(k, int).at[passed].add(1, mode="drop"))
            return z[jnp.minimum(ancestors, k - 1)], total - jnp.log(k)

        total = jax.lax.scan(step, jnp.zeros(k), (x, eps, uniforms))[1].sum()
        return total, total

    def build(derivative):
        def one(key):
            first, second = jax.random.split(key)
            noise = jax.random.normal(first, (len(x), k)), jax.random.uniform(second, (len(x),))
            phi = jnp.array([values[name] for name in ("qA", "qC", "qB", "logStd")])
            return jnp.append(*derivative(bound, has_aux=True)(phi, *noise))

        return jax.jit(lambda key: {"values": jax.lax.map(one, jax.random.split(key, job["replicates"]), batch_size=128)})

    return {"forward": build(jax.jacfwd), "reverse": build(jax.grad)}


serve(candidates)
