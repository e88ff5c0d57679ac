"""The operations that workloads are written in. Here each is spelled out as an exporter would.

An engine supplies the primitives, and replaces a formula wherever it has a fused op of its own.
"""

import math
from typing import Any

import numpy as np

Array = Any
Axes = tuple[int, ...]

EPSILON = 1e-5
MOMENTUM = 0.1
RATE, BETA1, BETA2, ADAM_EPSILON, DECAY, STEP = 1e-3, 0.9, 0.999, 1e-8, 0.01, 10
CORRECTION1, CORRECTION2 = 1 - BETA1**STEP, 1 - BETA2**STEP


class Primitives:
    """For any namespace that spells them as NumPy does."""

    xp: Any = np

    def __init__(self, dtype: str) -> None:
        self.dtype = dtype

    def apply(self, function: str, *operands: Array) -> Array:
        """exp, log, sqrt, tanh, erf, erfc, sigmoid, abs, maximum, minimum or where."""
        return getattr(self.xp, function)(*operands)

    def cast(self, x: Array, dtype: str) -> Array:
        return x.astype(dtype)

    def wide(self, x: Array) -> Array:
        """An activation, in the type to compute in."""
        return self.cast(x, "float32")

    def narrow(self, x: Array) -> Array:
        return self.cast(x, self.dtype)

    def reduce(self, how: str, x: Array, axes: Axes | None, keep: bool = True) -> Array:
        return getattr(self.xp, how)(x, axis=axes, keepdims=keep)

    def count(self, x: Array, axes: Axes) -> Any:
        return math.prod([x.shape[axis] for axis in axes])

    def split(self, x: Array, parts: int) -> list[Array]:
        return list(self.xp.split(x, parts, axis=-1))

    def concat(self, parts: list[Array]) -> Array:
        return self.xp.concatenate(parts, axis=-1)

    def transpose(self, x: Array, order: Axes) -> Array:
        return self.xp.transpose(x, order)

    def rows(self, table: Array, indices: Array) -> Array:
        return table[indices]

    def is_label(self, labels: Array, x: Array) -> Array:
        return labels.reshape(-1, 1) == self.xp.arange(x.shape[1], like=x)


class Formulas(Primitives):
    def gelu(self, x: Array) -> Array:
        return x * 0.5 * (1 + self.apply("erf", x / math.sqrt(2)))

    def gelu_grad(self, dy: Array, x: Array) -> Array:
        k, c = math.sqrt(2 / math.pi), 0.044715
        t = self.apply("tanh", k * (x + c * (x * x * x)))
        return dy * (0.5 * (1 + t) + 0.5 * x * (1 - t * t) * (k * (1 + 3 * c * (x * x))))

    def silu(self, x: Array) -> Array:
        return x * self.apply("sigmoid", x)

    def relu(self, x: Array) -> Array:
        return self.apply("maximum", x, 0.0)

    def log_normal_cdf(self, x: Array) -> Array:
        return self.apply("log", 0.5 * self.apply("erfc", x * -math.sqrt(0.5)))

    def softmax(self, x: Array) -> Array:
        weights = self.apply("exp", x - self.reduce("max", x, (-1,)))
        return weights / self.reduce("sum", weights, (-1,))

    def cross_entropy(self, x: Array, labels: Array) -> list[Array]:
        shifted = x - self.reduce("max", x, (-1,))
        weights = self.apply("exp", shifted)
        total = self.reduce("sum", weights, (-1,))
        chosen = self.is_label(labels, x)
        picked = self.reduce("sum", self.apply("where", chosen, shifted, 0.0), (-1,))
        loss = (self.apply("log", total) - picked).reshape(-1)
        return [loss, weights / total - self.wide(chosen)]

    def layer_norm(self, x: Array, gamma: Array, beta: Array) -> Array:
        centered = x - self.reduce("mean", x, (-1,))
        variance = self.reduce("mean", centered * centered, (-1,))
        return centered / self.apply("sqrt", variance + EPSILON) * gamma + beta

    def layer_norm_grad(
        self, dy: Array, x: Array, mean: Array, variance: Array, gamma: Array
    ) -> list[Array]:
        r = 1 / self.apply("sqrt", variance + EPSILON)
        h, q = (x - mean) * r, dy * gamma
        dx = r * (q - self.reduce("mean", q, (-1,)) - h * self.reduce("mean", q * h, (-1,)))
        return [dx, self.reduce("sum", dy * h, (0,), False), self.reduce("sum", dy, (0,), False)]

    def rms_norm(self, x: Array, gamma: Array) -> Array:
        return x * (1 / self.apply("sqrt", self.reduce("mean", x * x, (-1,)) + EPSILON)) * gamma

    def batch_norm(
        self, x: Array, gamma: Array, beta: Array, means: Array, variances: Array
    ) -> list[Array]:
        """NCHW in training: the result, and the new running statistics."""
        axes, along = (0, 2, 3), (-1, 1, 1)
        mean = self.reduce("mean", x, axes)
        variance = self.reduce("mean", (x - mean) * (x - mean), axes)
        normal = (x - mean) / self.apply("sqrt", variance + EPSILON)
        count = self.count(x, axes)
        return [
            normal * gamma.reshape(along) + beta.reshape(along),
            (1 - MOMENTUM) * means + MOMENTUM * mean.reshape(-1),
            (1 - MOMENTUM) * variances + MOMENTUM * count / (count - 1) * variance.reshape(-1),
        ]

    def batch_norm_grad(
        self, dy: Array, x: Array, gamma: Array, mean: Array, rstd: Array
    ) -> list[Array]:
        """NHWC."""
        axes = (0, 1, 2)
        h, count = (x - mean) * rstd, self.count(x, axes)
        dgamma, dbeta = self.reduce("sum", dy * h, axes, False), self.reduce("sum", dy, axes, False)
        return [gamma * rstd * (dy - dbeta / count - h * (dgamma / count)), dgamma, dbeta]

    def adamw(self, *tensors: Array) -> list[Array]:
        """Takes all weights, first moments, second moments and gradients; gives the first three."""
        many = len(tensors) // 4
        steps = [self.adamw_one(*tensors[i::many]) for i in range(many)]
        return [step[part] for part in range(3) for step in steps]

    def adamw_one(self, w: Array, m: Array, v: Array, gradient: Array) -> list[Array]:
        g = self.wide(gradient)
        m = BETA1 * m + (1 - BETA1) * g
        v = BETA2 * v + (1 - BETA2) * (g * g)
        spread = self.apply("sqrt", v) / math.sqrt(CORRECTION2) + ADAM_EPSILON
        return [w * (1 - RATE * DECAY) - RATE / CORRECTION1 * (m / spread), m, v]

    def clip(self, *gradients: Array) -> list[Array]:
        """Scales them to a joint norm of at most 1."""
        wide = [self.wide(g) for g in gradients]
        squares = [self.reduce("sum", g * g, None, False) for g in wide]
        norm = self.apply("sqrt", sum(squares[1:], squares[0]))
        scale = self.apply("minimum", 1 / (norm + 1e-6), 1.0)
        return [self.narrow(g * scale) for g in wide]

    def rotate(self, x: Array, cos: Array, sin: Array) -> Array:
        first, second = self.split(x, 2)
        return x * cos + self.concat([-second, first]) * sin

    def product_magnitude(self, x: Array, y: Array) -> Array:
        """Each row holds a real and an imaginary part."""
        (a, b), (c, d) = self.split(x, 2), self.split(y, 2)
        real, imaginary = a * c - b * d, a * d + b * c
        return self.apply("sqrt", real * real + imaginary * imaginary).reshape(-1)
