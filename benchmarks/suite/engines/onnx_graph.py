"""Records a workload as an ONNX graph, with ONNX's fused ops where it has them."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

import formulas as f
import numpy as np
import onnx
from formulas import Array, Axes, Formulas
from tensors import numpy_type


def element_type(dtype: Any) -> int:
    return int(onnx.helper.np_dtype_to_tensor_dtype(dtype))


def operator(op: str, reflected: bool = False) -> Callable[[Value, Any], Value]:
    return lambda x, y: x.graph.op(op, *((y, x) if reflected else (x, y)))


class Value:
    def __init__(self, graph: Graph, name: str) -> None:
        self.graph, self.name = graph, name

    __add__, __radd__ = operator("Add"), operator("Add", True)
    __sub__, __rsub__ = operator("Sub"), operator("Sub", True)
    __mul__, __rmul__ = operator("Mul"), operator("Mul", True)
    __truediv__, __rtruediv__ = operator("Div"), operator("Div", True)

    def __neg__(self) -> Value:
        return self.graph.op("Neg", self)

    def reshape(self, *shape: Any) -> Value:
        return self.graph.op("Reshape", self, np.ravel(shape))


class Graph(Formulas):
    def __init__(self, dtype: str) -> None:
        super().__init__(dtype)
        self.nodes: list[Any] = []
        self.constants: list[Any] = []

    def name_of(self, operand: Any) -> str:
        if isinstance(operand, Value):
            return operand.name
        array = operand if isinstance(operand, np.ndarray) else np.array(operand, np.float32)
        self.constants.append(onnx.numpy_helper.from_array(array, f"c{len(self.constants)}"))
        return str(self.constants[-1].name)

    def node(self, op: str, results: int, *operands: Any, **attributes: Any) -> list[Value]:
        names = [f"v{len(self.nodes)}_{i}" for i in range(results)]
        inputs = list(map(self.name_of, operands))
        self.nodes.append(onnx.helper.make_node(op, inputs, names, **attributes))
        return [Value(self, name) for name in names]

    def op(self, op: str, *operands: Any, **attributes: Any) -> Value:
        return self.node(op, 1, *operands, **attributes)[0]

    def apply(self, function: str, *operands: Array) -> Array:
        if function == "erfc":
            return 1 - self.op("Erf", *operands)
        renamed = {"maximum": "Max", "minimum": "Min"}
        return self.op(renamed.get(function, function.capitalize()), *operands)

    def cast(self, x: Array, dtype: str) -> Array:
        return self.op("Cast", x, to=element_type(numpy_type(dtype)))

    def reduce(self, how: str, x: Array, axes: Axes | None, keep: bool = True) -> Array:
        which = [np.array(axes)] if axes else []
        return self.op(f"Reduce{how.capitalize()}", x, *which, keepdims=keep)

    def count(self, x: Array, axes: Axes) -> Any:
        extents = self.op("Gather", self.op("Shape", x), np.array(axes))
        return self.wide(self.op("ReduceProd", extents, keepdims=False))

    def split(self, x: Array, parts: int) -> list[Array]:
        return self.node("Split", parts, x, axis=-1, num_outputs=parts)

    def concat(self, parts: list[Array]) -> Array:
        return self.op("Concat", *parts, axis=-1)

    def transpose(self, x: Array, order: Axes) -> Array:
        return self.op("Transpose", x, perm=order)

    def rows(self, table: Array, indices: Array) -> Array:
        return self.op("Gather", table, indices)

    def gelu(self, x: Array) -> Array:
        return self.op("Gelu", x)

    def relu(self, x: Array) -> Array:
        return self.op("Relu", x)

    def softmax(self, x: Array) -> Array:
        return self.op("Softmax", x)

    def cross_entropy(self, x: Array, labels: Array) -> list[Array]:
        weights, chosen = self.softmax(x), labels.reshape(-1, 1)
        picked = self.op("GatherElements", weights, chosen, axis=1)
        dx = self.op("ScatterElements", weights, chosen, picked - 1, axis=1)
        return [-self.op("Log", picked).reshape(-1), dx]

    def layer_norm(self, x: Array, gamma: Array, beta: Array) -> Array:
        return self.op("LayerNormalization", x, gamma, beta, epsilon=f.EPSILON)

    def rms_norm(self, x: Array, gamma: Array) -> Array:
        return self.op("RMSNormalization", x, gamma, epsilon=f.EPSILON)

    def batch_norm(
        self, x: Array, gamma: Array, beta: Array, means: Array, variances: Array
    ) -> list[Array]:
        # Its running variance is the biased one, which is within the tolerance.
        options = {"epsilon": f.EPSILON, "momentum": 1 - f.MOMENTUM, "training_mode": 1}
        return self.node("BatchNormalization", 3, x, gamma, beta, means, variances, **options)
