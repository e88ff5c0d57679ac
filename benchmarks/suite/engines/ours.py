"""Ingot: with composites, with primitives alone, with dynamic sizes, tuned, or another build."""

import functools
import math
import time
from typing import Any

import formulas as f
import ingot
import numpy as np
from case import Case
from formulas import Array, Formulas
from ingot import ops
from tensors import numpy_type

from engines import Prepared

VERSION = f"Ingot {ingot.__version__}"


class Primitives(Formulas):
    def apply(self, function: str, *operands: Array) -> Array:
        if function in ("erf", "erfc", "sigmoid"):
            return getattr(ops, function.capitalize())(*operands)
        return super().apply(function, *operands)


class Composites(Primitives):
    def gelu(self, x: Array) -> Array:
        return ops.GeluExt(x)

    def gelu_grad(self, dy: Array, x: Array) -> Array:
        return ops.GeLUGrad(dy, x, x)

    def silu(self, x: Array) -> Array:
        return ops.SiLU(x)

    def relu(self, x: Array) -> Array:
        return ops.ReLU(x)

    def softmax(self, x: Array) -> Array:
        return ops.Softmax(x)

    def cross_entropy(self, x: Array, labels: Array) -> list[Array]:
        return list(ops.SoftmaxCrossEntropyWithLogits(x, self.wide(self.is_label(labels, x))))

    def layer_norm(self, x: Array, gamma: Array, beta: Array) -> Array:
        return ops.LayerNorm(x, gamma, beta, epsilon=f.EPSILON)[0]

    def layer_norm_grad(
        self, dy: Array, x: Array, mean: Array, variance: Array, gamma: Array
    ) -> list[Array]:
        return list(ops.LayerNormGrad(x, dy, variance, mean, gamma, epsilon=f.EPSILON))

    def rms_norm(self, x: Array, gamma: Array) -> Array:
        return ops.RmsNorm(x, gamma, epsilon=f.EPSILON)[0]

    def batch_norm(
        self, x: Array, gamma: Array, beta: Array, means: Array, variances: Array
    ) -> list[Array]:
        options = {"is_training": True, "epsilon": f.EPSILON, "momentum": f.MOMENTUM}
        return list(ops.BatchNorm(x, gamma, beta, means, variances, **options)[:3])

    def batch_norm_grad(
        self, dy: Array, x: Array, gamma: Array, mean: Array, rstd: Array
    ) -> list[Array]:
        operands = dy, x, gamma, mean, rstd, rstd
        return list(ops.BatchNormGrad(*operands, is_training=True, format="NHWC"))

    def adamw_one(self, w: Array, m: Array, v: Array, gradient: Array) -> list[Array]:
        # The op has no bias correction, which goes into its rate and epsilon.
        root = math.sqrt(f.CORRECTION2)
        gain = root / f.CORRECTION1
        scalars = f.RATE * gain, f.BETA1, f.BETA2, f.ADAM_EPSILON * root, f.DECAY / gain
        return list(ops.AdamWeightDecay(w, m, v, *scalars, self.wide(gradient)))

    def product_magnitude(self, x: Array, y: Array) -> Array:
        factors = (ops.Complex(pairs[:, 0], pairs[:, 1]) for pairs in (x, y))
        return ops.CAbs(ops.CMul(*factors))


def traced(engine: str, case: Case, **options: Any) -> Any:
    formulas = (Primitives if engine == "primitives" else Composites)(case.dtype)
    updates = case.updates

    def function(*tensors: Array) -> list[Array]:
        results = case.workload.compute(formulas, *tensors)
        for tensor, value in zip(tensors[:updates], results, strict=False):
            tensor[...] = value
        return results[updates:]

    return ingot.jit(function, dynamic=engine == "dynamic", tune=engine == "tuned", **options)


def as_numpy(result: Any) -> Any:
    if isinstance(result, ingot.Array):
        return np.asarray(result).astype(numpy_type(result.dtype))
    if isinstance(result, np.ndarray):
        return result
    from engines.pytorch import to_numpy

    return to_numpy(result)


def prepare(engine: str, case: Case, inputs: list[Array], threads: int) -> Prepared:
    """The time to compile includes tracing the function and loading the code."""
    target = "cuda" if case.on_gpu else "cpu"
    start = time.perf_counter()
    model = traced(engine, case, target=target, threads=threads, cache=False).compile(*inputs)
    seconds = time.perf_counter() - start
    if case.on_gpu:
        from engines.pytorch import from_numpy

        inputs = [from_numpy(x).cuda() for x in inputs]
    call = functools.partial(model, *inputs)
    return Prepared(call, lambda results: list(map(as_numpy, results)), seconds)
