"""NumPy's functions that make an array: filled, counting, converted or masked."""

import functools
import operator
from typing import Any

import numpy as np

from ingot import _compiler
from ingot._tracing import dtypes
from ingot._tracing.scalars import size_of, sizes_of
from ingot._tracing.values import RULES, Trace, Traced, implements, lift


@implements(np.full)
def full(
    trace: Trace,
    shape: Any,
    fill_value: Any,
    dtype: Any = None,
    order: str = "C",
    device: None = None,
) -> Traced:
    filler = trace.lift(fill_value, dtypes.name_or_none(dtype))
    return trace.wrap(_compiler.broadcast(filler.tensor, sizes_of(shape))).as_array()


def filled(
    value: float, trace: Trace, shape: Any, dtype: Any = None, order: str = "C", device: None = None
) -> Traced:
    return full(trace, shape, value, dtype)


@implements(np.full_like)
def full_like(a: Any, fill_value: Any, dtype: Any = None, *, shape: Any = None) -> Traced:
    x = lift(a)
    return full(
        x.trace,
        x.shape if shape is None else shape,
        fill_value,
        dtypes.name_or_none(dtype) or x.type,
    )


RULES[np.zeros] = functools.partial(filled, 0.0)
RULES[np.ones] = functools.partial(filled, 1.0)
RULES[np.zeros_like] = lambda a, dtype=None, *, shape=None: full_like(a, 0, dtype, shape=shape)
RULES[np.ones_like] = lambda a, dtype=None, *, shape=None: full_like(a, 1, dtype, shape=shape)


@implements(np.arange)
def arange(trace: Trace, start: Any, stop: Any = None, step: int = 1, dtype: Any = None) -> Traced:
    if stop is None:
        start, stop = 0, start
    step = operator.index(step)
    if step == 0:
        raise ZeroDivisionError("the step of arange is zero")
    span = (size_of(stop) - size_of(start)) * (1 if step > 0 else -1)
    count = (span + (abs(step) - 1)).max(0) // abs(step)
    return lift(trace.wrap(trace.graph.iota(count)) * step + start, dtypes.name_or_none(dtype))


@implements(np.copy)
def copy(a: Any) -> Traced:
    return astype(a, lift(a).type)


@implements(np.astype)
def astype(x: Any, dtype: Any, *, copy: bool = True) -> Traced:
    original, converted = lift(x), lift(x, dtypes.name_of(dtype))
    if not copy and converted is original:
        return original
    fresh = original.trace.wrap(converted.tensor)
    return fresh if original.is_scalar else fresh.as_array()


def triangle(keeps: np.ufunc, m: Any, k: Any = 0) -> Any:
    x = lift(m)
    rows, columns = arange(x.trace, x.shape[-min(x.ndim, 2)]), arange(x.trace, x.shape[-1])
    return np.where(keeps(columns - rows[:, None], k), x, x.trace.lift(0, x.type))


RULES[np.tril] = functools.partial(triangle, np.less_equal)
RULES[np.triu] = functools.partial(triangle, np.greater_equal)
