"""The protocol of a JAX contender: a job comes as a line of JSON, and each later line asks for a timed run."""

import json
import sys
import time

import jax


def serve(candidates_for):
    """`candidates_for(job)` gives functions of a key, by name. The fastest of them and of two generators is used."""
    candidates = candidates_for(json.loads(sys.stdin.readline()))

    def timed(name, generator):
        start = time.perf_counter()
        found = jax.block_until_ready(candidates[name](jax.random.key(1, impl=generator)))
        return {"seconds": time.perf_counter() - start, **{field: value.tolist() for field, value in found.items()}}

    settings = [(name, generator) for name in candidates for generator in ("threefry2x32", "rbg")]
    best = min(settings, key=lambda setting: min(timed(*setting)["seconds"] for _ in range(2)))
    print(json.dumps({"setting": ", ".join([jax.__version__, jax.default_backend(), *best])}), flush=True)
    for _ in sys.stdin:
        print(json.dumps(timed(*best)), flush=True)
