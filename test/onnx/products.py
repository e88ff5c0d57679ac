# RUN: %python %s
# RUN: %on_gpu %python %s
"""Matrix products, convolution and pooling against NumPy in float64."""

import itertools

import numpy as np
from graph_builder import run_tests
from onnx_models import TARGET, assert_close, compiled, model_of, normal, skeletons

# The host's own register tile, and that of AVX2.
CPUS = [None, "x86-64-v3"] if TARGET == "cpu" else [None]


def test_ragged_tiles_and_blocks():
    body = "p = MatMul(x, w) s = Add(p, b) y = Relu(s)"
    for cpu, (depth, columns) in itertools.product(CPUS, [(1, 1), (7, 17), (24, 150), (1700, 41)]):
        weights = {"w": normal(depth, columns), "b": normal(columns)}
        options = {"shapes": {"x": ["rows", depth]}}
        x = {"x": normal(1, depth)}
        packed = compiled(model_of(body, x, weights=weights, **options), cpu=cpu)
        plain = compiled(model_of(body, x | weights, **options), cpu=cpu)
        for rows in *range(15), 300:
            x = normal(rows, depth)
            expected = np.maximum(x.astype(float) @ weights["w"] + weights["b"], 0)
            assert_close(packed(x)[0], expected, (rows, depth, columns))
            assert_close(plain(x, **weights)[0], expected, (rows, depth, columns))


def test_batches_and_vectors():
    pairs = [((5,), (5,)), ((5,), (3, 5, 20)), ((2, 1, 9, 5), (3, 5, 20)), ((4, 9, 70), (70,))]
    for left, right in pairs:
        a, b = normal(*left), normal(*right)
        for inputs, weights in ({"a": a, "b": b}, {}), ({"a": a}, {"b": b}), ({"b": b}, {"a": a}):
            model = compiled(model_of("y = MatMul(a, b)", inputs, weights=weights))
            assert_close(model(**inputs)[0], np.asarray(a.astype(float) @ b), (left, right))


def test_factor_that_repeats_along_the_depth():
    inputs = {"a": normal(9, 30), "row": normal(1, 48)}
    model = model_of("b = Expand(row, s) y = MatMul(a, b)", inputs, weights={"s": [30, 48]})
    assert_close(compiled(model)(**inputs)[0], inputs["a"].sum(1, keepdims=True) * inputs["row"])


def test_neighbours_share_the_kernel():
    body = "p = Gemm<transB=1>(x, w, b) g = Gelu(p) y = Add(g, x)"
    model = model_of(body, {"x": normal(64, 96)}, weights={"w": normal(96, 96), "b": normal(96)})
    assert skeletons(model, target="cpu") == ["contraction"]


def test_same_bits_on_any_threads():
    x = {"x": normal(50, 900)}
    model = model_of("y = MatMul(x, w)", x, weights={"w": normal(900, 200)})
    results = [compiled(model, threads=threads)(**x)[0].tobytes() for threads in (1, 2, 5)]
    assert len(set(results)) == 1


def to_bfloat16(x):
    bits = x.view(np.uint32)
    return ((bits + 0x7FFF + (bits >> 16 & 1)) & 0xFFFF0000).view(np.float32)


def test_mixed_precision():
    x, w = normal(9, 5000), normal(5000, 20)
    model = model_of("y = MatMul(x, w)", {"x": x}, weights={"w": w})
    for precision, rounded in ("bf16", to_bfloat16), ("f16", np.float16):
        (y,) = compiled(model, precision=precision)(x)
        assert y.dtype == np.float32
        assert_close(y, rounded(x).astype(float) @ rounded(w), precision)


def windows(x, sizes, strides, dilations, pads, filler=0):
    """[N, C, places..., taps...]"""
    axes = len(sizes)
    widths = [(0, 0), (0, 0), *zip(pads[:axes], pads[axes:], strict=True)]
    padded = np.pad(x.astype(float), widths, constant_values=filler)
    spans = [(size - 1) * gap + 1 for size, gap in zip(sizes, dilations, strict=True)]
    every = np.lib.stride_tricks.sliding_window_view(padded, spans, range(2, 2 + axes))
    return every[(..., *(slice(None, None, step) for step in [*strides, *dilations]))]


def convolve(x, w, group, **geometry):
    taps = windows(x, w.shape[2:], **geometry)
    places, within = "xyz"[: x.ndim - 2], "ijk"[: x.ndim - 2]
    parts = zip(np.split(taps, group, 1), np.split(w, group), strict=True)
    formula = f"nc{places}{within},oc{within}->no{places}"
    return np.concatenate([np.einsum(formula, *part) for part in parts], 1)


def test_convolution():
    for extents, channels, filters, group, size, stride, dilation, pad in [
        ((30,), 10, 24, 1, 3, 2, 1, 1),
        ((13, 15), 3, 20, 1, 7, 2, 1, 3),
        ((9, 8), 16, 33, 1, 3, 1, 1, 1),
        ((9, 8), 24, 16, 1, 1, 2, 1, 0),
        ((9, 11), 16, 36, 2, 3, 1, 2, 1),
        ((9, 11), 20, 20, 20, 3, 2, 1, 1),
        ((4, 70), 50, 50, 50, 5, 1, 1, 2),
        ((150,), 40, 40, 40, 4, 1, 2, 3),
        ((9, 11), 4, 8, 4, 3, 1, 1, 0),
        ((5, 6, 7), 8, 9, 1, 2, 1, 1, 1),
    ]:
        axes = len(extents)
        geometry = {"strides": [stride] * axes, "dilations": [dilation] * axes}
        geometry["pads"] = [pad] * axes + [pad // 2] * axes
        options = ", ".join(f"{key}={value}" for key, value in geometry.items())
        body = f"c = Conv<group={group}, {options}>(x, w, b) r = Relu(c) y = Conv(r, v)"
        x = normal(2, channels, *extents)
        w, b = normal(filters, channels // group, *[size] * axes), normal(filters)
        v = normal(40, filters, *[1] * axes)
        hidden = convolve(x, w, group, **geometry) + b.reshape(-1, *[1] * axes)
        expected = np.einsum("nc...,oc->no...", np.maximum(hidden, 0), v.reshape(40, -1))
        for last in extents[-1], "width":
            shapes = {"x": ["batch", channels, *extents[:-1], last]}
            model = model_of(body, {"x": x}, weights={"w": w, "b": b, "v": v}, shapes=shapes)
            for cpu in CPUS:
                assert_close(compiled(model, cpu=cpu)(x)[0], expected, (body, last))


def test_pooling_between_convolutions():
    x, w = normal(2, 8, 15, 14), normal(24, 8, 3, 3)
    plain = {"strides": [1, 1], "dilations": [1, 1], "pads": [0] * 4}
    hidden = convolve(x, w, 1, **plain)
    for size, kind in itertools.product((3, 7), ("Max", "Average")):
        options = f"kernel_shape=[{size}, {size}], strides=[2, 2], pads=[1, 1, 1, 1]"
        body = f"c = Conv(x, w) y = {kind}Pool<{options}>(c) g = GlobalAveragePool(y)"
        taps = windows(hidden, [size] * 2, [2, 2], [1, 1], [1] * 4, np.nan)
        expected = (np.nanmax if kind == "Max" else np.nanmean)(taps, (-2, -1))
        y, g = compiled(model_of(body, {"x": x}, ["y", "g"], weights={"w": w}))(x)
        assert_close(y, expected, body)
        assert_close(g, expected.mean((2, 3), keepdims=True), body)


run_tests(globals())
