"""PyTorch's symbolic numbers: where a call finds them, and their formulas as Ingot's sizes."""

import functools
import operator
from collections.abc import Callable
from typing import Any

import sympy
import torch
from torch.fx import Node
from torch.fx.experimental.symbolic_shapes import SYMPY_INTERP
from torch.utils._sympy import functions
from torch.utils._sympy.printers import PythonPrinter

from ingot._compiler import Size
from ingot.torch._meta import SYMBOLIC, example

_FOLDS: dict[type, Callable[[Size, Size], Size]] = {
    sympy.Add: operator.add,
    sympy.Mul: operator.mul,
    sympy.Max: Size.max,
    sympy.Min: Size.min,
    functions.Max: Size.max,
    functions.Min: Size.min,
}


def _reader(method: str, axis: int) -> Callable[[Any], Any]:
    return lambda tensor: getattr(tensor, method)(axis)


def evaluator(expr: sympy.Basic, symbols: list[sympy.Symbol]) -> Callable[..., Any]:
    """A function of the symbols' values. PyTorch evaluates its guards the same way."""
    source = f"lambda {', '.join(map(str, symbols))}: {PythonPrinter().doprint(expr)}"
    function: Callable[..., Any] = eval(source, dict(SYMPY_INTERP))
    return function


class Symbols:
    """For each symbol, a node that runs in PyTorch, and the way from its result to the value."""

    def __init__(self) -> None:
        self.sources: dict[sympy.Symbol, tuple[Node, Callable[[Any], Any]]] = {}

    def learn(self, node: Node) -> None:
        def bind(number: Any, read: Callable[[Any], Any]) -> None:
            if isinstance(number, SYMBOLIC) and isinstance(number.node.expr, sympy.Symbol):
                self.sources.setdefault(number.node.expr, (node, read))

        value = example(node)
        bind(value, lambda number: number)
        if isinstance(value, torch.Tensor) and value.layout == torch.strided:
            for method in ("size", "stride"):
                for axis, number in enumerate(getattr(value, method)()):
                    bind(number, _reader(method, axis))

    def knows(self, number: Any) -> bool:
        return not isinstance(number, SYMBOLIC) or all(
            symbol in self.sources for symbol in number.node.expr.free_symbols
        )


def size_of(expr: sympy.Expr, named: Callable[[sympy.Expr], Size]) -> Size:
    """`named` gives a size that each call passes: a symbol, or a formula that Ingot cannot hold."""

    def convert(part: sympy.Expr) -> Size | None:
        if part.is_Integer:
            return Size(int(part))
        if part.is_Symbol:
            return named(part) if part.is_nonnegative else None
        terms = [term for term in map(convert, part.args) if term is not None]
        if len(terms) < len(part.args):
            return None
        if type(part) in _FOLDS:
            return functools.reduce(_FOLDS[type(part)], terms)
        if part.is_Pow and part.exp.is_Integer and part.exp > 0:
            return functools.reduce(operator.mul, [terms[0]] * int(part.exp))
        if isinstance(part, functions.FloorDiv) and part.args[1].is_positive:
            return terms[0] // terms[1]
        if isinstance(part, functions.Mod | functions.PythonMod) and part.args[1].is_positive:
            return terms[0] - terms[0] // terms[1] * terms[1]
        return None

    size = convert(expr)
    return named(expr) if size is None else size
