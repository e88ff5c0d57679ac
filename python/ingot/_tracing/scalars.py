"""The stand-ins for Python's numbers: float arguments, sizes, and what is computed from them."""

from __future__ import annotations

import operator
from collections.abc import Iterable
from typing import Any

import numpy as np

from ingot._compiler import Size
from ingot._tracing import dtypes
from ingot._tracing.values import Symbolic, Trace, Traced, implements, lift

CLASSES: dict[str, type] = {"bool": bool, "int64": int, "float64": float, "complex128": complex}


class Scalar(Symbolic):
    """It takes the type of the array beside it. An integer has 64 bits."""

    def __init__(self, value: Traced) -> None:
        self.trace = value.trace
        self.type = value.type
        self._value = value

    def array(self) -> Traced:
        return self._value

    def kind(self) -> dtypes.Kind:
        return "bool" if self.type == "bool" else CLASSES[self.type]

    def stands_for(self) -> Any:
        return CLASSES[self.type]

    def combine(self, name: str, left: Any, right: Any) -> Any:
        a, b = self.trace.lift(left), self.trace.lift(right)
        if name not in ("and", "or"):
            a, b = (lift(x, "int64") if x.type == "bool" else x for x in (a, b))
        if name == "pow" and a.type == b.type == "int64" and not is_natural(right):
            a = lift(a, "float64")
        return Scalar(getattr(operator, f"__{name}__")(a, b))

    def __neg__(self) -> Any:
        return self.combine("mul", self, -1)

    def __abs__(self) -> Scalar:
        return Scalar(abs(self.array()))


class Extent(Scalar):
    """A size that each call takes from its arrays."""

    def __init__(self, trace: Trace, size: Size) -> None:
        self.trace = trace
        self.type = "int64"
        self.formula = size

    def array(self) -> Traced:
        return self.trace.wrap(self.trace.graph.value_of(self.formula, "int64"))

    def array_for(self, dtype: str | None) -> Traced:
        """As with a Python integer, a call fails if an integer type cannot hold it."""
        if dtype is None or "int" not in dtype:
            return self.array()
        return self.trace.wrap(self.trace.graph.value_of(self.formula, dtype))

    def combine(self, name: str, left: Any, right: Any) -> Any:
        if is_size(left) and is_size(right):
            a, b = size_of(left), size_of(right)
            if name in ("add", "sub", "mul"):
                return extent_of(self.trace, getattr(operator, name)(a, b))
            if name in ("floordiv", "mod") and b.fixed() == 0:
                raise ZeroDivisionError("a size is divided by zero")
            if name in ("floordiv", "mod") and is_natural(right):
                return extent_of(self.trace, a // b if name == "floordiv" else a - a // b * b)
            if name in ("eq", "ne") and a == b:
                return name == "eq"
        return super().combine(name, left, right)

    def __repr__(self) -> str:
        return str(self.formula)


def is_size(value: Any) -> bool:
    return type(value) in (Extent, int)


def is_natural(value: Any) -> bool:
    """Whether it is a size that no call can make negative."""
    return is_size(value) and size_of(value).max(0) == size_of(value)


def size_of(extent: Any) -> Size:
    return extent.formula if isinstance(extent, Extent) else Size(operator.index(extent))


def sizes_of(shape: Any) -> list[Size]:
    return [size_of(extent) for extent in (shape if isinstance(shape, Iterable) else [shape])]


def extent_of(trace: Trace, size: Size) -> Any:
    fixed = size.fixed()
    return Extent(trace, size) if fixed is None else fixed


@implements(np.shape)
def shape_of(a: Any) -> tuple[Any, ...]:
    return tuple(extent_of(a.trace, size) for size in lift(a).tensor.shape)


def _define_operator(name: str, ufunc: np.ufunc) -> None:
    def apply(self: Scalar, left: Any, right: Any) -> Any:
        if all(isinstance(x, Scalar) or type(x) in CLASSES.values() for x in (left, right)):
            return self.combine(name, left, right)
        return ufunc(left, right)

    setattr(Scalar, f"__{name}__", lambda self, other: apply(self, self, other))
    if hasattr(int, f"__r{name}__"):
        setattr(Scalar, f"__r{name}__", lambda self, other: apply(self, other, self))


for _name, _ufunc in {
    "add": np.add,
    "sub": np.subtract,
    "mul": np.multiply,
    "truediv": np.divide,
    "floordiv": np.floor_divide,
    "mod": np.remainder,
    "pow": np.power,
    "and": np.bitwise_and,
    "or": np.bitwise_or,
    "eq": np.equal,
    "ne": np.not_equal,
    "lt": np.less,
    "le": np.less_equal,
    "gt": np.greater,
    "ge": np.greater_equal,
}.items():
    _define_operator(_name, _ufunc)
