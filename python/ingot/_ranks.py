"""Shardings and communicators, as the bindings take them."""

from __future__ import annotations

import importlib
import json
import operator
import os
import pathlib
from collections.abc import Mapping
from typing import TYPE_CHECKING, Any, Protocol

if TYPE_CHECKING:
    from ingot import _compiler

Sharding = Mapping[str, Any] | str | os.PathLike[str]


class Communicator(Protocol):
    """One of mpi4py's."""

    def Get_rank(self) -> int: ...


def handle_of(comm: Communicator | None) -> int:
    """Its `MPI_Comm`, or 0 for the world."""
    if comm is None:
        return 0
    mpi = importlib.import_module("mpi4py.MPI")
    vendor = mpi.get_vendor()[0]
    if vendor != "Open MPI":
        raise ValueError(f"Ingot needs Open MPI, and this mpi4py uses {vendor}")
    if not isinstance(comm, mpi.Intracomm) or not comm:
        raise TypeError(f"comm must be an intracommunicator of mpi4py, not {comm!r}")
    return int(mpi._handleof(comm))


def shard(graph: _compiler.Graph, sharding: Sharding | None) -> _compiler.Graph:
    if isinstance(sharding, Mapping):
        graph.shard(json.dumps(dict(sharding), default=operator.index).encode(), "sharding")
    elif sharding is not None:
        graph.shard(pathlib.Path(sharding).read_bytes(), os.fspath(sharding))
    return graph
