"""Ops whose result shares its operand's memory. In a region they are index arithmetic."""

from typing import Any

from ingot._compiler import Size
from ingot.torch._meta import is_dense, is_known, memory_order, order_of, require
from ingot.torch._rules.registry import Op, fixed, rule
from ingot.torch._value import Value, inverse


@rule("view _unsafe_view alias detach unsqueeze squeeze squeeze.dim squeeze.dims")
def _reshape(op: Op, x: Value, *_: object) -> Value:
    return x


@rule("expand")
def _expand(op: Op, x: Value, *_: object, **__: object) -> Value:
    return x.expand(op.shape)


@rule("permute")
def _permute(op: Op, x: Value, order: list[int]) -> Value:
    return x.permute([axis % x.rank for axis in order])


@rule("t transpose.int")
def _transpose(op: Op, x: Value, a: int = 0, b: int = -1) -> Value:
    return x.swap(a, b) if x.rank else x


def slice_start(op: Op, start: Any, extent: Size, count: Any) -> Size:
    """Bounds outside an axis are clamped to it."""
    if start is None or is_known(count == 0):
        return Size(0)
    position = op.position(start, extent)
    if op.is_negative(start):
        return position.max(0)
    return position if is_known(count > 0) else position.min(extent)


@rule("slice.Tensor")
def _slice(
    op: Op, x: Value, axis: int = 0, start: Any = None, _: object = None, step: int = 1
) -> Value:
    fixed(step)
    first = slice_start(op, start, x.shape[axis], op.result.shape[axis])
    return x.slice(axis, first, op.shape[axis], step)


@rule("select.int")
def _select(op: Op, x: Value, axis: int, index: Any) -> Value:
    return x.slice(axis, op.position(index, x.shape[axis]), 1)


@rule("split.Tensor split_with_sizes")
def _split(op: Op, x: Value, _: object, axis: int = 0) -> list[Value]:
    parts, start = [], Size(0)
    for part in op.result:
        count = op.builder.size(part.shape[axis])
        parts.append(x.slice(axis, start, count))
        start += count
    return parts


@rule("unbind.int")
def _unbind(op: Op, x: Value, axis: int = 0) -> list[Value]:
    return [x.slice(axis, i, 1) for i in range(len(op.result))]


def _require_same_memory(op: Op, window: Any, strides: Any, offset: Any) -> None:
    whole = op.examples[0]
    covers = is_known(whole.numel() == window.numel()) and is_dense(window.shape, strides)
    starts_alike = offset is None or is_known(offset == whole.storage_offset())
    is_whole = covers and starts_alike and is_dense(whole.shape, whole.stride())
    require(is_whole, "it does more than put the same elements in another shape")


@rule("as_strided")
def _as_strided(op: Op, x: Value, _: object, strides: Any, offset: Any = None) -> Value:
    _require_same_memory(op, op.result, strides, offset)
    order, shape = order_of(strides), op.shape
    stored = x.permute(memory_order(op.examples[0]))
    return stored.reshape([shape[axis] for axis in order]).permute(inverse(order))


@rule("as_strided_scatter")
def _as_strided_scatter(
    op: Op, x: Value, source: Value, _: object, strides: Any, offset: Any = None
) -> Value:
    _require_same_memory(op, op.examples[1], strides, offset)
    order, shape = memory_order(op.examples[0]), x.shape
    stored = source.permute(order_of(strides))
    return stored.reshape([shape[axis] for axis in order]).permute(inverse(order))
