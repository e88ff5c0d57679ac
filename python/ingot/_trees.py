"""Arguments and results, which may nest in tuples, lists and dicts."""

import functools
import weakref
from collections.abc import Callable
from typing import Any

import numpy as np

from ingot import _runtime


def is_run_time(value: Any) -> bool:
    """Whether each call passes it to the compiled code. Any other value is compiled in."""
    return isinstance(value, float | np.generic) or hasattr(value, "__dlpack__")


@functools.lru_cache(maxsize=64)
def is_sparse(kind: Any) -> bool:
    """Whether it is one of SciPy's matrices, which must then be compressed by rows or columns."""
    name = kind.__name__
    if not kind.__module__.startswith("scipy.sparse"):
        return False
    if not name.startswith(("csr", "csc")):
        raise TypeError(
            f"ingot.jit takes a sparse matrix as CSR or CSC; call tocsr() on this {name}"
        )
    return True


def key_of(value: Any, leaves: list[Any]) -> Any:
    """All of a value that compiled code depends on. What is passed instead joins `leaves`."""
    kind: Any = type(value)
    if kind is np.ndarray:
        leaves.append(value)
        return value.dtype, value.ndim
    if kind is float:
        leaves.append(value)
        return kind
    if is_sparse(kind):
        indptr, indices, data = parts = value.indptr, value.indices, value.data
        leaves += parts
        return kind, value.shape, indptr.dtype, indices.dtype, data.dtype
    if isinstance(value, tuple | list):
        return kind, *[key_of(item, leaves) for item in value]
    if isinstance(value, dict):
        return kind, *[(name, key_of(item, leaves)) for name, item in value.items()]
    if is_run_time(value):
        leaves.append(value)
        dtype, shape = describe(value)
        return kind, dtype, len(shape)
    # The key must not keep an object alive, such as the `self` of a method.
    is_weak = kind.__eq__ is object.__eq__ and kind.__weakrefoffset__
    return kind, None, weakref.ref(value) if is_weak else value


def objects_in(key: Any) -> list[Any]:
    """Those that a key refers to weakly."""
    if isinstance(key, tuple):
        return [found for part in key for found in objects_in(part)]
    return [key()] if isinstance(key, weakref.ref) else []


def describe(leaf: Any) -> tuple[str, tuple[int, ...]]:
    """The name of its element type, and its shape."""
    if isinstance(leaf, np.ndarray | np.generic):
        return leaf.dtype.name, leaf.shape
    return ("float64", ()) if isinstance(leaf, float) else _runtime.describe(leaf)


def shape_of(leaf: Any) -> tuple[int, ...]:
    return leaf.shape if type(leaf) is np.ndarray else describe(leaf)[1]


def rebuild(value: Any, replace: Callable[[Any, str], Any], path: str = "") -> Any:
    """The same containers around `replace(leaf, path)`, called in the order of `key_of`."""
    if isinstance(value, tuple | list):
        items = [rebuild(item, replace, f"{path}[{i}]") for i, item in enumerate(value)]
        return type(value)(*items) if hasattr(value, "_fields") else type(value)(items)
    if isinstance(value, dict):
        rebuilt = value.copy()
        for name, item in value.items():
            rebuilt[name] = rebuild(item, replace, f"{path}[{name!r}]")
        return rebuilt
    return replace(value, path)
