"""A tensor of an Ingot graph, with the operators that rules are written in. Nothing is promoted."""

from __future__ import annotations

import functools
import operator
from collections.abc import Callable, Iterable, Sequence
from typing import Any

from ingot import _compiler
from ingot._compiler import Combine, Size

Extent = Size | int


def as_size(extent: Extent) -> Size:
    return extent if isinstance(extent, Size) else Size(extent)


def product(extents: Iterable[Extent]) -> Size:
    return functools.reduce(operator.mul, extents, Size(1))


def inverse(order: Sequence[int]) -> list[int]:
    return sorted(range(len(order)), key=order.__getitem__)


def widened(dtype: str) -> str:
    """The type to compute in."""
    return {"float16": "float32", "bfloat16": "float32", "bool": "uint8"}.get(dtype, dtype)


def _binary(name: str, is_reflected: bool = False) -> Callable[[Value, Value | float], Value]:
    def apply(self: Value, other: Value | float) -> Value:
        return self.like(other).call(name, self) if is_reflected else self.call(name, other)

    return apply


class Value:
    __slots__ = ("graph", "tensor")

    def __init__(self, graph: _compiler.Graph, tensor: _compiler.Tensor) -> None:
        self.graph, self.tensor = graph, tensor

    @property
    def dtype(self) -> str:
        return self.tensor.dtype

    @property
    def shape(self) -> list[Size]:
        return self.tensor.shape

    @property
    def rank(self) -> int:
        return len(self.tensor.shape)

    @property
    def is_float(self) -> bool:
        return "float" in self.dtype

    def _next(self, tensor: _compiler.Tensor) -> Value:
        return Value(self.graph, tensor)

    def like(self, number: Value | float, shape: Sequence[Extent] = ()) -> Value:
        """A number as a constant of this one's type."""
        if isinstance(number, Value):
            return number
        return self._next(self.graph.constant(number, self.dtype, list(map(as_size, shape))))

    def count(self, size: Extent) -> Value:
        """The value of a size, in this one's type."""
        return self._next(self.graph.value_of(as_size(size), self.dtype))

    def positions(self, axis: int) -> Value:
        """Those along an axis, as int64 that broadcast along the others."""
        shape: list[Extent] = [1] * self.rank
        shape[axis] = self.shape[axis]
        return self._next(self.graph.iota(self.shape[axis])).reshape(shape)

    def call_all(self, op: str, *others: Value | float, **attributes: Any) -> list[Value]:
        operands = [self.tensor, *(self.like(other).tensor for other in others)]
        return list(map(self._next, _compiler.call(op, operands, attributes)))

    def call(self, op: str, *others: Value | float, **attributes: Any) -> Value:
        return self.call_all(op, *others, **attributes)[0]

    __add__, __radd__ = _binary("Add"), _binary("Add", True)
    __sub__, __rsub__ = _binary("Sub"), _binary("Sub", True)
    __mul__, __rmul__ = _binary("Mul"), _binary("Mul", True)
    __truediv__, __rtruediv__ = _binary("Div"), _binary("Div", True)
    __lt__, __gt__ = _binary("Lt"), _binary("Lt", True)
    __le__, __ge__ = _binary("Le"), _binary("Le", True)
    __and__, __or__ = _binary("And"), _binary("Or")
    eq, ne = _binary("Eq"), _binary("Ne")

    def __neg__(self) -> Value:
        return self.call("Neg")

    def __abs__(self) -> Value:
        return self.call("Abs")

    def __invert__(self) -> Value:
        return self.call("Not")

    def __matmul__(self, other: Value) -> Value:
        return self._next(_compiler.matmul(self.tensor, other.tensor))

    def __bool__(self) -> bool:
        raise TypeError("a tensor of a graph has no truth value")

    def choose(self, chosen: Value | float, otherwise: Value | float) -> Value:
        model = chosen if isinstance(chosen, Value) else otherwise
        assert isinstance(model, Value)
        return self.call("Select", model.like(chosen), model.like(otherwise))

    def to(self, dtype: str) -> Value:
        return self if dtype == self.dtype else self._next(_compiler.cast(self.tensor, dtype))

    def wide(self) -> Value:
        return self.to(widened(self.dtype))

    def reshape(self, shape: Sequence[Extent]) -> Value:
        sizes = list(map(as_size, shape))
        return self if sizes == self.shape else self._next(_compiler.reshape(self.tensor, sizes))

    def flat(self) -> Value:
        return self.reshape([product(self.shape)])

    def with_rank(self, rank: int) -> Value:
        return self.reshape([*[1] * (rank - self.rank), *self.shape])

    def unsqueeze(self, axis: int) -> Value:
        shape: list[Extent] = list(self.shape)
        shape.insert(axis % (self.rank + 1), 1)
        return self.reshape(shape)

    def expand(self, shape: Sequence[Extent]) -> Value:
        """An axis of a dynamic size is never stretched, as PyTorch knows which ones are 1."""
        sizes = list(map(as_size, shape))
        own = zip(self.with_rank(len(sizes)).shape, sizes, strict=True)
        aligned = self.reshape([old if old.fixed() == 1 else new for old, new in own])
        return self._next(_compiler.broadcast(aligned.tensor, sizes))

    def permute(self, order: Sequence[int]) -> Value:
        if list(order) == list(range(len(order))):
            return self
        return self._next(_compiler.transpose(self.tensor, order))

    def swap(self, a: int = -1, b: int = -2) -> Value:
        order = list(range(self.rank))
        order[a], order[b] = order[b], order[a]
        return self.permute(order)

    def slice(self, axis: int, start: Extent, count: Extent, step: int = 1) -> Value:
        return self._next(_compiler.slice(self.tensor, axis, as_size(start), as_size(count), step))

    def concat(self, others: Sequence[Value], axis: int) -> Value:
        return self._next(_compiler.concat([self.tensor, *(x.tensor for x in others)], axis))

    def pad(self, axis: int, head: Extent, tail: Extent, filler: Value | float = 0) -> Value:
        def border(width: Extent) -> list[Value]:
            shape = self.shape
            shape[axis] = as_size(width)
            return [] if shape[axis].fixed() == 0 else [self.like(filler).expand(shape)]

        parts = [*border(head), self, *border(tail)]
        return parts[0].concat(parts[1:], axis) if parts[1:] else self

    def gather(self, indices: Value, axis: int = 0) -> Value:
        return self._next(_compiler.gather(self.tensor, indices.tensor, axis))

    def reduce(self, how: str, axes: Iterable[int]) -> Value:
        """The axes stay, with extent 1."""
        return self._next(_compiler.reduce(Combine[how], self.tensor, list(axes)))

    def sum(self, axes: Iterable[int]) -> Value:
        return self.reduce("sum", axes)

    def mean(self, axes: Iterable[int]) -> Value:
        axes, shape = list(axes), self.shape
        return self.sum(axes) / self.count(product(shape[axis] for axis in axes))

    def scan(self, how: str, axis: int) -> Value:
        return self._next(_compiler.scan(Combine[how], self.tensor, axis))
