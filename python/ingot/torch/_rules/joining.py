"""Ops that move elements to a new tensor: joining, padding, repeating and reversing."""

from typing import Any

from ingot._compiler import Size
from ingot.torch._meta import is_known
from ingot.torch._rules.registry import Op, fixed, rule
from ingot.torch._rules.views import slice_start
from ingot.torch._value import Value


@rule("cat", ignores_strides=True)
def _cat(op: Op, parts: list[Value], axis: int = 0) -> Value:
    shape = op.shape
    axis %= len(shape)
    # An empty vector may stand beside tensors of any rank.
    first, *rest = (
        x.to(op.dtype).reshape([*shape[:axis], x.shape[axis], *shape[axis + 1 :]])
        for x in parts
        if x.rank == len(shape)
    )
    return first.concat(rest, axis)


@rule("stack")
def _stack(op: Op, parts: list[Value], axis: int = 0) -> Value:
    return _cat(op, [x.unsqueeze(axis) for x in parts], axis)


@rule("constant_pad_nd", ignores_strides=True)
def _pad(op: Op, x: Value, widths: list[Any], filler: Any = 0) -> Value:
    size = op.builder.size
    for axis, pair in enumerate(zip(widths[::2], widths[1::2], strict=True), 1):
        head, tail = (size(-n) if op.is_negative(n) else Size(0) for n in pair)
        x = x.slice(-axis, head, x.shape[-axis] - head - tail)
        head, tail = (Size(0) if op.is_negative(n) else size(n) for n in pair)
        x = x.pad(-axis, head, tail, op.operand(filler, op.dtype))
    return x


@rule("repeat")
def _repeat(op: Op, x: Value, counts: list[Any]) -> Value:
    pairs = list(zip(map(op.builder.size, counts), x.with_rank(len(counts)).shape, strict=True))
    spread = x.reshape([n for _, extent in pairs for n in (Size(1), extent)])
    return spread.expand([n for pair in pairs for n in pair])


@rule("flip")
def _flip(op: Op, x: Value, axes: list[int]) -> Value:
    for axis in axes if x.rank else []:
        x = x.slice(axis, (x.shape[axis] - 1).max(0), x.shape[axis], -1)
    return x


@rule("tril")
def _tril(op: Op, x: Value, diagonal: Any = 0) -> Value:
    return (x.positions(-1) - x.positions(-2) <= op.operand(diagonal, "int64")).choose(x, 0)


@rule("triu")
def _triu(op: Op, x: Value, diagonal: Any = 0) -> Value:
    return (x.positions(-1) - x.positions(-2) >= op.operand(diagonal, "int64")).choose(x, 0)


def _embed(op: Op, part: Value, axis: int, start: Size, step: int) -> Value:
    """Zeros, with `part` where a slice would find it."""
    extent, axis = op.shape[axis], axis % part.rank
    if step > 1:
        shape = part.shape
        shape[axis] *= step
        part = part.unsqueeze(axis + 1).pad(axis + 1, 0, step - 1).reshape(shape)
        part = part.slice(axis, 0, shape[axis].min(extent - start))
    return part.pad(axis, start, extent - start - part.shape[axis])


@rule("slice_backward")
def _slice_backward(
    op: Op, dy: Value, _: object, axis: int, start: Any, __: object, step: int
) -> Value:
    fixed(step)
    first = slice_start(op, start, op.shape[axis], op.examples[0].shape[axis])
    return _embed(op, dy, axis, first, step)


@rule("select_backward")
def _select_backward(op: Op, dy: Value, _: object, axis: int, index: Any) -> Value:
    return _embed(op, dy.unsqueeze(axis), axis, op.position(index, op.shape[axis]), 1)


def _replace(x: Value, part: Value, axis: int, start: Size) -> Value:
    end = start + part.shape[axis]
    after = x.slice(axis, end, x.shape[axis] - end)
    return x.slice(axis, 0, start).concat([part.to(x.dtype), after], axis)


@rule("slice_scatter")
def _slice_scatter(
    op: Op, x: Value, part: Value, axis: int = 0, start: Any = None, _: object = None, step: int = 1
) -> Value:
    fixed(step)
    count = op.examples[1].shape[axis]
    first = slice_start(op, start, x.shape[axis], count)
    if step == 1 or is_known(count == 0):
        return _replace(x, part, axis, first)
    is_new = _embed(op, op.builder.constant(True, "bool").expand(part.shape), axis, first, step)
    return is_new.choose(_embed(op, part.to(x.dtype), axis, first, step), x)


@rule("select_scatter")
def _select_scatter(op: Op, x: Value, part: Value, axis: int, index: Any) -> Value:
    return _replace(x, part.unsqueeze(axis), axis, op.position(index, x.shape[axis]))
