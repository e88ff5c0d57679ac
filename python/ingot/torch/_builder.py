"""Builds one Ingot graph, and notes what each call must pass for its inputs."""

import math
from dataclasses import dataclass, field
from typing import Any

import sympy
import torch
from torch.fx import Node

from ingot._compiler import Graph, Size
from ingot.torch._meta import DTYPES, SYMBOLIC, example, memory_order, require
from ingot.torch._sizes import Symbols, size_of
from ingot.torch._value import Value, inverse


@dataclass
class Port:
    """A tensor of a call. Axis i of Ingot's is axis `order[i]` of PyTorch's."""

    kind: str
    """`tensor`, whose source is a node; `number` or `size`, which is its source; or `seed`."""
    source: Any
    dtype: Any = None
    order: list[int] = field(default_factory=list)


class Builder:
    def __init__(self, symbols: Symbols, passes_floats: bool) -> None:
        """With `passes_floats`, graphs that differ only in a factor or a term are the same code."""
        self.graph = Graph("torch")
        self.symbols, self.passes_floats = symbols, passes_floats
        self.inputs: list[Port] = []
        self.outputs: list[Port] = []
        self.origin: object = None
        """The source of the op that is being built. Equal floats from one origin share an input."""
        self._sizes: dict[sympy.Expr, Size] = {}
        self._numbers: dict[tuple[object, str], Value] = {}
        self._stored: dict[Node, Value] = {}

    def _input(self, port: Port, dtype: str, shape: list[Size]) -> Value:
        self.inputs.append(port)
        return Value(self.graph, self.graph.input(f"input{len(self.inputs)}", dtype, shape))

    def _named(self, expr: sympy.Expr) -> Size:
        """A size travels as the extent of a tensor without elements."""
        if expr not in self._sizes:
            self._sizes[expr] = Size.named(f"size{len(self._sizes)}")
            self._input(Port("size", expr), "bool", [Size(0), self._sizes[expr]])
        return self._sizes[expr]

    def size(self, number: Any) -> Size:
        if isinstance(number, int):
            return Size(number)
        require(self.symbols.knows(number), "a size depends on data")
        return size_of(number.node.expr, self._named)

    def constant(self, number: float, dtype: str) -> Value:
        if dtype == "bool":
            number = int(number != 0)
        elif "float" in dtype:
            number = float(number)
        else:
            require(math.isfinite(number), f"{dtype} cannot hold {number}")
            number = int(number)
        return Value(self.graph, self.graph.constant(number, dtype, []))

    def number(self, number: Any, dtype: str) -> Value:
        """An operand of rank 0."""
        require(not isinstance(number, complex), "it has a complex operand")
        if isinstance(number, SYMBOLIC):
            require(self.symbols.knows(number), "an operand depends on data")
            source = key = number.node.expr
            passed = "float64" if isinstance(number, torch.SymFloat) else "int64"
        elif isinstance(number, float) and self.passes_floats and "float" in dtype:
            source, key, passed = number, (self.origin, number.hex()), dtype
        else:
            return self.constant(number, dtype)
        if (key, passed) not in self._numbers:
            port = Port("number", source, getattr(torch, passed))
            self._numbers[key, passed] = self._input(port, passed, [])
        return self._numbers[key, passed].to(dtype)

    def seed(self) -> Value:
        """An int64 that each call draws from PyTorch's generator."""
        return self._input(Port("seed", None, torch.int64), "int64", [])

    def read(self, node: Node) -> Value:
        tensor = example(node)
        port = Port("tensor", node, tensor.dtype, memory_order(tensor))
        shape = [self.size(tensor.shape[axis]) for axis in port.order]
        self._stored[node] = self._input(port, DTYPES[tensor.dtype], shape)
        return self._stored[node].permute(inverse(port.order))

    def write(self, node: Node, value: Value) -> None:
        port = Port("tensor", node, example(node).dtype, memory_order(example(node)))
        self.outputs.append(port)
        self.graph.output(f"output{len(self.outputs)}", value.permute(port.order).tensor)

    def overwrite(self, node: Node, value: Value) -> None:
        """The node must have been read."""
        stored = value.permute(memory_order(example(node)))
        self.graph.update(self._stored[node].tensor, stored.tensor)
