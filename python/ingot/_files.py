"""From a graph file or an artifact to a model."""

from __future__ import annotations

import os
from collections.abc import Mapping
from typing import TYPE_CHECKING, Unpack

from ingot import _runtime
from ingot._options import Format, Keywords, Options, Path, thread_count
from ingot._ranks import Communicator, handle_of

if TYPE_CHECKING:
    from ingot import _compiler


def _require_readable(path: Path) -> None:
    """Raises Python's own errors, such as FileNotFoundError."""
    open(os.fspath(path), "rb").close()


def _read_graph(path: Path, dims: Mapping[str, int] | None) -> _compiler.Graph:
    from ingot import _compiler

    _require_readable(path)
    return _compiler.Graph.load(path, dict(dims or {}))


def compile(
    path: Path, *, dims: Mapping[str, int] | None = None, **options: Unpack[Keywords]
) -> _runtime.Model:
    """Compiles a graph file. `dims` fixes named sizes; the options are those of `ingot compile`."""
    return Options(**options).compile(_read_graph(path, dims))[0]


def explain(
    path: Path,
    *,
    format: Format = "text",
    dims: Mapping[str, int] | None = None,
    **options: Unpack[Keywords],
) -> str:
    """The kernels of a graph file, and why each boundary is there."""
    return Options(**options).explain(_read_graph(path, dims), format)


def load(
    path: Path,
    *,
    threads: int | None = None,
    verify_weights: bool = False,
    comm: Communicator | None = None,
) -> _runtime.Model:
    """Loads a `.ingot` file. It holds machine code: trust it as you would a shared library."""
    _require_readable(path)
    return _runtime.load_file(path, thread_count(threads), verify_weights, handle_of(comm))
