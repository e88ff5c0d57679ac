"""Times whole models under Ingot and its peers, side by side, and prints a Markdown table.

It takes the folder that export.py wrote.
"""

import argparse
import contextlib
import os
import statistics
import sys
from pathlib import Path

import numpy as np
from runners import ENGINES, ModelServer, Tensors

sys.path.append(str(Path(__file__).parents[1] / "suite"))
from worker import Failure, Worker

TOLERANCE = 1e-3


def measure(workers: list[Worker], inputs: Tensors, rounds: int) -> dict[str, float]:
    """The median seconds of each engine that can run the inputs and agrees with the first."""
    samples: dict[Worker, list[float]] = {}
    expected = None
    for worker in workers:
        result = worker.ask("prepare", inputs)
        if isinstance(result, Failure):
            print(f"{worker.engine}: {result.reason[:300]}", file=sys.stderr)
            continue
        expected = result if expected is None else expected
        if np.abs(result - expected).max() <= TOLERANCE * np.abs(expected).max():
            samples[worker] = []
        else:
            print(f"{worker.engine}: its result differs", file=sys.stderr)
    for worker in list(samples) * rounds:
        samples[worker].append(worker.ask("sample"))
    return {worker.engine: statistics.median(times) for worker, times in samples.items()}


def main() -> None:
    from zoo import MODELS

    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--models", nargs="+", choices=MODELS, default=list(MODELS))
    parser.add_argument("--peers", nargs="+", choices=ENGINES, default=list(ENGINES)[1:])
    parser.add_argument("--form", default="legacy")
    parser.add_argument("--threads", type=int, default=len(os.sched_getaffinity(0)))
    parser.add_argument("--rounds", type=int, default=5)
    options = parser.parse_args()
    ratios: dict[str, list[float]] = {peer: [] for peer in options.peers}
    print(f"| Model | Sizes | Ingot, ms | {' | '.join(ratios)} |")
    print("|---|---|--:|" + "--:|" * len(ratios))
    for name in options.models:
        subject = MODELS[name](False)
        with contextlib.ExitStack() as stack:
            workers = [Worker(ModelServer, x, options.threads) for x in ("ingot", *ratios)]
            for worker in workers:
                stack.callback(worker.close)
                opened = worker.ask("open", options.folder / name / f"{options.form}.onnx")
                if isinstance(opened, Failure):
                    print(f"{worker.engine}: {opened.reason[:300]}", file=sys.stderr)
            for sizes in subject.timed:
                tensors = (tensor.numpy() for tensor in subject.make_inputs(sizes))
                inputs = dict(zip(subject.inputs, tensors, strict=True))
                seconds = measure(workers, inputs, options.rounds)
                ours = seconds.pop("ingot")
                for peer, theirs in seconds.items():
                    ratios[peer].append(theirs / ours)
                cells = [f"{ratios[x][-1]:.2f}" if x in seconds else "failed" for x in ratios]
                print(f"| {name} | {sizes} | {1000 * ours:.1f} | {' | '.join(cells)} |", flush=True)
    for label, summary in ("geomean", statistics.geometric_mean), ("lowest", min):
        cells = [f"{summary(values):.2f}" if values else "" for values in ratios.values()]
        print(f"| {label} | | | {' | '.join(cells)} |")


if __name__ == "__main__":
    main()
