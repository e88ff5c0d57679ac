"""XLA through JAX, compiled ahead of the call, with the updated buffers donated."""

import functools
import time
from typing import Any

import jax
import numpy as np
from case import Case
from formulas import Array, Formulas

from engines import Prepared

VERSION = f"JAX {jax.__version__}"
# A call then runs on the caller's thread, which saves small workloads a hand-over.
jax.config.update("jax_cpu_enable_async_dispatch", False)


class Xla(Formulas):
    xp = jax.numpy

    def apply(self, function: str, *operands: Array) -> Array:
        special = {"erf": jax.lax.erf, "erfc": jax.lax.erfc, "sigmoid": jax.nn.sigmoid}
        return special.get(function, functools.partial(super().apply, function))(*operands)

    def is_label(self, labels: Array, x: Array) -> Array:
        return labels[:, None] == self.xp.arange(x.shape[1])

    def softmax(self, x: Array) -> Array:
        return jax.nn.softmax(x)


def prepare(engine: str, case: Case, inputs: list[Array], threads: int) -> Prepared:
    """XLA takes as many threads as its process has processors."""
    updates = case.updates
    function = functools.partial(case.workload.compute, Xla(case.dtype))
    waits = not case.on_gpu
    device = jax.devices("cpu" if waits else "gpu")[0]
    tensors = [jax.numpy.array(x, device=device) for x in inputs]
    start = time.perf_counter()
    run = jax.jit(function, donate_argnums=range(updates)).lower(*tensors).compile()
    seconds = time.perf_counter() - start

    def call() -> Any:
        results = run(*tensors)
        tensors[:updates] = results[:updates]
        if waits:
            results[-1].block_until_ready()
        return results

    return Prepared(call, lambda results: list(map(np.asarray, results)), seconds)
