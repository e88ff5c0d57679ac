"""NumPy's functions that order, search and count, and those whose sizes the data decide."""

import operator
from typing import Any

import numpy as np

from ingot._tracing.indexing import with_axis
from ingot._tracing.values import Traced, apply, apply_all, implements, lift, promoted, trace_of


@implements(np.sort)
def sort(
    a: Any, axis: int | None = -1, kind: str | None = None, *, stable: bool | None = None
) -> Traced:
    x, along = with_axis(lift(a), axis)
    return apply("Sort", x, axis=along)


@implements(np.argsort)
def argsort(
    a: Any, axis: int | None = -1, kind: str | None = None, *, stable: bool | None = None
) -> Traced:
    x, along = with_axis(lift(a), axis)
    return apply("ArgSort", x, axis=along)


@implements(np.searchsorted)
def searchsorted(a: Any, v: Any, side: str = "left") -> Traced:
    # Here NumPy does not give a Python number the type of the array.
    v = trace_of(a, v).lift(v)
    return apply("SearchSorted", *promoted(a, v), right=bool(("left", "right").index(side)))


@implements(np.histogram)
def histogram(a: Any, bins: Any = 10, range: Any = None) -> tuple[Traced, ...]:
    trace = trace_of(a, bins)
    if np.ndim(bins) > 0:
        return tuple(apply_all("Histogram", trace.lift(a), trace.lift(bins)))
    if range is None:
        raise TypeError("under ingot.jit, numpy.histogram needs a range or the edges")
    low, high = map(float, range)
    return tuple(apply_all("Histogram", lift(a), bins=operator.index(bins), low=low, high=high))


@implements(np.nonzero)
def nonzero(a: Any) -> tuple[Traced, ...]:
    return tuple(argwhere(a).T)


@implements(np.argwhere)
def argwhere(a: Any) -> Any:
    return apply("NonZero", lift(a))


@implements(np.flatnonzero)
def flatnonzero(a: Any) -> Traced:
    return nonzero(lift(a).ravel())[0]


@implements(np.compress)
def compress(condition: Any, a: Any, axis: int | None = None) -> Traced:
    trace = trace_of(condition, a)
    x, along = with_axis(trace.lift(a), axis)
    return apply("Compress", x, trace.lift(condition), axis=along)


@implements(np.unique)
def unique(
    ar: Any,
    return_index: bool = False,
    return_inverse: bool = False,
    return_counts: bool = False,
    axis: int | None = None,
) -> Any:
    x, along = with_axis(lift(ar), axis)
    values, inverse, first, counts = apply_all("Unique", x, axis=along, sorted=True)
    inverse = inverse.reshape(ar.shape) if axis is None else inverse
    wanted = [
        y
        for y, wants in [(first, return_index), (inverse, return_inverse), (counts, return_counts)]
        if wants
    ]
    return (values, *wanted) if wanted else values
