import os
from collections.abc import Sequence
from typing import Any, final

import numpy.typing as npt

from ingot._signature import TensorSpec

version: str

@final
class Array:
    """An output that is bfloat16, or on a GPU."""

    @property
    def dtype(self) -> str: ...
    @property
    def shape(self) -> tuple[int, ...]: ...
    def __dlpack__(self, *, stream: int | None = None, **rest: Any) -> Any: ...
    def __dlpack_device__(self) -> tuple[int, int]: ...
    def __array__(self, dtype: Any = None, copy: bool | None = None) -> npt.NDArray[Any]: ...

@final
class Model:
    """A compiled graph. Call it with its inputs."""

    @property
    def name(self) -> str: ...
    @property
    def target(self) -> str: ...
    @property
    def inputs(self) -> tuple[TensorSpec, ...]: ...
    @property
    def outputs(self) -> tuple[TensorSpec, ...]: ...
    def __call__(self, /, *inputs: Any, **named: Any) -> list[Any]: ...
    def run(
        self,
        inputs: Sequence[Any],
        outputs: Sequence[Any] | None = None,
        *,
        stream: int | None = None,
    ) -> list[Any]:
        """Calls the model, perhaps into given outputs or on a CUDA stream."""

    def save(self, path: str | os.PathLike[str]) -> None:
        """Writes a .ingot file."""

@final
class TorchModel:
    def __init__(
        self,
        artifact: memoryview,
        ports: Sequence[tuple[Any, Sequence[int]]],
        omp_parallel: int,
        omp_thread_number: int,
        /,
    ) -> None: ...
    def run(self, tensors: list[Any], threads: int, stream: int | None, /) -> None: ...

def describe(array: Any, /) -> tuple[str, tuple[int, ...]]: ...
def flat_key(arguments: tuple[Any, ...], /) -> bytes | None: ...
def load_file(
    path: str | os.PathLike[str], threads: int, verify_weights: bool, communicator: int, /
) -> Model: ...
def load_bytes(artifact: memoryview, threads: int, communicator: int, /) -> Model: ...
