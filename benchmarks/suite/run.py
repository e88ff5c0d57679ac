#!/usr/bin/env python3
"""Time Ingot beside PyTorch eager, Inductor, XLA and ONNX Runtime on twenty workloads."""

import argparse
import contextlib
import json
import os
import statistics
import sys
import tempfile
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

import report
from case import Case
from engines import CPU_ONLY, GPU_ONLY, MODULES, OURS, PEERS
from server import Server
from worker import Failure, Worker
from workloads import STREAM, WORKLOADS

CLASSES = {
    "large": ("large", "float32"),
    "odd": ("odd", "float32"),
    "small": ("small", "float32"),
    "bfloat16": ("large", "bfloat16"),
    "float16": ("large", "float16"),
    "gpu": ("gpu", "bfloat16"),
}


def measure(case: Case, workers: list[Worker], rounds: int) -> dict[str, Any]:
    workers = [w for w in workers if w.engine not in (CPU_ONLY if case.on_gpu else GPU_ONLY)]
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "tensors")
        case.write(path)

        def prepare(worker: Worker) -> Any:
            return worker.ask("prepare", case, path)

        # Ingot's time to compile is reported, and any tuning measures, as Inductor's does on a GPU.
        alone = [w for w in workers if case.on_gpu or w.engine in ("ingot", "tuned")]
        answers = {worker: prepare(worker) for worker in alone}
        others = [worker for worker in workers if worker not in alone]
        with ThreadPoolExecutor(os.cpu_count()) as pool:
            answers |= zip(others, pool.map(prepare, others), strict=True)
    failures = {w.engine: a.reason for w, a in answers.items() if isinstance(a, Failure)}
    samples: dict[str, list[tuple[float, float]]] = {}
    for worker in workers * rounds:
        if worker.engine in failures:
            continue
        if isinstance(sample := worker.ask("sample"), Failure):
            failures[worker.engine] = sample.reason
            samples.pop(worker.engine, None)
        else:
            samples.setdefault(worker.engine, []).append(sample)
    for worker in workers:
        worker.ask("release")
    ready = [worker for worker in workers if worker.engine not in failures]
    read = sum(tensor.bytes_read(case.dtype) for tensor in case.tensors)
    written, compiling = answers[ready[0]] if ready else (0, None)
    return {
        "bytes": read + written,
        "seconds": {e: statistics.median(t for t, _ in pairs) for e, pairs in samples.items()},
        "host_seconds": {e: statistics.median(t for _, t in pairs) for e, pairs in samples.items()},
        "samples": samples,
        "compile_seconds": compiling,
        "failures": failures,
    }


def start(engine: str, threads: int, baseline: Path | None) -> Worker:
    """A new process inherits the search path, and with it the build that it imports."""
    path = sys.path.copy()
    if engine == "baseline":
        sys.path.insert(0, str(baseline))
    worker = Worker(Server, engine, threads)
    sys.path[:] = path
    return worker


def run_on(threads: int, options: argparse.Namespace) -> Iterator[dict[str, Any]]:
    with contextlib.ExitStack() as stack:
        idle = set() if "gpu" in options.classes else GPU_ONLY
        engines = [engine for engine in MODULES if engine in {*options.engines} - idle]
        workers = [
            stack.enter_context(contextlib.closing(start(engine, threads, options.baseline)))
            for engine in engines
        ]
        versions = list(dict.fromkeys(worker.ask("version") for worker in workers))
        for name in options.classes:
            if threads != options.threads[0] and CLASSES[name][1] != "float32":
                continue
            size = "gpu" if name == "gpu" else "large"
            stream = measure(Case(STREAM.name, size, "float32", 0), workers, options.rounds)
            run = {
                "class": name,
                "threads": threads,
                "versions": versions,
                "bytes_per_second": stream["bytes"] / min(stream["seconds"].values()),
                "workloads": {},
            }
            for workload in options.workloads:
                case = Case(workload, *CLASSES[name], options.seed)
                run["workloads"][workload] = row = measure(case, workers, options.rounds)
                print(report.progress(run, workload, row), file=sys.stderr, flush=True)
            yield run


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    usual = ["ingot", "primitives", "dynamic", *PEERS]
    parser.add_argument("--classes", nargs="+", choices=CLASSES, default=list(CLASSES)[:-1])
    parser.add_argument("--workloads", nargs="+", choices=WORKLOADS, default=list(WORKLOADS))
    parser.add_argument(
        "--engines", nargs="+", choices=[e for e in MODULES if e != "baseline"], default=usual
    )
    parser.add_argument(
        "--baseline", type=Path, metavar="FOLDER", help="another build's `python`, to time too"
    )
    parser.add_argument(
        "--threads",
        nargs="+",
        type=int,
        default=[len(os.sched_getaffinity(0)), 1],
        help="all classes run on the first count, and those in float32 on the others too",
    )
    parser.add_argument("--rounds", type=int, default=5)
    parser.add_argument("--seed", type=int, default=0, help="of the values and the odd sizes")
    parser.add_argument("--out", type=Path, default=Path("build/suite"))
    options = parser.parse_args()
    if options.baseline:
        if not (options.baseline / "ingot/__init__.py").is_file():
            parser.error(f"{options.baseline} does not hold the package `ingot`")
        options.engines.append("baseline")

    options.out.mkdir(parents=True, exist_ok=True)
    runs = []
    for threads in dict.fromkeys(options.threads):
        for run in run_on(threads, options):
            runs.append(run)
            (options.out / "times.json").write_text(json.dumps(runs))
    report.write(runs, options.out)
    rows = [row for run in runs for row in run["workloads"].values()]
    return int(any(engine in OURS for row in rows for engine in row["failures"]))


if __name__ == "__main__":
    sys.exit(main())
