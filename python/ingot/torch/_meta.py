"""What PyTorch's graphs say about their nodes."""

import operator
from collections.abc import Iterable
from typing import Any

import torch
from torch.fx import Node
from torch.fx.experimental.symbolic_shapes import statically_known_true

SYMBOLIC = (torch.SymInt, torch.SymFloat, torch.SymBool)
_NAMES = "bool int8 int16 int32 int64 uint8 float16 bfloat16 float32 float64"
DTYPES = {getattr(torch, name): name for name in _NAMES.split()}
ASSUMED_SIZE = 1024


class UnsupportedError(Exception):
    """Why PyTorch must run an op."""


def require(condition: object, reason: str) -> None:
    if not condition:
        raise UnsupportedError(reason)


def example(argument: Any) -> Any:
    """The fake tensor or symbolic number that stands for a node. Others stand for themselves."""
    return argument.meta.get("val") if isinstance(argument, Node) else argument


def tensors_in(value: Any) -> list[torch.Tensor]:
    parts = value if isinstance(value, list | tuple) else [value]
    return [part for part in parts if isinstance(part, torch.Tensor)]


def is_known(condition: Any) -> bool:
    """Whether it holds at all sizes. Asking Python would tie the graph to the traced ones."""
    return bool(statically_known_true(condition))


def hint(size: Any) -> int:
    """The value that a size had when it was traced, or a guess if it depends on data."""
    if isinstance(size, int):
        return size
    if size.node.hint is not None:
        return int(size.node.hint)
    expr = size.node.expr
    return int(expr.xreplace(dict.fromkeys(expr.free_symbols, ASSUMED_SIZE)))


def order_of(strides: Iterable[Any]) -> list[int]:
    """The axes, from the outermost in memory to the innermost."""
    steps = [hint(stride) for stride in strides]
    return sorted(range(len(steps)), key=lambda axis: -steps[axis])


def memory_order(tensor: torch.Tensor) -> list[int]:
    """Axes whose stride means nothing keep their place."""
    strides = tensor.stride()
    is_free = [hint(n) == 1 or hint(s) == 0 for n, s in zip(tensor.shape, strides, strict=True)]
    rest = (axis for axis in order_of(strides) if not is_free[axis])
    return [axis if free else next(rest) for axis, free in enumerate(is_free)]


def is_dense(shape: Any, strides: Any) -> bool:
    """Whether some order of the axes has neither gaps nor overlaps."""
    expected = 1
    for axis in reversed(order_of(strides)):
        if is_known(shape[axis] == 1):
            continue
        if not is_known(strides[axis] == expected):
            return False
        expected = expected * shape[axis]
    return True


def is_view(node: Node) -> bool:
    """Whether its result shares the memory of its first argument."""
    if not node.args or not isinstance(node.args[0], Node):
        return False
    if node.target is operator.getitem:
        return is_view(node.args[0])
    return node.target is torch.ops.aten._unsafe_view.default or bool(
        getattr(node.target, "is_view", False)
    )


def base_of(node: Node) -> Node:
    while is_view(node):
        node = node.args[0]
    return node


def mutates(node: Node) -> bool:
    return isinstance(node.target, torch._ops.OpOverload) and node.target._schema.is_mutable
