"""Cuts a graph into steps: ops that PyTorch runs, and regions that Ingot compiles."""

import operator
from collections import Counter
from dataclasses import dataclass, field

import torch
from torch.fx import Graph, Node

from ingot.torch._builder import Builder
from ingot.torch._lowering import COPY_IN_PLACE, lower, operands_of
from ingot.torch._meta import SYMBOLIC, example, is_view, mutates, tensors_in
from ingot.torch._refusals import Judge
from ingot.torch._report import Fallback
from ingot.torch._rules import RULES
from ingot.torch._settings import Settings
from ingot.torch._sizes import Symbols


@dataclass(eq=False)
class Region:
    device: torch.device
    updates: list[Node] = field(default_factory=list)
    results: dict[Node, None] = field(default_factory=dict)
    """Those that a later step needs in memory."""
    builder: Builder | None = None


class Plan:
    """Ops keep their order, except that one of PyTorch's goes ahead of a region it does not need.

    A view belongs to no region. Each one that reads it repeats it, and so does PyTorch.
    """

    def __init__(self, graph: Graph, settings: Settings) -> None:
        self.symbols = Symbols()
        self.steps: list[Node | Region] = []
        self.views: set[Node] = set()
        self._homes: dict[Node, Region] = {}
        self._open: Region | None = None
        self._reasons: Counter[tuple[str, str]] = Counter()
        self._positions = {node: position for position, node in enumerate(graph.nodes)}
        judge = Judge(graph, self.symbols, settings)
        for node in graph.nodes:
            self._place(node, judge)
        # A step of an optimizer has its learning rate as a literal, and comes again with the next.
        passes_floats = any(map(mutates, graph.nodes))
        for step in reversed(self.steps):
            if isinstance(step, Region) and (step.results or step.updates):
                step.builder = self._build(step, passes_floats)

    @property
    def ops(self) -> dict[str, int]:
        targets = (
            node.target for node in self._positions if node in self._homes or node in self.views
        )
        return dict(Counter(str(target) for target in targets if target is not operator.getitem))

    @property
    def fallbacks(self) -> tuple[Fallback, ...]:
        return tuple(Fallback(*key, count) for key, count in self._reasons.items())

    def _place(self, node: Node, judge: Judge) -> None:
        value = example(node)
        parent = node.args[0] if node.target is operator.getitem else None
        if node.op != "call_function":
            self._leave_to_pytorch(node)
        elif isinstance(value, SYMBOLIC) and self.symbols.knows(value):
            pass
        elif parent in self._homes:
            self._homes[node] = self._homes[parent]
        elif parent in self.views:
            self.views.add(node)
        elif parent:
            self._leave_to_pytorch(node)
        elif reason := judge.objection_to(node):
            if any(tensors_in(example(x)) for x in [node, *node.all_input_nodes]):
                self._reasons[str(node.target), reason] += 1
            self._leave_to_pytorch(node)
        elif is_view(node):
            self.views.add(node)
        else:
            self._join_region(node, tensors_in(value)[0].device)

    def _close_region(self) -> None:
        if self._open:
            self.steps.append(self._open)
        self._open = None

    def _join_region(self, node: Node, device: torch.device) -> None:
        if not self._open or self._open.device != device:
            self._close_region()
            self._open = Region(device)
        self._homes[node] = self._open
        if node.target is COPY_IN_PLACE:
            self._open.updates.append(node)

    def _leave_to_pytorch(self, node: Node) -> None:
        homes = [self._store(operand) for operand in node.all_input_nodes]
        has_effect = node.op == "output" or mutates(node)
        if has_effect or self._open in homes:
            self._close_region()
        self.steps.append(node)
        self.symbols.learn(node)

    def _store(self, node: Node) -> Region | None:
        """Has the region that computes a node, if any, write it to memory."""
        while node in self.views:
            node = node.args[0]
        home = self._homes.get(node)
        if home and node.target is not COPY_IN_PLACE:
            home.results[node] = None
        return home

    def _computes(self, region: Region, node: Node) -> bool:
        if self._homes.get(node) is region:
            return True
        is_filled = node in self._homes and not operands_of(node)
        is_free = node in self.views or (is_filled and not RULES[node.target].is_random)
        return is_free and tensors_in(example(node))[0].device == region.device

    def _build(self, region: Region, passes_floats: bool) -> Builder:
        members: set[Node] = set()
        pending = [*region.results, *region.updates]
        while pending:
            node = pending.pop()
            if node not in members:
                members.add(node)
                pending += [x for x in operands_of(node) if self._computes(region, x)]
        builder = Builder(self.symbols, passes_floats)
        values = lower(builder, sorted(members, key=self._positions.__getitem__))
        for node in sorted(region.results, key=self._positions.__getitem__):
            builder.write(node, values[node])
        for port in builder.inputs:
            if port.kind == "tensor":
                self._store(port.source)
        return builder
