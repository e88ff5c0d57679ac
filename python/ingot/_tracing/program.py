"""One traced call: its graph, and how the graph's outputs make up the function's result."""

import inspect
import itertools
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np

from ingot import _compiler
from ingot._tracing import dtypes
from ingot._tracing.values import Scalar, Symbolic, Trace, Traced
from ingot._trees import describe, is_run_time, rebuild


@dataclass(frozen=True)
class Output:
    position: int


def positional_names(function: Callable[..., Any], count: int) -> list[str]:
    parameters = inspect.signature(function).parameters.values()
    named = itertools.takewhile(
        lambda parameter: parameter.kind < parameter.VAR_POSITIONAL, parameters
    )
    names = [parameter.name for parameter in named][:count]
    return names + [f"*args[{i}]" for i in range(count - len(names))]


class Program:
    def __init__(self, function: Callable[..., Any], args: Any, kwargs: Any) -> None:
        self._trace = Trace(getattr(function, "__name__", "graph"))
        self._sizes: dict[str, int] = {}
        self._inputs: list[tuple[Traced, _compiler.Tensor]] = []
        self._outputs: dict[int, tuple[Traced, Output]] = {}

        names = positional_names(function, len(args))
        args = [rebuild(arg, self._add_input, name) for arg, name in zip(args, names, strict=True)]
        kwargs = {name: rebuild(arg, self._add_input, name) for name, arg in kwargs.items()}
        containers = _leaves_of((args, kwargs))
        result = function(*args, **kwargs)
        if list(map(id, _leaves_of((args, kwargs)))) != list(map(id, containers)):
            raise TypeError(
                "ingot.jit cannot replace an item of a list or a dict that it is given: "
                "write to the array, as in params[name][...] = value, or return the new one"
            )

        for array, original in self._inputs:
            if array.tensor is not original:
                self._trace.graph.update(original, array.tensor)
                self._outputs[id(array)] = array, Output(len(self._outputs))
        self._result = rebuild(result, self._add_output, "result")
        self._trace.graph.check()
        self.captured = [array for array, _ in self._trace.captured.values()]

    def take_graphs(self) -> list[_compiler.Graph]:
        """The graph for calls that broadcast as this one, if that is another, and that for all."""
        graph = self._trace.graph
        narrow = graph.narrow_broadcasts(self._sizes)
        del self._trace, self._inputs, self._outputs
        return [graph] if narrow is None else [narrow, graph]

    def present(self, outputs: list[Any]) -> Any:
        if type(self._result) is Output:
            return outputs[self._result.position]
        return rebuild(self._result, lambda x, _: outputs[x.position] if type(x) is Output else x)

    def _add_input(self, value: Any, name: str) -> Any:
        if not is_run_time(value):
            return value
        dtype, shape = describe(value)
        if dtype not in dtypes.KNOWN:
            raise TypeError(f"ingot.jit does not support the type {dtype} of {name}")
        sizes = {f"{name}.shape[{axis}]": extent for axis, extent in enumerate(shape)}
        self._sizes |= sizes
        tensor = self._trace.graph.input(name, dtype, list(map(_compiler.Size.named, sizes)))
        array = self._trace.wrap(tensor)
        array.is_scalar = isinstance(value, float | np.generic)
        self._inputs.append((array, tensor))
        return Scalar(array) if type(value) is float else array

    def _add_output(self, value: Any, name: str) -> Any:
        if not isinstance(value, Symbolic | np.ndarray):
            if not isinstance(value, int | float | complex | str | bytes | np.generic | None):
                raise TypeError(
                    f"under ingot.jit, {name} must be an array, a number, a string, None, or a "
                    f"tuple, list or dict of those, not {type(value).__name__}"
                )
            return value
        array = self._trace.lift(value)
        if id(array) not in self._outputs:
            self._trace.graph.output(name, array.tensor)
            self._outputs[id(array)] = array, Output(len(self._outputs))
        return self._outputs[id(array)][1]


def _leaves_of(tree: Any) -> list[Any]:
    leaves: list[Any] = []
    rebuild(tree, lambda leaf, _: leaves.append(leaf))
    return leaves
