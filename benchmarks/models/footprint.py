"""The time and peak memory of compiling a model cold, and the peak memory of running it."""

import argparse
import os
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
import onnx

# Each engine is in a fresh process, which imports nothing but NumPy and that engine.
RUN = """
import pathlib, sys, numpy, runners
run = runners.ENGINES[sys.argv[1]](pathlib.Path(sys.argv[2]), int(sys.argv[4]))
inputs = dict(numpy.load(sys.argv[3]))
for _ in range(3):
    run(inputs)
"""


def cost_of(*command: object) -> tuple[float, float]:
    """The seconds and the peak resident megabytes, mapped files included."""
    start = time.perf_counter()
    # A child's peak starts at its parent's size, so a small program is the parent.
    timed = ["/usr/bin/time", "--format=%M", *map(str, command)]
    environment = os.environ | {"INGOT_CACHE_BYTES": "0"}
    done = subprocess.run(timed, cwd=Path(__file__).parent, env=environment, capture_output=True)
    if done.returncode != 0:
        raise SystemExit(done.stderr.decode())
    return time.perf_counter() - start, int(done.stderr.split()[-1]) * 1024 / 1e6


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("model", type=lambda text: Path(text).resolve(), help="a text encoder")
    parser.add_argument("--threads", type=int, default=len(os.sched_getaffinity(0)))
    options = parser.parse_args()
    graph = onnx.load(options.model).graph
    weights = sum(len(tensor.raw_data) for tensor in graph.initializer) / 1e6
    with tempfile.TemporaryDirectory() as folder:
        artifact, inputs = Path(folder, "model.ingot"), Path(folder, "inputs.npz")
        command = ["ingot", "compile", options.model, "-o", artifact, "--threads", options.threads]
        costs = []
        for _ in range(5):
            artifact.unlink(missing_ok=True)
            costs.append(cost_of(*command))
        seconds, peak = statistics.median(x for x, _ in costs), max(x for _, x in costs)
        print(f"compile: {seconds:.2f} s, {peak:.0f} MB, {peak / weights:.2f} times its weights")
        for shape in (1, 16), (8, 256):
            ones = np.ones(shape, np.int64)
            np.savez(inputs, allow_pickle=False, **{x.name: ones for x in graph.input})
            runs = ("ingot", artifact), ("ingot", options.model), ("onnxruntime", options.model)
            for engine, path in runs:
                _, peak = cost_of(sys.executable, "-c", RUN, engine, path, inputs, options.threads)
                print(f"run at {shape}: {engine} on the {path.suffix} file, {peak:.0f} MB")


if __name__ == "__main__":
    main()
