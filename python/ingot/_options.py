"""The options of a compilation, and the steps that take them."""

from __future__ import annotations

import enum
import os
from dataclasses import dataclass
from typing import TYPE_CHECKING, Literal, TypedDict, TypeVar

from ingot import _runtime
from ingot._ranks import Communicator, Sharding, handle_of, shard

if TYPE_CHECKING:
    from ingot import _compiler

Path = str | os.PathLike[str]
Target = Literal["cpu", "cuda", "cuda-sim"]
Fusion = Literal["none", "vertical", "all"]
Precision = Literal["source", "bf16", "f16"]
Format = Literal["text", "json", "html"]
Choice = TypeVar("Choice", bound=enum.Enum)


class Keywords(TypedDict, total=False):
    target: Target
    threads: int | None
    cpu: str | None
    gpu: str | None
    machine: Path | None
    fusion: Fusion
    tf32: bool
    cache: bool
    tune: bool
    precision: Precision
    sharding: Sharding | None
    comm: Communicator | None


def thread_count(threads: int | None) -> int:
    """The count as the C API takes it."""
    if threads is not None and not 1 <= threads <= 1024:
        raise ValueError(f"threads must be from 1 to 1024, not {threads}")
    return threads or 0


def choose(choices: type[Choice], name: str, keyword: str) -> Choice:
    if name not in choices.__members__:
        raise ValueError(f"{keyword} must be one of {', '.join(choices.__members__)}, not {name!r}")
    return choices[name]


@dataclass(frozen=True)
class Options:
    """The compiler is imported only where it is used: loading and calling a model need no LLVM."""

    target: Target = "cpu"
    threads: int | None = None
    cpu: str | None = None
    gpu: str | None = None
    machine: Path | None = None
    fusion: Fusion = "all"
    tf32: bool = False
    cache: bool = True
    tune: bool = False
    precision: Precision = "source"
    sharding: Sharding | None = None
    comm: Communicator | None = None

    def artifacts(self, *graphs: _compiler.Graph) -> list[_compiler.Artifact]:
        from ingot import _compiler

        return _compiler.compile([shard(x, self.sharding) for x in graphs], self._native())

    def compile(self, *graphs: _compiler.Graph) -> list[_runtime.Model]:
        threads = thread_count(self.threads)
        communicator = handle_of(self.comm)
        artifacts = self.artifacts(*graphs)
        return [_runtime.load_bytes(memoryview(x), threads, communicator) for x in artifacts]

    def explain(self, graph: _compiler.Graph, format: Format) -> str:
        from ingot import _compiler

        graph = shard(graph, self.sharding)
        return _compiler.explain(graph, self._native(), choose(_compiler.Format, format, "format"))

    def _native(self) -> _compiler.Options:
        from ingot import _compiler

        return _compiler.Options(
            choose(_compiler.Device, self.target, "target"),
            "" if self.cpu == "native" else self.cpu or "",
            self.gpu or "",
            os.fspath(self.machine or ""),
            choose(_compiler.Fusion, self.fusion, "fusion"),
            bool(self.tf32),
            bool(self.cache),
            thread_count(self.threads),
            bool(self.tune),
            choose(_compiler.Precision, self.precision, "precision"),
            -1 if self.comm is None else self.comm.Get_rank(),
        )
