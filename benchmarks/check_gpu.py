#!/usr/bin/env python3
"""The checks that need a GPU, over the JSON graphs under some folders. It needs only NumPy.

Graphs whose tensors have at most 2^22 elements go through `ingot check`. Of a sample of those, the
results must have the same bits twice, and compute-sanitizer must find nothing. A sample of the
larger graphs must agree with `--target cpu`.
"""

import argparse
import json
import math
import random
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path

import numpy as np
from compile_time import find_graphs

MOST_CHECKED = 1 << 22
MOST_COMPARED = 1 << 26
# The two targets add up in different orders. These are shares of a result's largest value.
TOLERANCES = {"float16": 4e-3, "float32": 1e-4, "complex64": 1e-4}


def largest_tensor(graph: Path) -> int:
    ops = json.loads(graph.read_text(encoding="utf-8-sig"))["op_desc"]
    tensors = [one for op in ops for group in op["input_desc"] or [] for one in group]
    tensors += [one for op in ops for one in op["output_desc"]]
    return max((abs(math.prod(tensor["shape"])) for tensor in tensors), default=0)


def complaint(*command: str | Path) -> str | None:
    done = subprocess.run(command, capture_output=True, text=True)
    return None if done.returncode == 0 else (done.stdout + done.stderr).strip() or "it failed"


def compare(
    ingot: str,
    targets: tuple[str, str],
    agree: Callable[[np.ndarray, np.ndarray], bool],
    graph: Path,
) -> str | None:
    with tempfile.TemporaryDirectory() as folder:
        folders = [Path(folder, "first"), Path(folder, "second")]
        for target, outputs in zip(targets, folders, strict=True):
            if failed := complaint(ingot, "run", graph, "--target", target, "--outputs", outputs):
                return failed
        for file in folders[0].iterdir():
            if not agree(np.load(file), np.load(folders[1] / file.name)):
                return f"{file.stem} differs"
    return None


def have_same_bits(a: np.ndarray, b: np.ndarray) -> bool:
    return a.tobytes() == b.tobytes()


def are_close(a: np.ndarray, b: np.ndarray) -> bool:
    if a.dtype.kind not in "fc":
        return np.array_equal(a, b)
    largest = float(np.abs(b[np.isfinite(b)]).max(initial=0))
    floor = float(np.finfo(a.dtype).smallest_subnormal)
    tolerance = TOLERANCES.get(a.dtype.name, 1e-12) * largest + floor
    return bool(np.allclose(a, b, rtol=0, atol=tolerance, equal_nan=True))


def run_all(title: str, check: Callable[[Path], str | None], graphs: list[Path], jobs: int) -> bool:
    with ThreadPoolExecutor(jobs) as pool:
        problems = list(pool.map(check, graphs))
    for graph, problem in zip(graphs, problems, strict=True):
        if problem:
            print(f"FAIL {graph}: {problem}")
    print(f"{title}: {problems.count(None)} of {len(graphs)}", flush=True)
    return not any(problems)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("paths", nargs="+", type=Path, metavar="FOLDER")
    parser.add_argument(
        "--ingot", default=str(Path(__file__).resolve().parents[1] / "build/bin/ingot")
    )
    parser.add_argument("--target", choices=("cuda", "cuda-sim"), default="cuda")
    parser.add_argument("--sample", type=int, default=24, metavar="N", help="graphs in each sample")
    parser.add_argument("--jobs", type=int, default=2, metavar="N")
    args = parser.parse_args()
    graphs = [graph for graph in find_graphs(args.paths) if graph.suffix != ".mlir"]
    if not graphs:
        parser.error("found no .json or .info file")
    random.Random(0).shuffle(graphs)
    sizes = {graph: largest_tensor(graph) for graph in graphs}
    small = [graph for graph in graphs if sizes[graph] <= MOST_CHECKED]
    large = [graph for graph in graphs if MOST_CHECKED < sizes[graph] <= MOST_COMPARED]
    sample = small[: args.sample]

    # One process checks them all, because starting the driver takes longer than most graphs.
    command = [args.ingot, "check", "--target", args.target, *small]
    passed = not small or subprocess.call(command) == 0
    same = partial(compare, args.ingot, (args.target, args.target), have_same_bits)
    passed &= run_all("the same bits twice", same, sample, args.jobs)
    close = partial(compare, args.ingot, (args.target, "cpu"), are_close)
    passed &= run_all("larger graphs that agree with cpu", close, large[: args.sample], args.jobs)
    sanitizer = shutil.which("compute-sanitizer") if args.target == "cuda" else None
    for tool in "memcheck", "racecheck":
        if not sanitizer:
            print(f"{tool}: skipped, as it needs compute-sanitizer and --target cuda")
            continue
        flags = ["--tool", tool, "--error-exitcode", "1", args.ingot, "run", "--target", "cuda"]
        passed &= run_all(tool, partial(complaint, sanitizer, *flags), sample, args.jobs)
    return 0 if passed else 1


if __name__ == "__main__":
    sys.exit(main())
