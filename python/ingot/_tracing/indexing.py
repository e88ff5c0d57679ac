"""NumPy's indexing: integers, slices, `None`, `...`, one array of positions, and masks."""

import functools
import operator
from typing import Any

import numpy as np
from numpy.lib.array_utils import normalize_axis_index

from ingot import _compiler
from ingot._compiler import Size
from ingot._tracing.scalars import Extent, size_of
from ingot._tracing.values import (
    RULES,
    Symbolic,
    Traced,
    apply,
    implements,
    lift,
    promoted,
    trace_of,
)


def from_the_front(position: Any, extent: Size) -> Size:
    given = size_of(position)
    is_negative = (Size(0) - given).max(0).min(1)
    return given + is_negative * extent


def span(extent: Size, start: Any, stop: Any) -> tuple[Size, Size]:
    """Where a forward slice starts, and its length.

    The length names the extent once where it can. Then equal lengths are equal formulas, and those
    of a slice of a slice do not grow.
    """
    if isinstance(start, Extent) or isinstance(stop, Extent) or (start < 0 and (stop or -1) >= 0):
        first, last = (
            extent if x is None else from_the_front(x, extent).max(0).min(extent)
            for x in (start, stop)
        )
        return first, (last - first).max(0)
    if start < 0:
        length = extent.min(-start)
        return extent - length, Size(0) if stop == 0 else (length + (stop or 0)).max(0)
    end = extent if stop is None else extent + stop if stop < 0 else extent.min(stop)
    return extent.min(start), (end - start).max(0)


def sliced(x: Traced, axis: int, part: slice) -> Traced:
    step = 1 if part.step is None else operator.index(part.step)
    if step == 0:
        raise ValueError("slice step cannot be zero")
    extent, tensor = x.tensor.shape[axis], x.tensor
    if step < 0:
        tensor = _compiler.slice(tensor, axis, extent - 1, extent, -1)

    def bound(position: Any) -> Any:
        if position is not None and not isinstance(position, Extent):
            position = min(max(operator.index(position), -(2**60)), 2**60)
        return position if position is None or step > 0 else -1 - position

    start, length = span(extent, 0 if part.start is None else bound(part.start), bound(part.stop))
    count = (length + (abs(step) - 1)) // abs(step)
    return x.trace.wrap(_compiler.slice(tensor, axis, start, count, abs(step)), x)


def picked(x: Traced, axis: int, position: Any) -> Any:
    if isinstance(position, Symbolic) and not isinstance(position, Extent):
        return x.trace.wrap(take(x, position, axis).tensor, x)
    start = from_the_front(position, x.tensor.shape[axis])
    return x.trace.wrap(_compiler.slice(x.tensor, axis, start, Size(1), 1), x).squeeze(axis)


def as_positions(x: Traced, indices: Any) -> Traced:
    positions = x.trace.lift(indices)
    if "int" not in positions.type:
        raise TypeError(f"under ingot.jit, indices must be integers, not {positions.type}")
    return positions


def with_axis(x: Traced, axis: int | None) -> tuple[Traced, int]:
    """No axis stands for the only one of the flattened array."""
    return (x.ravel(), 0) if axis is None else (x, normalize_axis_index(axis, x.ndim))


@implements(np.take)
def take(a: Any, indices: Any, axis: int | None = None, *, mode: str = "raise") -> Traced:
    x, along = with_axis(trace_of(a, indices).lift(a), axis)
    return apply("Take", x, as_positions(x, indices), axis=along, mode=mode)


def spread_over(x: Traced, positions: Traced, axis: int) -> Traced:
    """The positions, broadcast against every other axis of x."""
    if positions.ndim != x.ndim:
        raise ValueError("the indices and the array must have the same number of axes")
    return lift(
        np.broadcast_to(positions, [*x.shape[:axis], positions.shape[axis], *x.shape[axis + 1 :]])
    )


@implements(np.take_along_axis)
def take_along_axis(arr: Any, indices: Any, axis: int | None = -1) -> Traced:
    x, along = with_axis(trace_of(arr, indices).lift(arr), axis)
    positions: Any = as_positions(x, indices)
    if positions.ndim == x.ndim:
        # Only the shape of this is used: that to which the other axes of both broadcast.
        common = list((x.any(along, keepdims=True) | positions.any(along, keepdims=True)).shape)
        x = lift(np.broadcast_to(x, [*common[:along], x.shape[along], *common[along + 1 :]]))
    return apply("TakeAlongAxis", x, spread_over(x, positions, along), axis=along)


def writable(array: Any) -> Traced:
    if not isinstance(array, Traced):
        raise TypeError("ingot.jit can write only to its arguments and what it computes from them")
    return array


@implements(np.put_along_axis)
def put_along_axis(arr: Any, indices: Any, values: Any, axis: int | None) -> None:
    x, along = with_axis(writable(arr), axis)
    positions = spread_over(x, as_positions(x, indices), along)
    written = apply("PutAlongAxis", x, positions, x.trace.lift(values, x.type), axis=along)
    arr.assign(written.reshape(arr.shape))


def combine_at(reduction: str, a: Any, indices: Any, b: Any) -> None:
    x = writable(a)
    if isinstance(indices, tuple):
        raise TypeError("ingot.jit combines at one array of positions along the first axis")
    positions: Any = lift(as_positions(x, indices), "int64")
    # NumPy combines in the common type, and only then stores.
    if not np.can_cast(
        promoted(x, b)[0].dtype, x.dtype, "same_kind" if "float" in x.type else "safe"
    ):
        raise TypeError(
            f"under ingot.jit, cast the values to {x.type} before they are combined with it"
        )
    updates = lift(np.broadcast_to(x.trace.lift(b, x.type), positions.shape + x.shape[1:]))
    rows = lift(
        np.where(positions < 0, positions + x.shape[0], positions).reshape(positions.size, 1)
    )
    x.assign(
        apply(
            "TensorScatterUpdate",
            x,
            rows,
            updates.reshape(positions.size, *x.shape[1:]),
            reduction=reduction,
        )
    )


for _ufunc, _reduction in (
    (np.add, "sum"),
    (np.multiply, "prod"),
    (np.maximum, "max"),
    (np.minimum, "min"),
):
    RULES[_ufunc, "at"] = functools.partial(combine_at, _reduction)


@implements(np.ravel_multi_index)
def ravel_multi_index(multi_index: Any, dims: Any) -> Traced:
    return apply(
        "RavelMultiIndex",
        lift(np.stack(list(multi_index)) if isinstance(multi_index, tuple | list) else multi_index),
        shape=list(dims),
    )


@implements(np.unravel_index)
def unravel_index(indices: Any, shape: Any) -> tuple[Traced, ...]:
    return tuple(apply("UnravelIndex", lift(indices), shape=list(shape)))


def is_position(item: Any) -> bool:
    return isinstance(item, int | np.integer) and not isinstance(item, bool)


def is_array(item: Any) -> bool:
    return not (item is None or item is ... or isinstance(item, slice) or is_position(item))


def is_whole(index: Any) -> bool:
    return all(
        item is ... or (isinstance(item, slice) and item.start is item.stop is item.step is None)
        for item in (index if isinstance(index, tuple) else [index])
    )


@implements(operator.getitem)
def getitem(x: Traced, index: Any) -> Traced:
    if isinstance(index, Traced) and index.type == "bool" and 0 < index.ndim <= x.ndim:
        mask = index
        for axis in range(index.ndim):  # Each step fails a call in which that extent differs.
            mask = mask.reshape(*x.shape[: axis + 1], *index.shape[axis + 1 :])
        mask = mask.ravel()
        return apply("Compress", x.reshape(mask.size, *x.shape[index.ndim :]), mask, axis=0)
    items = list(index) if isinstance(index, tuple) else [index]
    picks = [i for i, item in enumerate(items) if is_position(item) or is_array(item)]
    arrays = sum(map(is_array, items))
    # NumPy would move the axes of the result to the front.
    if arrays > 1 or (arrays and picks[-1] - picks[0] >= len(picks)):
        raise TypeError("ingot.jit supports one array in an index, with any integers beside it")
    rest = x.ndim - sum(item is not None and item is not ... for item in items)
    if rest < 0 or sum(item is ... for item in items) > 1:
        raise IndexError(f"too many indices for an array of rank {x.ndim}")

    if is_whole(index) and (x.ndim or items):
        return x
    result = x.trace.wrap(x.tensor, x)
    axis = 0
    for item in items:
        rank = result.ndim
        if item is ...:
            axis += rest - 1
        elif item is None:
            result = lift(np.expand_dims(result, axis))
            rank += 1
        elif isinstance(item, slice):
            result = sliced(result, axis, item)
        else:
            result = picked(result, axis, item) if is_position(item) else take(result, item, axis)
        axis += 1 + result.ndim - rank
    # One element is a copy.
    return (
        result if result.ndim or any(item is ... for item in items) else x.trace.wrap(result.tensor)
    )


@implements(operator.setitem)
def setitem(x: Traced, index: Any, value: Any) -> None:
    if not is_whole(index):
        raise TypeError("ingot.jit can write only to a whole array, not to a view or a part")
    x.assign(value)
