# RUN: cmake --build %build --target aarch64_runner
# RUN: %on_aarch64 %python %s
# RUN: %on_aarch64 %python %S/../codegen/pitfalls.py
# RUN: %on_aarch64 %python %S/../importer/elementwise.py
# RUN: %on_aarch64 %python %S/../importer/movement.py
# RUN: %on_aarch64 %python %S/../importer/reductions.py
# RUN: %on_aarch64 %python %S/../importer/dynamic_sizes.py
"""AArch64 code and the AArch64 runtime, under qemu and against NumPy."""

import math
import tempfile
from pathlib import Path

import numpy as np
from graph_builder import (
    Graph,
    constant,
    expect_refusal,
    ingot,
    integers,
    normal,
    run_tests,
    run_under_qemu,
)

ARM = ("--cpu", "armv8-a")
INTEGERS = [np.dtype(f"{kind}{size}") for kind in "iu" for size in (1, 2, 4, 8)]
FLOATS = [np.dtype(f"f{size}") for size in (2, 4, 8)]


def expect(g, skeleton, **fields):
    """Checks the values, and that the graph is one kernel with such a schedule."""
    g.check()
    (kernel,) = g.explain(*ARM)["kernels"]
    (schedule,) = kernel["members"][0]["schedules"]
    assert schedule == {**schedule, "skeleton": skeleton, **fields}, schedule


def total(g, x, axis, dims=None):
    sums = x.wide.sum(axis)
    return g.op("ReduceSum", [x], sums, axis=[axis], keep_dims=False, dims=dims, match="scaled")


def softmax(g, x, axis):
    powers = np.exp(x.wide - x.wide.max(axis=axis, keepdims=True))
    expected = powers / powers.sum(axis=axis, keepdims=True)
    return g.op("Softmax", [x], expected, axis=[axis], dims=x.dims, match="scaled")


def test_loops():
    for rows, dims, stream in (37, None, False), (1601, ["rows", 1001], True):
        g = Graph()
        x, bias = g.input(normal(rows, 1001), dims), g.input(normal(1001))
        g.op("Add", [x, bias], x.array + bias.array, dims=dims, match="exact")
        expect(g, "loop", stream=stream)


def test_a_shuffle_known_only_at_run_time():
    g = Graph()
    x, scale = g.input(normal(333, 3)), g.input(normal(333, 1))
    g.op("Mul", [x, scale], x.array * scale.array, match="exact")
    g.check()
    assert "tbl" in g.compile("--emit", "asm", *ARM)


def test_transposes():
    for dtype in np.int8, np.float16, np.float32, np.float64:
        g = Graph()
        x = g.input((normal(2, 267, 131) * 50).astype(dtype))
        g.op("Transpose", [x], x.array.swapaxes(1, 2), perm=[0, 2, 1], match="exact")
        expect(g, "transpose")


def test_reductions():
    for shape, axis, skeleton, split in [
        ((101, 3), 1, "row", False),
        ((70, 37), 1, "row", False),
        ((9, 1031), 1, "row", False),
        ((1, 300_001), 1, "row", True),
        ((9, 1031), 0, "column", False),
        ((9001, 21), 0, "column", True),
    ]:
        g = Graph()
        (total if split else softmax)(g, g.input(normal(*shape)), axis)
        expect(g, skeleton, split=split)
    g = Graph()
    x = g.input(normal(1001, 301))
    softmax(g, x, 1)
    total(g, x, 0)
    expect(g, "rowcolumn")


def test_products():
    for dtype, transposed in (np.float32, False), (np.float64, True), (np.int32, True):
        g = Graph()
        a, b = (g.input(integers(-9, 9, rows, 270, dtype=dtype)) for rows in (37, 270))
        product = a.array @ (b.array.T if transposed else b.array)
        g.op("MatMul", [a, b], product, transpose_b=transposed)
        expect(g, "contraction")


def test_scans():
    for axis in 0, 1:
        g = Graph()
        x = g.input(integers(-9, 9, 41, 37, dtype=np.float32))
        g.op("CumSum", [x], x.wide.cumsum(axis), axis=axis)
        expect(g, "scan")


def test_scatter():
    g = Graph()
    x, indices = g.input(normal(7, 13)), g.input(integers(0, 7, 100, 1))
    added = g.input(normal(100, 13))
    expected = x.array.copy()
    np.add.at(expected, indices.array[:, 0], added.array)
    g.op("TensorScatterAdd", [x, indices, added], expected, match="exact")
    g.check()
    assert "scatter" in g.compile("--emit", "kernels", *ARM)


def test_dynamic_sizes():
    for rows, columns in (3, 1), (0, 5), (40, 1031):
        g = Graph()
        x = g.input(normal(rows, columns), ["rows", "columns"])
        softmax(g, x, 1)
        total(g, x, 0, ["columns"])
        g.check()


def saturated(values, dtype):
    limits = np.iinfo(dtype)
    bounded = (0 if math.isnan(x) else min(max(x, limits.min), limits.max) for x in values.tolist())
    return np.array([int(x) for x in bounded], dtype)


def test_every_cast():
    whole = [sign * 2**bits + step for bits in range(63) for sign in (1, -1) for step in (-1, 0, 1)]
    edges = [-0.0, 0.7, -0.7, 2.5, 1e-7, 1e-40, 2.0**63, 2.0**64, -1e30, np.inf, -np.inf, np.nan]
    edges += [1 + 2**-11 + 2**-40, 65519.999999]  # Rounding these twice gives another float16.
    for source in [np.dtype(bool), *INTEGERS, *FLOATS]:
        g = Graph()
        x = g.input(np.array(whole + edges if source.kind == "f" else whole).astype(source))
        for dtype in np.dtype(bool), *INTEGERS, *FLOATS:
            saturates = source.kind == "f" and dtype.kind in "iu"
            expected = saturated(x.array, dtype) if saturates else x.array.astype(dtype)
            g.op("Cast", [x], expected, dtype=dtype, match="exact")
        g.check()


def test_integer_arithmetic():
    for dtype in INTEGERS:
        g = Graph()
        a, b = (g.input(integers(-(2**62), 2**62, 3, 37, dtype=dtype) | 1) for _ in range(2))
        g.op("Mul", [a, b], a.array * b.array)
        g.op("Mod", [a, b], np.fmod(a.array, b.array))
        g.op("FloorDiv", [a, constant(7, dtype)], a.array // 7)
        g.op("Less", [a, b], a.array < b.array)
        g.op("ReduceMax", [a], a.array.max(1), axis=[1], keep_dims=False)
        g.check()


def test_bfloat16_in_memory():
    g = Graph()
    bits = np.arange(0x7F80, dtype=np.uint16)
    values = (bits.astype(np.uint32) << 16).view(np.float32)
    g.op("Cast", [g.input(bits.view("V2"), data_type="bfloat16")], values, match="exact")
    halfway = g.input((values.view(np.uint32) | 0x8000).view(np.float32))
    g.op("Cast", [halfway], (bits + bits % 2).view("V2"), data_type="bfloat16")
    g.check()


def test_functions_are_within_4_ulp():
    functions = {
        "Exp": np.exp,
        "Expm1": np.expm1,
        "Log": np.log,
        "Tanh": np.tanh,
        "Sqrt": np.sqrt,
        "Rsqrt": lambda x: 1 / np.sqrt(x),
        "Sin": np.sin,
        "Cos": np.cos,
        "Asin": np.arcsin,
        "ACos": np.arccos,
        "Atan": np.arctan,
        "Asinh": np.arcsinh,
        "Acosh": np.arccosh,
        "Erf": np.vectorize(math.erf),
        "Erfc": np.vectorize(math.erfc),
        "Pow": np.power,
        "Atan2": np.arctan2,
    }
    g = Graph()
    everywhere = np.arange(0, 2**32, 200_003, dtype=np.uint32).view(np.float32)
    edges = np.float32([-0.0, np.inf, -np.inf, np.nan, 1e-45, 1, -1])
    x = g.input(np.concatenate([everywhere, 3 * normal(10_000), edges]))
    y = g.input(3 * normal(x.array.size))
    results = []
    for name, function in functions.items():
        operands = [x, y] if name in ("Pow", "Atan2") else [x]
        exact = function(*(operand.wide for operand in operands))
        results.append((g.op(name, operands, exact), exact))
    written = g.outputs_of()
    for result, exact in results:
        actual, finite = written[result.name], np.isfinite(result.array)
        np.testing.assert_array_equal(actual[~finite], result.array[~finite], result.name)
        np.testing.assert_array_equal(np.signbit(actual[finite]), np.signbit(exact[finite]))
        ulp = np.ldexp(1.0, np.frexp(np.maximum(np.abs(exact[finite]), 2.0**-126))[1] - 24)
        assert (np.abs(actual[finite] - exact[finite]) / ulp).max() <= 4, result.name


def save(g, folder, cpu):
    for tensor in g.inputs:
        np.save(folder / tensor.name, tensor.array)
    g.compile("-o", folder / "graph.ingot", "--cpu", cpu)
    return folder / "graph.ingot"


def test_same_bits_on_any_number_of_threads():
    g = Graph()
    sums = total(g, g.input(normal(2, 400_001)), 1)
    with tempfile.TemporaryDirectory() as path:
        folder = Path(path)
        artifact = save(g, folder, "neoverse-n1")
        results = []
        for threads in 1, 2, 5:
            assert run_under_qemu(artifact, folder, folder / "out", threads).returncode == 0
            results.append(np.load(folder / "out" / f"{sums.name}.npy"))
    np.testing.assert_allclose(results[0], sums.array, rtol=1e-5)
    assert len({result.tobytes() for result in results}) == 1


def test_code_for_the_other_architecture_is_refused():
    g = Graph()
    total(g, g.input(normal(2, 5)), 1)
    with tempfile.TemporaryDirectory() as path:
        folder = Path(path)
        done = run_under_qemu(save(g, folder, "haswell"), folder, folder / "out")
        expect_refusal(done, "compiled for x86-64 (haswell), but this processor is AArch64")
        for cpu in "aarch64", "armv9-a", "apple-m1", "cortex-a72", "neoverse-v2":
            done = ingot("run", save(g, folder, cpu))
            expect_refusal(done, f"compiled for AArch64 ({cpu}), but this processor is x86-64")


run_tests(globals())
