#!/usr/bin/env python3
"""Time `ingot compile`, as a whole process, on every graph under some folders."""

import argparse
import math
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

SUFFIXES = {".json", ".info", ".mlir"}
WORST_SHOWN = 5


def find_graphs(paths: list[Path]) -> list[Path]:
    graphs: list[Path] = []
    for path in paths:
        if path.is_dir():
            graphs += sorted(found for found in path.rglob("*") if found.suffix in SUFFIXES)
        else:
            graphs.append(path)
    return graphs


def compile_millis(ingot: str, target: str, graph: Path, artifact: Path) -> float | None:
    """The time from start to exit, or None after Ingot has said why it failed."""
    start = time.perf_counter()
    status = subprocess.call(
        [ingot, "compile", graph, "--target", target, "--no-cache", "-o", artifact]
    )
    return 1000 * (time.perf_counter() - start) if status == 0 else None


def report(millis: dict[Path, float]) -> None:
    ordered = sorted(millis.values())
    percentile = ordered[math.ceil(0.95 * len(ordered)) - 1]
    print(f"graphs: {len(ordered)}")
    print(f"median: {statistics.median(ordered):.1f} ms")
    print(f"95th percentile: {percentile:.1f} ms")
    print("worst:")
    for graph in sorted(millis, key=millis.__getitem__, reverse=True)[:WORST_SHOWN]:
        print(f"{millis[graph]:9.1f} ms  {graph}")


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("paths", nargs="+", type=Path, metavar="FOLDER")
    parser.add_argument(
        "--ingot",
        default=str(Path(__file__).resolve().parents[1] / "build/bin/ingot"),
        help="the program to time",
    )
    parser.add_argument("--target", choices=("cpu", "cuda"), default="cpu")
    parser.add_argument("--every", type=int, default=1, metavar="N", help="time every Nth graph")
    args = parser.parse_args()
    if shutil.which(args.ingot) is None:
        parser.error(f"{args.ingot} is not a program")
    graphs = find_graphs(args.paths)[:: max(args.every, 1)]
    if not graphs:
        parser.error("found no .json, .info or .mlir file")

    millis: dict[Path, float] = {}
    status = 0
    with tempfile.TemporaryDirectory() as folder:
        for graph in graphs:
            taken = compile_millis(args.ingot, args.target, graph, Path(folder, "graph.ingot"))
            if taken is None:
                print(f"{graph} did not compile", file=sys.stderr)
                status = 1
            else:
                millis[graph] = taken
    if millis:
        report(millis)
    return status


if __name__ == "__main__":
    sys.exit(main())
