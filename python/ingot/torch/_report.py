"""What became of each graph that PyTorch handed over."""

from collections.abc import Mapping
from dataclasses import dataclass


@dataclass(frozen=True)
class Fallback:
    """An op that PyTorch runs, `count` times in one graph."""

    op: str
    reason: str
    count: int


@dataclass(frozen=True)
class GraphReport:
    kind: str
    """`forward`, `backward` or `inference`."""
    ops: Mapping[str, int]
    """Those that Ingot compiled, with their counts."""
    fallbacks: tuple[Fallback, ...]
    seconds: float
    explanations: tuple[str, ...]
    """With the option `explain`, the kernels of each stretch between two of PyTorch's ops."""

    def __str__(self) -> str:
        lines = [f"{self.kind}: {sum(self.ops.values())} ops compiled in {self.seconds:.2f} s"]
        lines += [f"  PyTorch runs {x.count} {x.op}: {x.reason}" for x in self.fallbacks]
        return "\n".join([*lines, *self.explanations])


REPORTS: list[GraphReport] = []


def report(*, clear: bool = False) -> list[GraphReport]:
    """The graphs that this process has compiled, oldest first. `clear` then forgets them."""
    reports = REPORTS.copy()
    if clear:
        del REPORTS[: len(reports)]
    return reports
