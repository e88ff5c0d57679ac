"""One traced call: its graph, and how the graph's outputs make up the function's result."""

import inspect
import itertools
import sys
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np

from ingot import _compiler
from ingot._active import active
from ingot._tracing import dtypes
from ingot._tracing.effects import call_without_effects
from ingot._tracing.scalars import Scalar
from ingot._tracing.sparse import Sparse
from ingot._tracing.values import Symbolic, Trace, Traced, require_plain
from ingot._trees import describe, is_run_time, is_sparse, rebuild


@dataclass(frozen=True)
class Output:
    position: int
    is_number: bool = False

    def of(self, outputs: list[Any]) -> Any:
        value = outputs[self.position]
        return np.asarray(value).item() if self.is_number else value


PARTS = "indptr", "indices", "data"


@dataclass(frozen=True)
class SparseOutput:
    parts: list[Output]
    shape: tuple[int, ...]
    is_turned: bool

    def of(self, outputs: list[Any]) -> Any:
        sparse = sys.modules["scipy.sparse"]
        indptr, indices, data = (part.of(outputs) for part in self.parts)
        return (sparse.csc_array if self.is_turned else sparse.csr_array)(
            (data, indices, indptr), self.shape
        )


def positional_names(function: Callable[..., Any], count: int) -> list[str]:
    parameters = inspect.signature(function).parameters.values()
    named = itertools.takewhile(
        lambda parameter: parameter.kind < parameter.VAR_POSITIONAL, parameters
    )
    names = [parameter.name for parameter in named][:count]
    return names + [f"*args[{i}]" for i in range(count - len(names))]


class Program:
    def __init__(self, function: Callable[..., Any], args: Any, kwargs: Any, dynamic: bool) -> None:
        self._dynamic = dynamic
        self._trace = Trace(getattr(function, "__name__", "graph"))
        self._sizes: dict[str, int] = {}
        self._inputs: list[tuple[Traced, _compiler.Tensor]] = []
        self._outputs: dict[int, tuple[Traced, Output]] = {}

        names = positional_names(function, len(args))
        args = [rebuild(arg, self._add_input, name) for arg, name in zip(args, names, strict=True)]
        kwargs = {name: rebuild(arg, self._add_input, name) for name, arg in kwargs.items()}
        outer, active.trace = active.trace, self._trace
        try:
            result = call_without_effects(function, args, kwargs)
        finally:
            active.trace = outer

        for array, original in self._inputs:
            if array.tensor is not original:
                self._trace.graph.update(original, array.tensor)
                self._outputs[id(array)] = array, Output(len(self._outputs))
        self._result = rebuild(result, self._add_output, "return")
        if not self._outputs:
            raise TypeError("ingot.jit needs a function that returns an array or writes to one")
        self.returns_last_output = type(self._result) is Output and self._result == Output(
            len(self._outputs) - 1
        )
        self._trace.graph.check()
        self.captured = [array for array, _ in self._trace.captured.values()]

    def take_graphs(self) -> list[_compiler.Graph]:
        """The graph for calls that broadcast as this one, if that is another, and that for all."""
        graph = self._trace.graph
        narrow = graph.narrow_broadcasts(self._sizes) if self._dynamic else None
        del self._trace, self._inputs, self._outputs
        return [graph] if narrow is None else [narrow, graph]

    def present(self, outputs: list[Any]) -> Any:
        return rebuild(
            self._result, lambda x, _: x.of(outputs) if type(x) in (Output, SparseOutput) else x
        )

    def _add_input(self, value: Any, name: str) -> Any:
        kind: Any = type(value)
        if is_sparse(kind):
            if value.ndim != 2:
                raise TypeError(f"under ingot.jit, the sparse array {name} needs two axes")
            indptr, indices, data = (
                self._add_input(getattr(value, part), f"{name}.{part}") for part in PARTS
            )
            turned = value.format == "csc"
            stored = value.shape[:: -1 if turned else 1]
            is_matrix = isinstance(value, sys.modules["scipy.sparse"].spmatrix)
            return Sparse(indptr, indices, data, stored, turned, keeps_axes=is_matrix)
        if not is_run_time(value):
            return value
        require_plain(value)
        dtype, shape = describe(value)
        if dtype not in dtypes.KNOWN:
            raise TypeError(f"ingot.jit does not support the type {dtype} of {name}")
        sizes = {f"{name}.shape[{axis}]": extent for axis, extent in enumerate(shape)}
        self._sizes |= sizes
        extents = map(_compiler.Size.named, sizes) if self._dynamic else map(_compiler.Size, shape)
        tensor = self._trace.graph.input(name, dtype, list(extents))
        array = self._trace.wrap(tensor)
        array.is_scalar = isinstance(value, float | np.generic)
        self._inputs.append((array, tensor))
        return Scalar(array) if type(value) is float else array

    def _add_output(self, value: Any, name: str) -> Any:
        if isinstance(value, Sparse):
            parts = [self._add_output(getattr(value, part), f"{name}.{part}") for part in PARTS]
            return SparseOutput(parts, value.shape, value.is_turned)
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
        return Output(self._outputs[id(array)][1].position, isinstance(value, Scalar))
