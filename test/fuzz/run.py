"""Gives each fuzzer sound files to start from, and runs it in a folder of its own."""

import argparse
import io
import json
import os
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
from onnx.backend.test.loader import load_model_tests

EXAMPLES = Path(__file__).parents[2] / "examples"
LONGEST = 8192
# LLVM's own libraries are not instrumented, and would not undo what its headers poison.
SANITIZER = {"ASAN_OPTIONS": "allow_user_poisoning=0:allocator_may_return_null=1"}


def npy_seeds(_):
    for dtype in "?", "i1", ">u2", "<i8", "f2", ">f4", "f8", "c8", "V2":
        for shape, version in ((), (1, 0)), ((2, 3), (2, 0)), ((4, 0, 2), (3, 0)):
            file = io.BytesIO()
            np.lib.format.write_array(file, np.zeros(shape, dtype).T, version)
            yield file.getvalue()


def json_seeds(_):
    return (b" ".join(file.read_bytes().split()) for file in sorted(EXAMPLES.glob("*.json")))


def onnx_models():
    return [Path(case.model_dir) / "model.onnx" for case in load_model_tests(kind="node")]


def onnx_seeds(_):
    return (file.read_bytes() for file in onnx_models())


def sharding_options(folder):
    """Each axis of an input `x` of two to four axes. Most do not fit a given graph."""
    for rank in 2, 3, 4:
        for axis in range(rank):
            file = folder / f"sharding-{rank}-{axis}.json"
            split = ["m" if other == axis else None for other in range(rank)]
            file.write_text(json.dumps({"mesh": {"m": 3}, "tensors": {"x": split}}))
            yield ["--sharding", file, "--rank", "1"]


def artifact_seeds(arguments):
    artifact = arguments.build / "seed.ingot"
    variants = [["--target", "cpu"], ["--target", "cuda"], *sharding_options(arguments.build)]
    for graph in *EXAMPLES.glob("*.json"), *sorted(onnx_models())[::20]:
        for options in variants:
            command = [arguments.ingot, "compile", graph, *options, "-o", artifact]
            if subprocess.run(command, capture_output=True).returncode == 0:
                yield artifact.read_bytes()


SEEDS = {"onnx": onnx_seeds, "json": json_seeds, "artifact": artifact_seeds, "npy": npy_seeds}


def fuzz(name, arguments):
    folder = arguments.build / name
    (folder / "corpus").mkdir(parents=True, exist_ok=True)
    for number, seed in enumerate(SEEDS[name](arguments)):
        if len(seed) <= LONGEST:
            (folder / "corpus" / f"seed-{number}").write_bytes(seed)
    command = [arguments.build / "bin" / f"fuzz_{name}", "corpus", "-timeout=20"]
    command += [f"-max_total_time={arguments.seconds}", f"-max_len={LONGEST}"]
    with (folder / "log").open("w") as log:
        done = subprocess.run(command, cwd=folder, env=os.environ | SANITIZER, stderr=log)
    last = (folder / "log").read_text(errors="replace").splitlines()[-1]
    print(f"{name}: {last if done.returncode == 0 else f'FAILED, see {log.name}'}", flush=True)
    return done.returncode == 0


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("ingot", type=Path)
    parser.add_argument("build", type=lambda path: Path(path).resolve())
    parser.add_argument("--seconds", type=int, default=600)
    parser.add_argument("--jobs", type=int, default=1)
    parser.add_argument("--only", nargs="+", choices=SEEDS, default=list(SEEDS))
    arguments = parser.parse_args()
    with ThreadPoolExecutor(arguments.jobs) as pool:
        sys.exit(not all(list(pool.map(lambda name: fuzz(name, arguments), arguments.only))))


main()
