"""Turns a plan into a Python function, which allocates tensors and takes the steps in turn."""

import operator
from collections.abc import Callable
from typing import Any

import sympy
import torch
from torch.fx import Graph, GraphModule, Node

from ingot.torch._builder import Builder, Port
from ingot.torch._launch import Launch, load_all
from ingot.torch._lowering import COPY_IN_PLACE
from ingot.torch._meta import SYMBOLIC, example, is_dense
from ingot.torch._plan import Plan, Region
from ingot.torch._settings import Settings
from ingot.torch._sizes import evaluator
from ingot.torch._value import inverse


def _draw_seeds(count: int, device: torch.device) -> Any:
    seeds = torch.empty(count, dtype=torch.int64, device=device)
    return seeds.random_(-(2**63), None).unbind()


def _without_gaps(tensor: torch.Tensor, order: list[int]) -> torch.Tensor:
    """On a CPU, the runtime makes this copy itself."""
    return tensor.permute(order).contiguous().permute(inverse(order))


def _named(function: Callable[..., Any]) -> Callable[..., Any]:
    """A graph cannot call a lambda."""
    function.__name__, function.__module__ = "compute", __name__
    return function


class Program:
    def __init__(self, module: GraphModule, plan: Plan, settings: Settings) -> None:
        self._plan, self._graph = plan, Graph()
        self._nodes: dict[Node, Any] = {}
        self._numbers: dict[sympy.Expr, Any] = {}
        built = {x: x.builder for x in plan.steps if isinstance(x, Region) and x.builder}
        launches = load_all([(x.device, builder) for x, builder in built.items()], settings)
        self.explanations = tuple(
            settings.options_for(region.device).explain(builder.graph, "text")
            for region, builder in built.items()
            if settings.explain
        )

        # The caller's list is emptied, so that each tensor is freed after its last use.
        inputs = self._graph.placeholder("inputs")
        for position, node in enumerate(module.graph.find_nodes(op="placeholder")):
            self._nodes[node] = self._call(operator.getitem, inputs, position)
        self._graph.call_method("clear", (inputs,))
        for step in plan.steps:
            if isinstance(step, Node) and step.op != "placeholder":
                self._nodes[step] = self._graph.node_copy(step, self._fetch)
            elif step in built:
                self._run(step.device, built[step], launches.pop(0))
        forward = GraphModule(module, self._graph).forward

        def function(inputs: list[Any]) -> Any:
            return forward(inputs)

        function._boxed_call = True  # type: ignore[attr-defined]
        self.function = function

    def _call(self, function: Callable[..., Any], *arguments: Any, **keywords: Any) -> Node:
        return self._graph.call_function(function, arguments, keywords)

    def _evaluate(self, number: Any) -> Any:
        expr = number.node.expr if isinstance(number, SYMBOLIC) else number
        if not isinstance(expr, sympy.Basic):
            return number
        if expr not in self._numbers:
            if expr.is_Symbol:
                source, read = self._plan.symbols.sources[expr]
                self._numbers[expr] = self._call(_named(read), self._nodes[source])
            else:
                symbols = list(expr.free_symbols)
                values = map(self._evaluate, symbols)
                self._numbers[expr] = self._call(_named(evaluator(expr, symbols)), *values)
        return self._numbers[expr]

    def _fetch(self, node: Node) -> Any:
        views = []
        while node in self._plan.views and node not in self._nodes:
            views.append(node)
            node = node.args[0]
        if node.target is COPY_IN_PLACE and node not in self._nodes:
            node = node.args[0]
        fetched = self._nodes[node] if node in self._nodes else self._evaluate(example(node))
        for view in reversed(views):
            fetched = self._nodes[view] = self._graph.node_copy(view, self._fetch)
        return fetched

    def _pass(self, port: Port, device: torch.device) -> Any:
        if port.kind == "size":
            return self._evaluate(port.source)
        if port.kind == "number":
            where = {"dtype": port.dtype, "device": device}
            if isinstance(port.source, float):
                number = torch.scalar_tensor(port.source, dtype=torch.float64).to(**where)
                return self._call(_named(lambda: number))
            return self._call(torch.scalar_tensor, self._evaluate(port.source), **where)
        tensor, expected = self._fetch(port.source), example(port.source)
        if expected.device != device:
            return self._graph.call_method("to", (tensor, device))
        if device.type == "cuda" and not is_dense(expected.shape, expected.stride()):
            return self._call(_without_gaps, tensor, port.order)
        return tensor

    def _allocate(self, port: Port) -> Node:
        tensor = example(port.source)
        shape, kind = (
            list(map(self._evaluate, tensor.shape)),
            {"dtype": tensor.dtype, "device": tensor.device},
        )
        if not is_dense(tensor.shape, tensor.stride()):  # A scatter has its operand's strides.
            return self._call(torch.empty_permuted, shape, port.order, **kind)
        return self._call(
            torch.empty_strided, shape, list(map(self._evaluate, tensor.stride())), **kind
        )

    def _run(self, device: torch.device, builder: Builder, launch: Launch) -> None:
        count = sum(port.kind == "seed" for port in builder.inputs)
        drawn = self._call(_draw_seeds, count, device) if count else None
        seeds = [self._call(operator.getitem, drawn, i) for i in range(count)]
        tensors = [
            seeds.pop() if x.kind == "seed" else self._pass(x, device) for x in builder.inputs
        ]
        for port in builder.outputs:
            self._nodes[port.source] = self._allocate(port)
            tensors.append(self._nodes[port.source])
        self._call(launch, tensors)
