"""Tensors that are made from numbers alone."""

from typing import Any

from ingot.torch._rules.registry import Op, rule
from ingot.torch._value import Value


def _filled(names: str, number: int) -> None:
    @rule(names, ignores_first=True)
    def build(op: Op, *_: object, **__: object) -> Value:
        return op.builder.constant(number, op.dtype).expand(op.shape)


_filled("zeros zeros_like new_zeros zero", 0)
_filled("ones ones_like new_ones", 1)
_filled("empty.memory_format empty_like empty_permuted new_empty", 0)


@rule("full full_like new_full fill.Scalar", ignores_first=True)
@rule("scalar_tensor")
def _full(op: Op, *arguments: Any, **_: object) -> Value:
    return op.operand(arguments[-1], op.dtype).expand(op.shape)


@rule("arange.start arange.start_step")
def _arange_from(op: Op, start: Any, _: object, step: Any = 1, **__: object) -> Value:
    dtype = "float64" if "float" in op.dtype else "int64"
    return op.operand(start, dtype) + _arange(op).to(dtype) * op.operand(step, dtype)


@rule("arange")
def _arange(op: Op, *_: object, **__: object) -> Value:
    return Value(op.builder.graph, op.builder.graph.iota(op.shape[0]))
