"""NumPy's functions that move elements without changing them."""

import math
from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.lib.array_utils import normalize_axis_index, normalize_axis_tuple

from ingot import _compiler
from ingot._compiler import Size
from ingot._tracing.scalars import size_of, sizes_of
from ingot._tracing.values import RULES, Traced, implements, lift, promoted

RULES[np.ndim] = lambda a: lift(a).ndim
RULES[np.size] = lambda a, axis=None: math.prod(a.shape) if axis is None else a.shape[axis]


def viewed(x: Traced, sizes: Sequence[Size]) -> Traced:
    return x.trace.wrap(_compiler.reshape(x.tensor, sizes), x)


@implements(np.reshape)
def reshape(a: Any, shape: Any) -> Traced:
    x = lift(a)
    sizes = sizes_of(shape)
    known = [size for size in sizes if size.fixed() != -1]
    if len(known) < len(sizes) - 1:
        raise ValueError("a shape can have only one extent of -1")
    rest = math.prod(x.tensor.shape, start=Size(1)) // math.prod(known, start=Size(1))
    return viewed(x, [rest if size.fixed() == -1 else size for size in sizes])


@implements(np.ravel)
def ravel(a: Any) -> Traced:
    return reshape(a, -1)


@implements(np.expand_dims)
def expand_dims(a: Any, axis: Any) -> Traced:
    x = lift(a)
    sizes = x.tensor.shape
    added = len(axis) if isinstance(axis, tuple | list) else 1
    for position in sorted(normalize_axis_tuple(axis, x.ndim + added)):
        sizes.insert(position, Size(1))
    return viewed(x, sizes)


@implements(np.squeeze)
def squeeze(a: Any, axis: Any = None) -> Traced:
    x = lift(a)
    sizes = x.tensor.shape
    if axis is None:
        if any(size.fixed() is None for size in sizes):
            raise TypeError("under ingot.jit a rank cannot depend on sizes: give squeeze an axis")
        axis = [i for i, size in enumerate(sizes) if size.fixed() == 1]
    dropped = normalize_axis_tuple(axis, x.ndim)
    return viewed(x, [size for i, size in enumerate(sizes) if i not in dropped])


@implements(np.broadcast_to)
def broadcast_to(array: Any, shape: Any) -> Traced:
    x = lift(array)
    return x.trace.wrap(_compiler.broadcast(x.tensor, sizes_of(shape)), x)


@implements(np.transpose)
def transpose(a: Any, axes: Any = None) -> Traced:
    x = lift(a)
    order = range(x.ndim)[::-1] if axes is None else normalize_axis_tuple(axes, x.ndim)
    return x.trace.wrap(_compiler.transpose(x.tensor, list(order)), x)


@implements(np.swapaxes)
def swapaxes(a: Any, axis1: int, axis2: int) -> Traced:
    order = list(range(lift(a).ndim))
    first, second = (normalize_axis_index(axis, len(order)) for axis in (axis1, axis2))
    order[first], order[second] = second, first
    return transpose(a, order)


@implements(np.matrix_transpose)
def matrix_transpose(x: Any) -> Traced:
    return swapaxes(x, -1, -2)


@implements(np.moveaxis)
def moveaxis(a: Any, source: Any, destination: Any) -> Traced:
    # NumPy moves the axes of an empty array, whose extents are their positions.
    return transpose(a, np.moveaxis(np.empty(range(lift(a).ndim)), source, destination).shape)


@implements(np.flip)
def flip(m: Any, axis: Any = None) -> Any:
    x = lift(m)
    axes = range(x.ndim) if axis is None else normalize_axis_tuple(axis, x.ndim)
    return x[tuple(slice(None, None, -1 if i in axes else 1) for i in range(x.ndim))]


@implements(np.concatenate)
def concatenate(arrays: Sequence[Any], axis: int | None = 0) -> Traced:
    parts = [x.ravel() if axis is None else x for x in promoted(*arrays)]
    along = normalize_axis_index(axis or 0, parts[0].ndim)
    return parts[0].trace.wrap(_compiler.concat([x.tensor for x in parts], along))


@implements(np.stack)
def stack(arrays: Sequence[Any], axis: int = 0) -> Traced:
    return concatenate([expand_dims(x, axis) for x in promoted(*arrays)], axis)


@implements(np.split)
def split(ary: Any, indices_or_sections: Any, axis: int = 0) -> list[Any]:
    x = lift(ary)
    along = normalize_axis_index(axis, x.ndim)
    before = (slice(None),) * along
    if not isinstance(indices_or_sections, int | np.integer):
        cuts = list(indices_or_sections)
        return [x[*before, a:b] for a, b in zip([None, *cuts], [*cuts, None], strict=True)]
    if indices_or_sections <= 0:
        raise ValueError("the number of sections must be positive")
    count = size_of(indices_or_sections)
    sizes = x.tensor.shape
    sizes[along : along + 1] = count, sizes[along] // count
    sections = viewed(x, sizes)  # It fails a call where they cannot be equal.
    return [sections[*before, i] for i in range(indices_or_sections)]
