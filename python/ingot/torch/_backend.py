"""Has AOTAutograd turn a graph of Dynamo's into graphs of ATen ops, and compiles those."""

import functools
import time
from collections.abc import Callable, Mapping, Sequence
from typing import Any

import torch
from torch._dynamo.backends.common import aot_autograd
from torch._functorch import config
from torch._functorch.partitioners import min_cut_rematerialization_partition
from torch._subclasses.fake_tensor import unset_fake_temporarily

from ingot.torch._channels_last import move_channels_last
from ingot.torch._decompositions import decompositions
from ingot.torch._plan import Plan
from ingot.torch._program import Program
from ingot.torch._report import REPORTS, GraphReport
from ingot.torch._settings import Settings


def compile_aten(
    kind: str, settings: Settings, module: torch.fx.GraphModule, _: object
) -> Callable[[list[Any]], Any]:
    start = time.perf_counter()
    if kind == "inference":
        move_channels_last(module.graph)
    plan = Plan(module.graph, settings)
    with unset_fake_temporarily():
        program = Program(module, plan, settings)
    seconds = time.perf_counter() - start
    REPORTS.append(GraphReport(kind, plan.ops, plan.fallbacks, seconds, program.explanations))
    return program.function


def partition(joint: torch.fx.GraphModule, inputs: object, **options: Any) -> Any:
    move_channels_last(joint.graph)
    # A view costs the backward graph nothing, but one that is saved may have gaps.
    with config.patch(recompute_views=True):
        return min_cut_rematerialization_partition(joint, inputs, **options)


def compilers(settings: Settings) -> dict[str, Any]:
    """The keywords of AOTAutograd."""
    return {
        "fw_compiler": functools.partial(compile_aten, "forward", settings),
        "bw_compiler": functools.partial(compile_aten, "backward", settings),
        "inference_compiler": functools.partial(compile_aten, "inference", settings),
        "partition_fn": partition,
        "decompositions": decompositions(),
        "keep_inference_input_mutations": True,
    }


def backend(
    graph: torch.fx.GraphModule,
    inputs: Sequence[Any],
    *,
    options: Mapping[str, Any] | None = None,
    mode: str | None = None,
) -> Callable[..., Any]:
    """What `backend="ingot"` names."""
    if mode is not None:
        raise ValueError(f"Ingot has no mode {mode!r}; it takes options")
    compiled: Callable[..., Any] = aot_autograd(**compilers(Settings.read(options or {})))(
        graph, inputs
    )
    return compiled
