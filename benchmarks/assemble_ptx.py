#!/usr/bin/env python3
"""Assemble the PTX of every graph under some folders with `ptxas`, and count register spills.

It needs the CUDA toolkit, but no GPU. It fails if any kernel does not assemble, or if more than
1% of them spill.
"""

import argparse
import os
import re
import shutil
import statistics
import struct
import subprocess
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from compile_time import find_graphs

WORST_SHOWN = 5
MOST_SPILLING = 0.01
USAGE = re.compile(
    r"(\d+) bytes stack frame, (\d+) bytes spill stores.*?Used (\d+) registers", re.S
)


@dataclass
class Kernel:
    graph: Path
    stack_bytes: int
    spilled_bytes: int
    registers: int


def code_of(artifact: bytes) -> bytes:
    """What the driver would be given. See docs/artifact.md."""
    (count,) = struct.unpack_from("<Q", artifact, 24)
    sections = struct.iter_unpack("<4s4xQQ", artifact[32 : 32 + 24 * count])
    return next(artifact[start : start + size] for tag, start, size in sections if tag == b"CODE")


def run(graph: Path, *command: str | Path) -> str | None:
    """What a step wrote to stderr, or None after printing that as the graph's failure."""
    done = subprocess.run(command, capture_output=True, text=True)
    if done.returncode == 0:
        return done.stderr
    print(f"{graph}: {done.stderr.strip()}", file=sys.stderr)
    return None


def assemble(ingot: str, ptxas: str, gpu: str, graph: Path) -> list[Kernel] | None:
    """The graph's kernels, or None after saying why there are none."""
    with tempfile.TemporaryDirectory() as folder:
        artifact, ptx = Path(folder, "graph.ingot"), Path(folder, "graph.ptx")
        if run(graph, ingot, "compile", graph, "--gpu", gpu, "--no-cache", "-o", artifact) is None:
            return None
        ptx.write_bytes(code_of(artifact.read_bytes()))
        cubin = Path(folder, "graph.cubin")
        usage = run(graph, ptxas, "--verbose", f"--gpu-name={gpu}", ptx, "-o", cubin)
        if usage is None:
            return None
        kernels = [Kernel(graph, *map(int, found)) for found in USAGE.findall(usage)]
        if len(kernels) != ptx.read_text().count(".entry "):
            print(f"{graph}: ptxas did not report on every kernel", file=sys.stderr)
            return None
    return kernels


def report(gpu: str, graphs: int, kernels: list[Kernel]) -> bool:
    spilling = [kernel for kernel in kernels if kernel.spilled_bytes or kernel.stack_bytes]
    registers = statistics.median(kernel.registers for kernel in kernels) if kernels else 0
    print(
        f"{gpu}: {len(kernels)} kernels of {graphs} graphs; {len(spilling)} spill or use a stack;"
        f" {registers:.0f} registers at the median"
    )
    kernels.sort(key=lambda kernel: (kernel.stack_bytes, kernel.registers), reverse=True)
    for kernel in kernels[:WORST_SHOWN]:
        print(f"{kernel.registers:5} registers {kernel.stack_bytes:5} bytes  {kernel.graph}")
    return len(spilling) <= MOST_SPILLING * len(kernels)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("paths", nargs="+", type=Path, metavar="FOLDER")
    parser.add_argument(
        "--ingot", default=str(Path(__file__).resolve().parents[1] / "build/bin/ingot")
    )
    parser.add_argument("--ptxas", default="ptxas")
    parser.add_argument("--gpu", action="append", metavar="ARCH", help="sm_80 and sm_90 by default")
    parser.add_argument("--every", type=int, default=1, metavar="N", help="take every Nth graph")
    args = parser.parse_args()
    for program in args.ingot, args.ptxas:
        if shutil.which(program) is None:
            parser.error(f"{program} is not a program")
    graphs = find_graphs(args.paths)[:: max(args.every, 1)]
    if not graphs:
        parser.error("found no .json, .info or .mlir file")

    passed = True
    for gpu in args.gpu or ["sm_80", "sm_90"]:
        with ThreadPoolExecutor(os.cpu_count()) as pool:
            results = list(pool.map(partial(assemble, args.ingot, args.ptxas, gpu), graphs))
        assembled = [kernels for kernels in results if kernels is not None]
        passed &= len(assembled) == len(graphs)
        passed &= report(gpu, len(assembled), [one for kernels in assembled for one in kernels])
    return 0 if passed else 1


if __name__ == "__main__":
    sys.exit(main())
