"""Random tensors. An element's bits follow from its position, and from a seed for the op."""

import math
from typing import Any

from ingot.torch._meta import require
from ingot.torch._rules.pointwise import apply
from ingot.torch._rules.registry import Op, fixed, rule
from ingot.torch._value import Value, product

DIGITS = {"bfloat16": 8, "float16": 11, "float32": 24, "float64": 53}


def _bits(op: Op, generator: object = None) -> Value:
    require(generator is None, "it has a generator of its own")
    graph, shape = op.builder.graph, op.shape
    counters = Value(graph, graph.iota(product(shape))).reshape(shape).to("uint64")
    return counters.call("Threefry", op.builder.seed().to("uint64"))


def _uniform(bits: Value, dtype: str) -> Value:
    """In [0, 1), with as many digits as the type holds, so that nothing rounds up to 1."""
    width = 64 if dtype == "float64" else 32
    whole = bits.to(f"uint{width}") / (1 << width - DIGITS[dtype])
    return whole.to(f"int{width}").to(f"float{width}") * math.ldexp(1, -DIGITS[dtype])


def _is_below(bits: Value, probability: float) -> Value:
    fixed(probability)
    limit = round(probability * 2**32)
    low = bits.to("uint32")
    return low <= limit - 1 if limit else low < 0


@rule("native_dropout", is_random=True)
def _dropout(op: Op, x: Value, p: float, is_training: bool | None) -> tuple[Value, Value]:
    fixed(p)
    if is_training is False:
        return x, op.builder.constant(True, "bool").expand(x.shape)
    is_kept = _is_below(_bits(op), 1 - p)
    factor = 1 / (1 - p) if p < 1 else 0
    first = Op(op.builder, op.result[0], op.examples)
    return apply(first, lambda x, mask: x * mask.to(x.dtype) * factor, x.wide(), is_kept), is_kept


@rule("bernoulli.p", ignores_first=True, is_random=True)
def _bernoulli(op: Op, _: object, p: float = 0.5, generator: object = None) -> Value:
    require(0 <= p <= 1, "it raises an error for this probability")
    return _is_below(_bits(op, generator), p)


@rule("rand rand_like", ignores_first=True, is_random=True)
def _rand(op: Op, *_: object, **__: object) -> Value:
    require(op.dtype in DIGITS, "it raises an error for this type")
    return _uniform(_bits(op), op.dtype)


@rule("randn randn_like", ignores_first=True, is_random=True)
def _randn(op: Op, *_: object, **__: object) -> Value:
    """By the transform of Box and Muller."""
    require(op.dtype in DIGITS, "it raises an error for this type")
    u, v = (_uniform(_bits(op), op.working) for _ in range(2))
    return ((1 - u).call("Log") * -2).call("Sqrt") * (v * (2 * math.pi)).call("Cos")


@rule("randint.low", is_random=True)
def _randint(op: Op, low: int, high: int, *_: object, **__: object) -> Value:
    fixed(low, high)
    require(op.dtype == "int64" and 0 < high - low <= 2**32, "its range may not fit")
    return _bits(op).call("Rem", high - low).to("int64") + low


@rule("randint", is_random=True)
def _randint_from_zero(op: Op, high: int, *_: Any, **__: object) -> Value:
    return _randint(op, 0, high)
