"""Gives convolutions, and the ops between them, tensors whose channels are last in memory.

Ingot's kernels and PyTorch's compute in that layout, and would otherwise convert every operand and
result. The graph's own results, and the operands of ops that may depend on strides, are converted
back.
"""

import operator
from typing import Any

import torch
from torch.fx import Graph, Node

from ingot.torch._meta import SYMBOLIC, example, hint, is_dense, memory_order, tensors_in
from ingot.torch._onednn import breaks_with_channels_last
from ingot.torch._rules import RULES

aten = torch.ops.aten
CONVOLUTIONS = (aten.convolution.default, aten.convolution_backward.default)
CHANNELS_LAST = [0, 2, 3, 1]


def _is_image(value: Any) -> bool:
    return isinstance(value, torch.Tensor) and value.ndim == 4


def _turned(value: Any) -> Any:
    if isinstance(value, list | tuple):
        return type(value)(map(_turned, value))
    if not _is_image(value):
        return value
    _, channels, height, width = value.shape
    with value.fake_mode:
        strides = height * width * channels, 1, width * channels, channels
        return value.new_empty_strided(value.shape, strides)


def _is_turned(value: torch.Tensor) -> bool:
    moving = [axis for axis in memory_order(value) if hint(value.shape[axis]) > 1]
    is_ordered = moving == [axis for axis in CHANNELS_LAST if axis in moving]
    return is_ordered and is_dense(value.shape, value.stride())


def _convolves(node: Node) -> bool:
    if node.target not in CONVOLUTIONS:
        return False
    x, weight = map(example, node.args[node.target is CONVOLUTIONS[1] :][:2])
    is_native = x.is_cpu and x.dtype in (torch.float32, torch.bfloat16)
    return bool(_is_image(x) and is_native and x.layout == weight.layout == torch.strided)


class _Rewriter:
    def __init__(self, graph: Graph) -> None:
        self.graph = graph
        self.originals: dict[Node, Any] = {}
        """What the nodes that were turned used to give."""
        self.copies: dict[tuple[Node, bool], Node] = {}

    def convert(self, user: Node, operand: Node, turns: bool) -> None:
        if (operand, turns) not in self.copies:
            layout = torch.channels_last if turns else torch.contiguous_format
            with self.graph.inserting_before(user):
                copy = self.graph.call_function(
                    aten.clone.default, (operand,), {"memory_format": layout}
                )
            value = _turned(example(operand)) if turns else self.originals[operand]
            copy.meta = user.meta | {"val": value}
            copy.meta.pop("tensor_meta", None)
            self.copies[operand, turns] = copy
        user.replace_input_with(operand, self.copies[operand, turns])

    def turn(self, node: Node) -> None:
        self.originals[node] = example(node)
        node.meta["val"] = _turned(example(node))
        node.meta.pop("tensor_meta", None)

    def visit(self, node: Node) -> None:
        turned = [x for x in node.all_input_nodes if x in self.originals]
        rule, value = RULES.get(node.target), example(node)
        images = list(filter(_is_image, tensors_in(value)))
        can_turn = all(memory_order(x) == [0, 1, 2, 3] for x in tensors_in(value) if x.ndim >= 4)
        can_turn = can_turn and not breaks_with_channels_last(node)
        if node.target is operator.getitem:
            if turned and images:
                self.turn(node)
        elif _convolves(node) and can_turn:
            for operand in node.all_input_nodes:
                if _is_image(example(operand)) and not _is_turned(example(operand)):
                    self.convert(node, operand, turns=True)
            self.turn(node)
        elif rule and rule.ignores_strides and can_turn:
            if turned and images:
                self.turn(node)
        elif not isinstance(value, SYMBOLIC):
            for operand in turned:
                self.convert(node, operand, turns=False)


def move_channels_last(graph: Graph) -> None:
    if any(map(_convolves, graph.nodes)):
        rewriter = _Rewriter(graph)
        for node in list(graph.nodes):
            rewriter.visit(node)
