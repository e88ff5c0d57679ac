"""Times data-parallel steps on the ranks of a job: mpirun -n 2 python benchmarks/sharding.py

Every rank has one thread. The variants take turns, and each figure is a median over the rounds.
"""

import argparse
import functools
import json
import statistics
import sys
import time
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any

import ingot
import numpy as np
from mpi4py import MPI

HERE = Path(__file__).parent
sys.path += [str(HERE / "suite"), str(HERE.parent / "examples/sharding")]
import data_parallel  # noqa: E402
from tensors import resnet_shapes  # noqa: E402

WORLD = MPI.COMM_WORLD
Call = Callable[[], object]


def time_in_turn(calls: Mapping[str, Call], rounds: int) -> dict[str, float]:
    """In microseconds, until the last rank has finished."""

    def sample(call: Call, repeats: int) -> float:
        WORLD.Barrier()
        start = time.perf_counter()
        for _ in range(repeats):
            call()
        return float(WORLD.allreduce(time.perf_counter() - start, MPI.MAX)) * 1e6 / repeats

    repeats = {name: int(3e4 / min(sample(c, 1), sample(c, 1))) + 1 for name, c in calls.items()}
    samples = [{name: sample(c, repeats[name]) for name, c in calls.items()} for _ in range(rounds)]
    return {name: statistics.median(one[name] for one in samples) for name in calls}


def descend(samples: list[Any], parameters: list[Any]) -> None:
    """The gradients are sums over the batch, and cheap, so that the exchange stands out."""
    for sample, parameter in zip(samples, parameters, strict=True):
        parameter -= 0.01 * (sample * sample).sum(axis=0)


def exchange_gradients(width: int, classes: int, rounds: int) -> str:
    sizes = [int(np.prod(shape)) for shape in resnet_shapes(width, classes)]
    parameters = [np.zeros(size, np.float32) for size in sizes]
    shares = [np.ones((1, size), np.float32) for size in sizes]
    whole = [np.broadcast_to(share, (WORLD.size, share.size)) for share in shares]
    tensors = {f"samples[{i}]": ["data", None] for i in range(len(sizes))}
    sharding = {"mesh": {"data": WORLD.size}, "tensors": tensors}
    calls: dict[str, Call] = {}
    counts = []
    for fusion in "all", "vertical":
        options: dict[str, Any] = {"threads": 1, "fusion": fusion, "dynamic": False}
        together = ingot.jit(descend, sharding=sharding, comm=WORLD, **options)
        alone = ingot.jit(descend, **options).compile(shares, parameters)
        calls[fusion] = functools.partial(together.compile(whole, parameters), *shares, *parameters)
        calls[f"{fusion} alone"] = functools.partial(alone, *shares, *parameters)
        report = json.loads(together.explain(whole, parameters, format="json"))
        counts.append(len(report["collectives"]))
    micros = time_in_turn(calls, rounds)
    merged, each = (micros[name] - micros[f"{name} alone"] for name in ("all", "vertical"))
    return (
        f"| {4 * sum(sizes) / 1e6:.2f} MB | {merged:,.0f} µs in {counts[0]} "
        f"| {each:,.0f} µs in {counts[1]} | {each / merged:.2f} |"
    )


def scale_example(rounds: int) -> str:
    x, target, weights, biases = problem = data_parallel.make_problem()
    sharding = data_parallel.sharding_for(WORLD.size)
    shared = ingot.jit(data_parallel.step, threads=1, sharding=sharding, comm=WORLD)
    alone = ingot.jit(data_parallel.step, threads=1, dynamic=False).compile(*problem)
    shares = [np.array_split(whole, WORLD.size)[WORLD.rank] for whole in (x, target)]
    copies = [parameter.copy() for parameter in (*weights, *biases)]

    def on_first_rank() -> None:
        """The others sleep, because spinning would take a share of the machine."""
        if WORLD.rank == 0:
            alone(x, target, *copies)
        done = WORLD.Ibarrier()
        while not done.Test():
            time.sleep(0 if WORLD.rank == 0 else 1e-4)

    together = functools.partial(shared.compile(*problem), *shares, *weights, *biases)
    # The machine's limit: all ranks work on their shares at once, and exchange nothing.
    unshared = ingot.jit(data_parallel.step, threads=1, dynamic=False)
    part = unshared.compile(shares[0], shares[1], weights, biases)
    apart = functools.partial(part, *shares, *copies)
    micros = time_in_turn({"one": on_first_rank, "all": together, "apart": apart}, rounds)
    return (
        f"The example takes {micros['one']:,.0f} µs on one rank and {micros['all']:,.0f} µs on "
        f"{WORLD.size}: {micros['one'] / micros['all']:.2f} times as fast. "
        f"With no exchange it would be {micros['one'] / micros['apart']:.2f}."
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rounds", type=int, default=15)
    rounds = parser.parse_args().rounds
    lines = ["| 161 gradients | In buckets | One by one | Ratio |", "|--:|--:|--:|--:|"]
    lines += [
        exchange_gradients(*size, rounds) for size in ((1, 10), (3, 50), (16, 100), (64, 1000))
    ]
    lines += ["", scale_example(4 * rounds)]  # Each of its samples is a single call.
    if WORLD.rank == 0:
        print("\n".join(lines))


if __name__ == "__main__":
    main()
