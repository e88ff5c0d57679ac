"""NumPy's indexing: integers, slices, `None`, `...`, and one array of positions."""

import operator
from typing import Any

import numpy as np
from numpy.lib.array_utils import normalize_axis_index

from ingot import _compiler
from ingot._compiler import Size
from ingot._tracing.scalars import Extent, size_of
from ingot._tracing.values import Symbolic, Traced, implements, lift, trace_of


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


@implements(np.take)
def take(a: Any, indices: Any, axis: int | None = None) -> Traced:
    trace = trace_of(a, indices)
    x = trace.lift(a).ravel() if axis is None else trace.lift(a)
    along = normalize_axis_index(axis or 0, x.ndim)
    positions: Any = trace.lift(indices)
    if "int" not in positions.type:
        raise TypeError(f"under ingot.jit, indices must be integers, not {positions.type}")
    if positions.type.startswith("int"):
        positions = lift(positions, "int64")
        positions = np.where(positions < 0, positions + x.shape[along], positions)
    return trace.wrap(_compiler.gather(x.tensor, positions.tensor, along))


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
