"""The engines. Each module has a `prepare`, and is imported only by the process that times it."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

PEERS = {
    "eager": "pytorch",
    "inductor": "pytorch",
    "autotuned": "pytorch",
    "xla": "xla",
    "ort": "onnx_runtime",
}
OURS = dict.fromkeys(("ingot", "primitives", "dynamic", "tuned", "baseline"), "ours")
MODULES = OURS | PEERS
CPU_ONLY, GPU_ONLY = {"ort", "tuned"}, {"autotuned"}


@dataclass(frozen=True)
class Prepared:
    call: Callable[[], Any]
    """Runs the workload once. On a GPU it only queues the work."""
    as_numpy: Callable[[Any], list[Any]]
    """The results of a call, the updated inputs first."""
    compile_seconds: float | None = None
