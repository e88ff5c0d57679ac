"""Applies the rules to nodes."""

import operator
from collections.abc import Iterable
from typing import Any

import torch
from torch.fx import Node, map_arg

from ingot.torch._builder import Builder
from ingot.torch._meta import DTYPES, SYMBOLIC, example
from ingot.torch._rules import RULES, Op
from ingot.torch._value import Value

COPY_IN_PLACE = torch.ops.aten.copy_.default


def operands_of(node: Node) -> list[Node]:
    """The tensors whose elements its rule reads."""
    found: list[Node] = []
    rule = RULES.get(node.target)
    map_arg(
        (node.args[1:] if rule and rule.ignores_first else node.args, node.kwargs), found.append
    )
    return [x for x in dict.fromkeys(found) if not isinstance(example(x), SYMBOLIC)]


def _conform(builder: Builder, value: Any, expected: Any) -> Any:
    """Rules leave the last cast and reshape to this."""
    if value is None or expected is None:
        return None
    if isinstance(value, Value):
        return value.to(DTYPES[expected.dtype]).reshape(list(map(builder.size, expected.shape)))
    return [_conform(builder, *pair) for pair in zip(value, expected, strict=True)]


def lower(builder: Builder, nodes: Iterable[Node]) -> dict[Node, Any]:
    """Gives the value of each. What they read from other nodes becomes inputs."""
    values: dict[Node, Any] = {}

    def argument(node: Node) -> Any:
        return values.get(node, example(node))

    for node in nodes:
        for operand in operands_of(node):
            if operand not in values:
                values[operand] = builder.read(operand)
        if node.target is operator.getitem:
            values[node] = values[node.args[0]][node.args[1]]
            continue
        expected = example(node.args[0] if node.target is COPY_IN_PLACE else node)
        builder.origin = node.target, node.stack_trace
        op = Op(builder, expected, map_arg(node.args, example))
        arguments, keywords = map_arg((node.args, node.kwargs), argument)
        result = RULES[node.target].build(op, *arguments, **keywords)
        values[node] = _conform(builder, result, expected)
        if node.target is COPY_IN_PLACE:
            builder.overwrite(node.args[0], values[node])
    return values
