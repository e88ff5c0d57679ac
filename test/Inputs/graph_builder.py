"""Builds graph-kernel JSON together with the values that it must give, and runs `ingot` on it."""

import json
import os
import subprocess
import tempfile
from dataclasses import dataclass
from pathlib import Path

import numpy as np

TOLERANCES = {"float16": 2e-3, "float32": 1e-5, "float64": 1e-12}
TARGET = os.environ.get("INGOT_TEST_TARGET", "cpu")
# If set, graphs are compiled for AArch64, and this program runs them under qemu.
AARCH64_RUNNER = os.environ.get("INGOT_TEST_AARCH64_RUNNER")
RNG = np.random.default_rng(0)


def normal(*shape, dtype=np.float32):
    return RNG.standard_normal(shape).astype(dtype)


def integers(low, high, *shape, dtype=np.int32):
    return RNG.integers(low, high, shape).astype(dtype)


@dataclass
class Tensor:
    """A tensor of a graph. `dims` may give each extent as a number, a symbol or -1."""

    name: str
    array: np.ndarray
    dims: list | None = None
    format: str = "DefaultFormat"
    data_type: str | None = None
    constant: bool = False

    @property
    def wide(self):
        """The values, with floats in the precision that references are computed in."""
        kind = self.array.dtype.kind
        return self.array.astype({"f": np.float64, "c": np.complex128}.get(kind, self.array.dtype))

    def describe(self):
        dims = self.dims or self.array.shape
        description = {
            "tensor_name": self.name,
            "data_type": self.data_type or self.array.dtype.name,
            "format": self.format,
            "shape": [-1 if isinstance(size, str) else size for size in dims],
        }
        if any(isinstance(size, str) for size in dims):
            description["symbolic_shape"] = [str(size) for size in dims]
        if self.constant:
            values = self.array.ravel().tolist()
            description["value"] = values[0] if len(values) == 1 else values
        return description


def constant(value, dtype):
    return Tensor("constant", np.atleast_1d(np.array(value, dtype)), constant=True)


def ingot(*arguments):
    return subprocess.run(["ingot", *map(str, arguments)], capture_output=True, text=True)


def run_under_qemu(artifact, inputs, outputs, threads=2):
    # The oldest core that qemu knows traps on any extension.
    command = ["qemu-aarch64", "-cpu", "cortex-a53", AARCH64_RUNNER, artifact, inputs, outputs]
    return subprocess.run([*command, str(threads)], capture_output=True, text=True)


def run_graph(graph, inputs, outputs, *flags):
    if not AARCH64_RUNNER:
        places = ["--inputs", inputs, "--outputs", outputs]
        return ingot("run", graph, "--target", TARGET, *places, *flags)
    artifact = graph.with_suffix(".ingot")
    compiled = ingot("compile", graph, "--cpu", "armv8-a", "-o", artifact, *flags)
    return compiled if compiled.returncode else run_under_qemu(artifact, inputs, outputs)


def expect_refusal(result, *causes):
    """Checks for exit status 1 and a single line that holds every cause."""
    lines = result.stderr.splitlines()
    assert result.returncode == 1 and len(lines) == 1, (causes, result)
    assert all(cause in lines[0] for cause in causes), (causes, lines[0])


def compare(name, actual, expected, match):
    """`match` is "exact" (signs of zeros too), "relative", or "scaled" by the largest value."""
    assert (actual.dtype, actual.shape) == (expected.dtype, expected.shape), (name, actual)
    if expected.dtype.kind not in "fc" or match == "exact":
        np.testing.assert_array_equal(actual, expected, name)
        if expected.dtype.kind == "f":
            zeros = expected == 0
            np.testing.assert_array_equal(
                np.signbit(actual[zeros]), np.signbit(expected[zeros]), name
            )
        return
    precision = np.finfo(expected.dtype)
    tolerance = TOLERANCES[precision.dtype.name]
    floor = float(precision.smallest_subnormal if precision.bits == 16 else precision.tiny)
    if match == "scaled":
        floor += tolerance * float(np.abs(expected[np.isfinite(expected)]).max(initial=0))
    np.testing.assert_allclose(actual, expected, tolerance, floor, err_msg=name)


class Graph:
    """Every op's result is an output, unless it is added with `output=False`."""

    def __init__(self, **header):
        self.header = {"op": "test", "process": "cpu", **header}
        self.inputs = []
        self.outputs = []
        self.ops = []
        self.expected = {}

    def input(self, array, dims=None, **details):
        self.inputs.append(Tensor(f"input_{len(self.inputs)}", np.asarray(array), dims, **details))
        return self.inputs[-1]

    def op(self, name, operands, expected, *, dims=None, match="relative", output=True, **attrs):
        """Adds an op that must give `expected`: an array, or a tuple of them and of their `dims`.

        A float64 or complex128 reference is rounded to `dtype`, by default the first operand's.
        """
        dtype = attrs.pop("dtype", None)
        data_type = attrs.pop("data_type", None)
        several = isinstance(expected, tuple)
        arrays = expected if several else (expected,)
        all_dims = dims if several and dims else [dims] * len(arrays)
        results = []
        for position, (array, extents) in enumerate(zip(arrays, all_dims, strict=True)):
            rounded = self._rounded(np.atleast_1d(array), dtype, operands[0].array.dtype)
            label = f"{name}_{len(self.ops)}_{position}"
            results.append(Tensor(label, rounded, extents, data_type=data_type))
            if output:
                self.outputs.append(results[-1])
                self.expected[label] = (rounded, match)
        self.ops.append(
            {
                "name": name,
                "attr": [{"name": key, "value": value} for key, value in attrs.items()] or None,
                "input_desc": [[operand.describe()] for operand in operands],
                "output_desc": [result.describe() for result in results],
            }
        )
        return results if several else results[0]

    @staticmethod
    def _rounded(array, dtype, operand):
        if dtype is None and array.dtype in (np.float64, np.complex128):
            dtype = operand if operand.kind == array.dtype.kind else None
        return array.astype(dtype or array.dtype, copy=False)

    def updates(self, tensor, expected, match="relative"):
        """States the value that an input has after the call."""
        self.expected[tensor.name] = (np.asarray(expected).astype(tensor.array.dtype), match)

    def describe(self):
        return {
            **self.header,
            "input_desc": [[tensor.describe()] for tensor in self.inputs] or None,
            "output_desc": [tensor.describe() for tensor in self.outputs],
            "op_desc": self.ops,
        }

    def _run(self, folder, text, flags):
        (folder / "graph.json").write_bytes((text or json.dumps(self.describe())).encode())
        (folder / "in").mkdir()
        for tensor in self.inputs:
            np.save(folder / "in" / tensor.name, tensor.array)
        return run_graph(folder / "graph.json", folder / "in", folder / "out", *flags)

    def _print(self, command, *flags):
        with tempfile.NamedTemporaryFile("w", suffix=".json") as file:
            json.dump(self.describe(), file)
            file.flush()
            result = ingot(command, file.name, *flags)
        assert result.returncode == 0, result.stderr
        return result.stdout

    def compile(self, *flags):
        return self._print("compile", *flags)

    def explain(self, *flags):
        return json.loads(self._print("explain", "--json", *flags))

    def outputs_of(self, *flags, text=None):
        """Runs the graph, or `text` in its place, and gives the files that it writes."""
        with tempfile.TemporaryDirectory() as path:
            result = self._run(Path(path), text, flags)
            assert result.returncode == 0, result.stderr
            return {file.stem: np.load(file) for file in Path(path, "out").iterdir()}

    def check(self, *flags, text=None):
        written = self.outputs_of(*flags, text=text)
        assert written.keys() == self.expected.keys(), (list(written), list(self.expected))
        for name, (expected, match) in self.expected.items():
            compare(name, written[name], expected, match)

    def check_refused(self, *causes, flags=(), text=None):
        """Checks that running the graph gives one message and writes nothing."""
        with tempfile.TemporaryDirectory() as path:
            expect_refusal(self._run(Path(path), text, flags), *causes)
            assert not list(Path(path).glob("out/*"))


def run_tests(names):
    """Calls each `test_` function of a module, given its `globals()`."""
    tests = [function for name, function in names.items() if name.startswith("test_")]
    assert tests
    with np.errstate(all="ignore"):
        for test in tests:
            test()
