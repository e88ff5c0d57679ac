"""Compiles regions, and runs them on PyTorch's own threads or stream."""

import ctypes
import functools
from collections.abc import Callable
from typing import Any

import torch

from ingot import _compiler, _runtime
from ingot.torch._builder import Builder
from ingot.torch._settings import Settings

Launch = Callable[[list[Any]], None]


@functools.cache
def _openmp() -> tuple[int, int]:
    """The entry points of whichever OpenMP runtime PyTorch has loaded; zeros if it has none."""
    if not torch.backends.openmp.is_available():
        return 0, 0
    library = ctypes.CDLL(torch._C.__file__)
    fork, rank = library.GOMP_parallel, library.omp_get_thread_num
    return ctypes.cast(fork, ctypes.c_void_p).value or 0, ctypes.cast(
        rank, ctypes.c_void_p
    ).value or 0


def _load(device: torch.device, builder: Builder, artifact: _compiler.Artifact) -> Launch:
    ports = [(port.dtype, port.order) for port in builder.inputs + builder.outputs]
    if device.type == "cpu":
        model = _runtime.TorchModel(memoryview(artifact), ports, *_openmp())

        def run_on_cpu(tensors: list[Any]) -> None:
            model.run(tensors, torch.get_num_threads(), None)

        return run_on_cpu

    with torch.cuda.device(device):
        torch.cuda.synchronize()  # It makes the device's context current.
        model = _runtime.TorchModel(memoryview(artifact), ports, 0, 0)

    def run_on_gpu(tensors: list[Any]) -> None:
        model.run(tensors, 1, torch.cuda.current_stream(device).cuda_stream)

    return run_on_gpu


def load_all(regions: list[tuple[torch.device, Builder]], settings: Settings) -> list[Launch]:
    launches: dict[Builder, Launch] = {}
    for device in {device for device, _ in regions}:
        builders = [builder for own, builder in regions if own == device]
        artifacts = settings.options_for(device).artifacts(*(x.graph for x in builders))
        for builder, artifact in zip(builders, artifacts, strict=True):
            launches[builder] = _load(device, builder, artifact)
    return [launches[builder] for _, builder in regions]
