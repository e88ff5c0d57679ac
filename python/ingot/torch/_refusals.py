"""Decides which ops PyTorch must run, and says why."""

import operator
from collections import defaultdict

import torch
from torch.fx import Graph, Node

from ingot.torch._builder import Builder
from ingot.torch._faster import require_faster
from ingot.torch._lowering import COPY_IN_PLACE, lower, operands_of
from ingot.torch._meta import (
    DTYPES,
    UnsupportedError,
    base_of,
    example,
    is_dense,
    is_known,
    is_view,
    require,
    tensors_in,
)
from ingot.torch._rules import RULES
from ingot.torch._settings import Settings
from ingot.torch._sizes import Symbols

aten = torch.ops.aten
ADDRESSING = aten.as_strided.default, aten.as_strided_scatter.default
# Their results have a copy of the whole storage that their first operand lies in.
SCATTERS = aten.select_scatter.default, aten.slice_scatter.default, aten.as_strided_scatter.default


def _require_plain(node: Node, symbols: Symbols) -> None:
    results = tensors_in(example(node))
    operands = [example(x) for x in operands_of(node)]
    require(results and all(isinstance(x, torch.Tensor) for x in operands), "it has no shapes")
    for tensor in results + operands:
        require(tensor.dtype in DTYPES, f"it has {str(tensor.dtype).removeprefix('torch.')}")
        require(tensor.layout == torch.strided and not tensor.is_neg(), "a tensor is not plain")
        require(tensor.device.type in ("cpu", "cuda"), f"it is on {tensor.device.type}")
        is_number = tensor.ndim == 0 and tensor.is_cpu and tensor is not results[0]
        require(tensor.device == results[0].device or is_number, "it spans two devices")
    require(len({x.device for x in results}) == 1, "it spans two devices")
    require(not node.kwargs.get("pin_memory"), "it pins memory")
    if not is_view(node):
        strides = (stride for tensor in results for stride in tensor.stride())
        require(all(map(symbols.knows, strides)), "a stride depends on data")


class Judge:
    """Must be asked about the nodes in their order."""

    def __init__(self, graph: Graph, symbols: Symbols, settings: Settings) -> None:
        self._symbols, self._settings = symbols, settings
        self._trial = Builder(symbols, passes_floats=False)
        self._refused: set[Node] = set()
        self._readers: dict[Node, list[Node]] = defaultdict(list)
        for node in graph.nodes:
            if node.op != "output":
                for operand in node.all_input_nodes:
                    self._readers[base_of(operand)].append(node)

    def objection_to(self, node: Node) -> str | None:
        try:
            self._require_supported(node)
        except UnsupportedError as error:
            self._refused.add(node)
            return str(error)
        return None

    def _require_supported(self, node: Node) -> None:
        if node.target is operator.getitem:
            return
        require_faster(node, self._settings)
        require(node.target in RULES, "Ingot lacks it")
        _require_plain(node, self._symbols)
        if node.target is COPY_IN_PLACE:
            self._require_last_reader(node)
        if node.target is aten.as_strided.default and node.args[3:]:
            is_seen = self._owns_storage(node)
            require(is_seen, "its offset counts from a storage that Ingot does not see")
        if node.target in SCATTERS and any(x.target in ADDRESSING for x in self._readers[node]):
            operand = example(node.args[0])
            is_whole = is_dense(operand.shape, operand.stride()) and self._owns_storage(node)
            is_first = is_known(operand.storage_offset() == 0)
            require(is_whole and is_first, "its result must lie in a larger storage")
        try:
            lower(self._trial, [node])
            self._trial.graph.check()
        except (ValueError, UnsupportedError) as error:
            self._trial = Builder(self._symbols, passes_floats=False)
            raise UnsupportedError(str(error).split("): ", 1)[-1]) from None

    def _owns_storage(self, node: Node) -> bool:
        while node not in self._refused and (is_view(node) or node.target in SCATTERS):
            node = node.args[0]
        return node.op == "call_function" and node not in self._refused

    def _require_last_reader(self, node: Node) -> None:
        """All ops of one Ingot graph read the old value, and through one tensor."""
        target = node.args[0]
        tensor, readers = example(target), self._readers[target]
        require(target.op == "placeholder" and readers[-1] is node, "its target is used later")
        require(all(user.op == "output" for user in node.users), "its target is used later")
        require(is_dense(tensor.shape, tensor.stride()), "its target has gaps")
        is_shared = any(x in self._refused and is_view(x) for x in readers)
        require(not is_shared, "PyTorch holds a view of its target")
