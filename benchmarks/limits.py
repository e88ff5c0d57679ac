"""Times refusals at each limit under a 4 GiB cap, and checks tensors of over 2^31 elements.

It needs the built Python package, the `ingot` program, and 7 GB of memory.
"""

import argparse
import json
import resource
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

import ingot
import numpy as np
import onnx.parser

CAP = 4 << 30
OPSETS = '<domain: "local", opset_import: ["": 20, "local": 1]>'


def json_chain(shape: list[int], ops: int = 1) -> bytes:
    tensor = json.dumps({"tensor_name": "t%d", "data_type": "float32", "shape": shape})
    ends = f'"input_desc": [[{tensor}]], "output_desc": [{tensor}]'
    chain = ",".join(f'{{"name": "Neg", {ends % (i, i + 1)}}}' for i in range(ops))
    return f'{{"op": "chain", {ends % (0, ops)}, "op_desc": [{chain}]}}'.encode()


def onnx_model(body: str, shape: str = "4", functions: str = "") -> bytes:
    header = '<ir_version: 10, opset_import: ["": 20, "local": 1]>'
    text = f"{header} model (float[{shape}] x) => (y) {{ {body} }} {functions}"
    return bytes(onnx.parser.parse_model(text).SerializeToString())


def nested_functions(depth: int, calls: str) -> bytes:
    functions = f"{OPSETS} F0 (a) => (b) {{ b = Neg(a) }}" + "".join(
        f"{OPSETS} F{i + 1} (a) => (b) {{ {calls.format(f'local.F{i}')} }}" for i in range(depth)
    )
    return onnx_model(f"y = local.F{depth}(x)", functions=functions)


def gk_text(shape: str) -> bytes:
    tensor = f"tensor<{shape}xf32>"
    return f"func.func @f(%x: {tensor}) -> {tensor} {{ return %x : {tensor} }}".encode()


FILES: dict[str, Callable[[], bytes]] = {
    "rank.json": lambda: json_chain([1] * 33),
    "elements.json": lambda: json_chain([2**23, 2**22]),
    "ops.json": lambda: json_chain([4], 2**20 + 1),
    "bytes.json": lambda: bytes(2**30 + 1),
    "rank.mlir": lambda: gk_text("x".join("1" * 33)),
    "elements.mlir": lambda: gk_text(f"{2**23}x{2**22}"),
    "nesting.mlir": lambda: b"module {" * 10**6,
    "rank.onnx": lambda: onnx_model("y = Neg(x)", ",".join("1" * 33)),
    "elements.onnx": lambda: onnx_model("y = Neg(x)", f"{2**23},{2**22}"),
    "matrix.onnx": lambda: onnx_model("y = Det(x)", "32001,32001"),
    "nodes.onnx": lambda: onnx_model(
        " ".join(f"t{i} = Neg(x)" for i in range(2**18)) + " y = Neg(x)"
    ),
    "inlined.onnx": lambda: nested_functions(25, "c = {0}(a) b = {0}(c)"),
    "nesting.onnx": lambda: nested_functions(33, "b = {0}(a)"),
}


SHARDINGS = {
    "axis.json": {"a": 4097},
    "ranks.json": {"a": 4096, "b": 257},
    "axes.json": dict.fromkeys("abcdefghi", 1),
}
LONG_SIZES = """
import ingot, numpy as np
def halve_and_join(x):
    for _ in range(100):
        x = np.concatenate([x[::2], x[1::3]])
    return x
ingot.jit(halve_and_join)(np.zeros(9))
"""


def is_refused(*command: str | Path) -> bool:
    start = time.perf_counter()
    done = subprocess.run(
        command,
        capture_output=True,
        text=True,
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_AS, (CAP, CAP)),
    )
    seconds = time.perf_counter() - start
    message = done.stderr.strip().rpartition("\n")[2]
    print(f"{seconds:5.2f} s  {message[:200]}")
    return done.returncode == 1 and "limit" in message and seconds < 1


def large_tensors_are_right() -> bool:
    rows, columns = 2**16 + 3, 2**15 + 5
    x = np.random.default_rng(0).integers(0, 256, (rows, columns), np.uint8)
    by_rows, by_columns = x.sum(1), x.sum(0)
    agreed: list[bool] = []
    for dynamic in False, True:
        sums = ingot.jit(lambda x: (x.sum(), x.sum(1), x.sum(0)), dynamic=dynamic)(x)
        agreed += map(np.array_equal, sums, (by_rows.sum(), by_rows, by_columns))
        turned = ingot.jit(lambda x: x.T, dynamic=dynamic)(x)
        strips = (np.s_[first : first + 256] for first in range(0, rows, 256))
        agreed.append(all(np.array_equal(turned[:, strip], x[strip].T) for strip in strips))
        del turned
    print(f"Sums and transpositions of {x.size:,} elements: {sum(agreed)} of {len(agreed)} right")
    return all(agreed)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--ingot", default="build/bin/ingot")
    options = parser.parse_args()
    passed = []
    for name, contents in FILES.items():
        with tempfile.TemporaryDirectory() as folder:
            (path := Path(folder, name)).write_bytes(contents())
            passed.append(is_refused(options.ingot, "run", path))
    with tempfile.TemporaryDirectory() as folder:
        (graph := Path(folder, "graph.mlir")).write_bytes(gk_text("4"))
        for name, mesh in SHARDINGS.items():
            (path := Path(folder, name)).write_text(json.dumps({"mesh": mesh}))
            passed.append(is_refused(options.ingot, "run", graph, "--sharding", path))
    passed.append(is_refused(sys.executable, "-c", LONG_SIZES))
    passed.append(large_tensors_are_right())
    sys.exit(not all(passed))


if __name__ == "__main__":
    main()
