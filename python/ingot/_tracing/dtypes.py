"""NumPy's rules of promotion, over the names of types. bfloat16 promotes as float16 does."""

from collections.abc import Callable, Iterable, Sequence
from typing import Any

import numpy as np

Kind = str | type
"""The name of an array's type, or the class of a Python number, which adapts to arrays."""

FLOATS = ("float16", "bfloat16", "float32", "float64")
SHORT_INTEGERS = ("int8", "int16", "int32", "uint8", "uint16", "uint32")
KNOWN = ("bool", *SHORT_INTEGERS, "int64", "uint64", *FLOATS, "complex64", "complex128")


def name_of(dtype: Any) -> str:
    name = dtype if isinstance(dtype, str) and dtype in KNOWN else np.dtype(dtype).name
    if name not in KNOWN:
        raise TypeError(f"ingot.jit does not support the type {name}")
    return name


def name_or_none(dtype: Any) -> str | None:
    return None if dtype is None else name_of(dtype)


def is_integral(name: str) -> bool:
    return name == "bool" or "int" in name


def resolve(kinds: Sequence[Kind], rule: Callable[[list[Any]], Iterable[Any]]) -> list[str]:
    """Applies one of NumPy's rules, which takes and gives dtypes."""
    both = "float16" in kinds
    stand_in = "float32" if both else "float16"
    given = [
        np.dtype(stand_in if kind == "bfloat16" else kind) if isinstance(kind, str) else kind
        for kind in kinds
    ]
    half = "bfloat16" if "bfloat16" in kinds and not both else "float16"
    return [half if dtype == "float16" else name_of(dtype) for dtype in rule(given)]


def common(kinds: Sequence[Kind]) -> str:
    def rule(given: list[Any]) -> list[Any]:
        return [np.result_type(*(kind() if isinstance(kind, type) else kind for kind in given))]

    return resolve(kinds, rule)[0]


def widened(name: str) -> str:
    """The type in which a formula of several steps is computed."""
    return "float32" if name in ("float16", "bfloat16") else name


def can_store(value: str, array: str) -> bool:
    """Whether an operator may write its result to an array."""
    return np.can_cast(widened(value), widened(array), "same_kind")
