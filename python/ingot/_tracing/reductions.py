"""NumPy's functions that combine many elements."""

import functools
import math
from typing import Any

import numpy as np
from numpy.lib.array_utils import normalize_axis_index, normalize_axis_tuple

from ingot import _compiler
from ingot._tracing import dtypes
from ingot._tracing.values import RULES, Traced, apply, implements, lift


def axes_of(x: Traced, axis: Any) -> tuple[int, ...]:
    return tuple(range(x.ndim)) if axis is None else normalize_axis_tuple(axis, x.ndim)


def combine(how: str, x: Traced, axis: Any, keepdims: bool) -> Traced:
    axes = axes_of(x, axis)
    kept = x.trace.wrap(_compiler.reduce(_compiler.Combine[how], x.tensor, axes))
    return kept if keepdims else x.trace.wrap(kept.squeeze(axes).tensor)


def accumulator(a: Any, dtype: Any) -> Traced:
    """Short integers are summed in 64 bits."""
    x = lift(a)
    if dtype is None and dtypes.is_integral(x.type):
        dtype = "uint64" if x.type.startswith("uint") else "int64"
    return lift(x, dtypes.name_or_none(dtype))


def as_floats(a: Any, dtype: Any = None) -> Traced:
    x = lift(a, dtypes.name_or_none(dtype))
    return lift(x, "float64") if dtypes.is_integral(x.type) else x


def total(
    how: str, a: Any, axis: Any = None, dtype: Any = None, *, keepdims: bool = False
) -> Traced:
    return combine(how, accumulator(a, dtype), axis, keepdims)


def extreme(how: str, a: Any, axis: Any = None, *, keepdims: bool = False) -> Traced:
    return combine(how, lift(a), axis, keepdims)


def truth(how: str, a: Any, axis: Any = None, *, keepdims: bool = False) -> Traced:
    return combine(how, lift(a, "bool"), axis, keepdims)


def running(how: str, a: Any, axis: int | None = None, dtype: Any = None) -> Traced:
    x = accumulator(lift(a).ravel() if axis is None else a, dtype)
    along = normalize_axis_index(axis or 0, x.ndim)
    return x.trace.wrap(_compiler.scan(_compiler.Combine[how], x.tensor, along))


RULES[np.sum] = functools.partial(total, "sum")
RULES[np.prod] = functools.partial(total, "prod")
RULES[np.max] = RULES[np.amax] = functools.partial(extreme, "max")
RULES[np.min] = RULES[np.amin] = functools.partial(extreme, "min")
RULES[np.any] = functools.partial(truth, "max")
RULES[np.all] = functools.partial(truth, "min")
RULES[np.cumsum] = functools.partial(running, "sum")
RULES[np.cumprod] = functools.partial(running, "prod")


def count_of(x: Traced, axis: Any) -> Any:
    return math.prod(x.shape[i] for i in axes_of(x, axis))


def squares(x: Traced) -> Any:
    return x.real * x.real + x.imag * x.imag if x.type.startswith("complex") else x * x


@implements(np.mean)
def mean(a: Any, axis: Any = None, dtype: Any = None, *, keepdims: bool = False) -> Traced:
    x = as_floats(a, dtype)
    summed = combine("sum", lift(x, dtypes.widened(x.type)), axis, keepdims)
    return lift(summed / count_of(x, axis), dtypes.name_or_none(dtype) or x.type)


def spread(
    root: bool,
    a: Any,
    axis: Any = None,
    dtype: Any = None,
    *,
    ddof: int = 0,
    keepdims: bool = False,
) -> Traced:
    x = as_floats(a, dtype)
    wide = lift(x, dtypes.widened(x.type))
    summed = combine("sum", squares(wide - mean(wide, axis, keepdims=True)), axis, keepdims)
    freedom = count_of(x, axis) - ddof
    variance = summed / (x.trace.lift(np.maximum(freedom, 0), summed.type) if ddof else freedom)
    return lift(np.sqrt(variance) if root else variance, x.real.type)


RULES[np.var] = functools.partial(spread, False)
RULES[np.std] = functools.partial(spread, True)


@implements(np.linalg.norm)
def norm(x: Any, ord: None = None, axis: Any = None, keepdims: bool = False) -> Traced:
    if ord is not None:
        raise TypeError("ingot.jit supports only the default norm")
    x = as_floats(x)
    summed = combine("sum", squares(lift(x, dtypes.widened(x.type))), axis, keepdims)
    return lift(np.sqrt(summed), x.real.type)


def position_of(name: str, a: Any, axis: int | None = None, *, keepdims: bool = False) -> Traced:
    x = lift(a)
    along = normalize_axis_index(axis or 0, max(x.ndim, 1))
    searched = x.ravel() if axis is None else x
    found = apply(name, searched, axis=along, output_type="int64", keep_dims=True)
    if not keepdims:
        return x.trace.wrap(found.squeeze(along).tensor)
    return x.trace.wrap(found.reshape((1,) * x.ndim).tensor) if axis is None else found


RULES[np.argmax] = functools.partial(position_of, "ArgMax")
RULES[np.argmin] = functools.partial(position_of, "ArgMin")


def skipping_nan(
    how: str, a: Any, axis: Any = None, dtype: Any = None, *, keepdims: bool = False
) -> Traced:
    x: Any = lift(a)
    numbers = x if dtypes.is_integral(x.type) else np.where(x != x, int(how == "prod"), x)
    return total(how, numbers, axis, dtype, keepdims=keepdims)


RULES[np.nansum] = functools.partial(skipping_nan, "sum")
RULES[np.nanprod] = functools.partial(skipping_nan, "prod")
