"""Times sorts, scans, scatters and sparse products beside PyTorch and NumPy or SciPy.

Each engine runs in a process of its own, in turn. It prints the better peer's time over Ingot's.
"""

import argparse
import contextlib
import os
import statistics
import sys
import time
import warnings
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
from scipy import sparse

sys.path.append(str(Path(__file__).parents[1] / "suite"))
from worker import Failure, Worker

ENGINES = "ingot", "numpy", "pytorch"
SIZES = 10**4, 10**5, 10**6, 10**7
K, BINS, ROW, WIDTH, ENTRIES = 10, 100, 1000, 32, 20


def make_inputs(case: str, size: int) -> tuple[Any, ...]:
    """`size` counts the elements, the updates or the stored entries."""
    random = np.random.default_rng(0)
    x = random.standard_normal(size, np.float32)
    if case.startswith("CSR"):
        side = size // ENTRIES
        a = sparse.csr_array(
            (x, tuple(random.integers(0, side, (2, size), np.int32))), (side, side)
        )
        return a, random.standard_normal((side, WIDTH) if "matrix" in case else side, np.float32)
    if case.startswith("scatter"):
        updates = x.reshape(-1, 20) if "rows" in case else x
        table = np.zeros((len(updates) // 10, *updates.shape[1:]), np.float32)
        return table, random.integers(0, len(table), len(updates)), updates
    return (x.reshape(-1, ROW) if "rows" in case else x,)


def top_of_numpy(x: Any) -> Any:
    some = np.argpartition(x, -K)[..., -K:]
    values = np.take_along_axis(x, some, -1)
    order = np.argsort(-values)
    return np.take_along_axis(values, order, -1), np.take_along_axis(some, order, -1)


def added_by_numpy(table: Any, indices: Any, updates: Any) -> Any:
    np.add.at(result := table.copy(), indices, updates)
    return result


NUMPY: dict[str, Callable[..., Any]] = {
    "sort": np.sort,
    "argsort": np.argsort,
    "top-k": top_of_numpy,
    "scan": lambda x: np.cumsum(x, -1),
    "scatter-add": added_by_numpy,
    "histogram": lambda x: np.histogram(x, BINS, (-3, 3)),
    "CSR": lambda a, x: a @ x,
}
CASES = [
    *("sort", "sort rows", "argsort", "argsort rows", "top-k", "top-k rows", "scan", "scan rows"),
    *("scatter-add", "scatter-add rows", "histogram", "CSR vector", "CSR matrix"),
]


def with_ingot(kind: str, threads: int) -> Callable[..., Any]:
    import ingot

    own = {"top-k": lambda x: ingot.ops.TopK(x, k=K), "scatter-add": ingot.ops.TensorScatterAdd}
    return ingot.jit((NUMPY | own)[kind], threads=threads)


def with_pytorch(kind: str, inputs: tuple[Any, ...], threads: int) -> Callable[[], Any]:
    import torch

    def convert(x: Any) -> Any:
        if isinstance(x, np.ndarray):
            return torch.from_numpy(x)
        warnings.simplefilter("ignore")
        return torch.sparse_csr_tensor(*map(convert, (x.indptr, x.indices, x.data)), x.shape)

    torch.set_num_threads(threads)
    functions: dict[str, Callable[..., Any]] = {
        "sort": torch.sort,
        "argsort": torch.argsort,
        "top-k": lambda x: torch.topk(x, K),
        "scan": lambda x: torch.cumsum(x, -1),
        "scatter-add": lambda table, indices, updates: table.index_add(0, indices, updates),
        "histogram": lambda x: torch.histc(x, BINS, -3, 3),
        "CSR": torch.matmul,
    }
    tensors = list(map(convert, inputs))
    return lambda: functions[kind](*tensors)


class Server:
    def __init__(self, engine: str, threads: int) -> None:
        self.engine, self.threads = engine, threads

    def prepare(self, case: str, size: int) -> Any:
        """Gives some of the first result, for comparison."""
        kind, inputs = case.split()[0], make_inputs(case, size)
        if self.engine == "pytorch":
            self.call = with_pytorch(kind, inputs, self.threads)
        else:
            function = with_ingot(kind, self.threads) if self.engine == "ingot" else NUMPY[kind]
            self.call = lambda: function(*inputs)
        result = self.call()
        first = np.asarray(result[0] if isinstance(result, tuple) else result)
        # The peers order ties as they like.
        return (np.take_along_axis(inputs[0], first, -1) if kind == "argsort" else first).ravel()[
            :5000
        ]

    def sample(self) -> float:
        calls, start = 0, time.perf_counter()
        while (elapsed := time.perf_counter() - start) < 0.03:
            self.call()
            calls += 1
        return elapsed / calls


def measure(workers: list[Worker], case: str, size: int, rounds: int) -> list[float]:
    results = [worker.ask("prepare", case, size) for worker in workers]
    for result in results:
        if isinstance(result, Failure):
            raise RuntimeError(result.reason)
    np.testing.assert_allclose(results[0], results[1], 1e-3, 1e-3)
    samples = [[worker.ask("sample") for worker in workers] for _ in range(rounds)]
    return [statistics.median(times) for times in zip(*samples, strict=True)]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--cases", nargs="+", choices=CASES, default=CASES)
    parser.add_argument("--threads", type=int, default=len(os.sched_getaffinity(0)))
    parser.add_argument("--rounds", type=int, default=5)
    options = parser.parse_args()
    print(f"| Case | {' | '.join(f'{size:,}' for size in SIZES)} |\n|---|{'--:|' * len(SIZES)}")
    with contextlib.ExitStack() as stack:
        workers = [Worker(Server, engine, options.threads) for engine in ENGINES]
        for worker in workers:
            stack.callback(worker.close)
        for case in options.cases:
            cells = []
            for size in SIZES:
                ours, *theirs = measure(workers, case, size, options.rounds)
                cells.append(f"{min(theirs) / ours:.2f} ({1e6 * ours:,.0f} µs)")
            print(f"| {case} | {' | '.join(cells)} |", flush=True)


if __name__ == "__main__":
    main()
