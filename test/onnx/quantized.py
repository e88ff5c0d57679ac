# RUN: %python %s
# RUN: %on_gpu %python %s
"""The ops of quantised models, against integer arithmetic in NumPy and ONNX's own evaluator."""

import itertools
import subprocess
import tempfile

import ml_dtypes
import numpy as np
import onnx
from graph_builder import run_tests
from onnx.reference import ReferenceEvaluator
from onnx_models import TARGET, assert_close, compiled, model_of, normal

# With and without instructions for dot products of bytes.
CPUS = [None, "x86-64-v3"] if TARGET == "cpu" else [None]
BYTES = np.uint8, np.int8
F = np.float32
random = np.random.default_rng(5)


def codes(dtype, *shape):
    """Half of them are extremes, at which a sum of two products leaves 16 bits."""
    low, high = np.iinfo(dtype).min, np.iinfo(dtype).max
    x = random.integers(low, high + 1, shape)
    return np.where(random.random(shape) < 0.5, random.choice([low, high], shape), x).astype(dtype)


def centred(x, zero):
    return x.astype(np.int32) - zero


def result_of(body, inputs, weights, **options):
    return compiled(model_of(body, inputs, weights=weights, **options))(**inputs)[0]


def assert_quantised(actual, real, scale, zero):
    """A value within rounding of a half may go either way."""
    limits = np.iinfo(zero.dtype)
    assert actual.dtype == zero.dtype and actual.shape == real.shape
    assert np.abs(actual - np.clip(real / scale + zero, limits.min, limits.max)).max() < 0.501


def test_integer_products_are_exact():
    sizes = [(1, 1), (1100, 50), (7, 17), (64, 96)]
    cases = zip(itertools.product(BYTES, BYTES), sizes, strict=True)
    for cpu, ((left, right), (depth, columns)) in itertools.product(CPUS, cases):
        a = {"a": codes(left, 1, depth)}
        weights = {
            "b": codes(right, depth, columns),
            "az": codes(left),
            "bz": codes(right, columns),
        }
        body, shapes = "y = MatMulInteger(a, b, az, bz)", {"a": ["rows", depth]}
        packed = compiled(model_of(body, a, weights=weights, shapes=shapes), cpu=cpu)
        plain = compiled(model_of(body, a | weights, shapes=shapes), cpu=cpu)
        for rows in 0, 1, 5, 13, 70:
            x = codes(left, rows, depth)
            expected = centred(x, weights["az"]) @ centred(weights["b"], weights["bz"])
            np.testing.assert_array_equal(packed(x)[0], expected, strict=True)
            np.testing.assert_array_equal(plain(x, **weights)[0], expected, strict=True)


def test_integer_convolutions_are_exact():
    for kind, (groups, channels) in zip(BYTES * 2, [(1, 3), (1, 8), (2, 6), (4, 4)], strict=True):
        inputs = {"x": codes(np.uint8, 2, channels, 9, 7)}
        weights = {"w": codes(kind, 4, channels // groups, 3, 2), "xz": np.uint8(9), "wz": kind(3)}
        body = f"y = ConvInteger<group={groups}, pads=[1,0,2,1], strides=[2,1]>(x, w, xz, wz)"
        model = model_of(body, inputs, weights=weights)
        expected = ReferenceEvaluator(model).run(None, inputs)[0]
        np.testing.assert_array_equal(compiled(model)(**inputs)[0], expected, strict=True)


def test_products_that_give_floats():
    x, a = normal(2, 9, 40), codes(np.uint8, 2, 9, 40)
    weights = {"b": codes(np.int8, 40, 24), "bs": normal(24) ** 2, "bz": codes(np.int8, 24)}
    weights |= {"c": normal(24), "s": F(0.02), "z": np.uint8(100)}
    b = centred(weights["b"], weights["bz"]) * weights["bs"].astype(float)
    body = "y = com.microsoft.MatMulIntegerToFloat(a, b, s, bs, z, bz, c)"
    assert_close(result_of(body, {"a": a}, weights), centred(a, 100) * 0.02 @ b + weights["c"])
    scale = (x.max() - x.min()) / F(255)
    zero = np.rint(-x.min() / scale)
    rounded = (np.clip(np.rint(x / scale) + zero, 0, 255) - zero) * scale
    body = "y = com.microsoft.DynamicQuantizeMatMul(x, b, bs, bz, c)"
    assert_close(result_of(body, {"x": x}, weights), rounded @ b + weights["c"])


def test_products_of_dequantised_bytes():
    a = codes(np.int8, 6, 24)
    weights = {"s": F(0.02), "z": np.int8(-7), "b": codes(np.int8, 24, 24), "c": normal(24)}
    weights |= {"bs": normal(24) ** 2, "bz": codes(np.int8, 24)}
    x = centred(a, -7) * 0.02
    for axis, product in itertools.product((0, 1), ("MatMul(x, w)", "Gemm<transB=1>(x, w, c)")):
        body = f"x = DequantizeLinear(a, s, z) w = DequantizeLinear<axis={axis}>(b, bs, bz)"
        model = model_of(f"{body} y = {product}", {"a": a}, weights=weights)
        zero, scale = (np.expand_dims(weights[name], 1 - axis) for name in ("bz", "bs"))
        w = centred(weights["b"], zero) * scale.astype(float)
        is_turned = product.startswith("Gemm")
        assert_close(compiled(model)(a)[0], x @ w.T + weights["c"] if is_turned else x @ w)
        with tempfile.NamedTemporaryFile(suffix=".onnx") as file:
            onnx.save(model, file.name)
            kernels = subprocess.check_output(["ingot", "compile", file.name, "--emit", "kernels"])
        assert (b"bytewise" in kernels) == (axis != is_turned), (axis, product)


def test_ops_that_quantise_again():
    a, other = codes(np.uint8, 6, 20), codes(np.uint8, 20)
    weights = {"s": F(0.02), "z": np.uint8(100), "ys": F(0.07), "yz": np.uint8(120), "o": other}
    weights |= {"b": codes(np.int8, 7, 20), "bs": F(0.004), "bz": np.int8(-3)}
    weights["c"] = random.integers(-999, 999, 7, np.int32)
    x, y = centred(a, 100) * 0.02, centred(other, 100) * 0.02
    product = (centred(a, 100) @ centred(weights["b"], -3).T + weights["c"]) * 0.02 * 0.004
    for call, inputs, expected in [
        ("QLinearAdd(a, s, z, o, s, z, ys, yz)", a, x + y),
        ("QLinearMul(a, s, z, o, s, z, ys, yz)", a, x * y),
        ("QGemm<transB=1>(a, s, z, b, bs, bz, c, ys, yz)", a, product),
        (
            "QLinearGlobalAveragePool(a, s, z, ys, yz)",
            a.reshape(2, 3, 4, 5),
            x.mean(1).reshape(2, 3, 1, 1),
        ),
    ]:
        actual = result_of(f"y = com.microsoft.{call}", {"a": inputs}, weights)
        assert_quantised(actual, expected, weights["ys"], weights["yz"])


def test_a_dequantised_convolution_multiplies_bytes():
    inputs = {"a": codes(np.uint8, 2, 8, 9, 7)}
    scales = np.abs(normal(6)) / 50
    weights = {"s": F(0.02), "z": np.uint8(100), "b": codes(np.int8, 6, 4, 3, 3), "bs": scales}
    weights |= {"bz": np.int8([0, 1, -2, 0, 0, 3]), "c": normal(6)}
    convolve = "y = Conv<group=2, pads=[1, 0, 1, 2], strides=[2, 1]>(x, w, c)"
    body = f"x = DequantizeLinear(a, s, z) w = DequantizeLinear<axis=0>(b, bs, bz) {convolve}"
    filters = (
        centred(weights["b"], weights["bz"][:, None, None, None]) * scales[:, None, None, None]
    )
    floats = {"x": F(centred(inputs["a"], 100) * 0.02), "w": F(filters), "c": weights["c"]}
    assert_close(result_of(body, inputs, weights), result_of(convolve, floats, {}))
    with tempfile.NamedTemporaryFile(suffix=".onnx") as file:
        onnx.save(model_of(body, inputs, weights=weights), file.name)
        text = subprocess.check_output(["ingot", "compile", file.name, "--emit", "gk"], text=True)
    products = [line for line in text.splitlines() if "gk.matmul" in line]
    assert products and all("f32" not in line for line in products), text


def test_weights_of_four_bits():
    def packed(x):
        x = np.pad(x, [(0, 0)] * (x.ndim - 1) + [(0, x.shape[-1] % 2)])
        return (x[..., ::2] | x[..., 1::2] << 4).astype(np.uint8)

    x = normal(5, 40)
    b, zeros = random.integers(0, 16, (19, 3, 16)), random.integers(0, 16, (19, 3))
    weights = {"b": packed(b), "s": normal(19, 3), "z": packed(zeros)}
    for rest, zero in ("", 8), (", z", zeros[..., None]):
        body = f"y = com.microsoft.MatMulNBits<K=40, N=19, bits=4, block_size=16>(x, b, s{rest})"
        w = ((b - zero) * weights["s"][..., None]).reshape(19, 48)[:, :40]
        assert_close(result_of(body, {"x": x}, weights), x @ w.T)

    for dtype, low in (ml_dtypes.int4, -8), (ml_dtypes.uint4, 0):
        b, zeros = random.integers(low, low + 16, (40, 7)), random.integers(low, low + 16, (3, 7))
        weights = {"b": b.astype(dtype), "s": normal(3, 7), "z": zeros.astype(dtype)}
        body = "w = DequantizeLinear<axis=0, block_size=16>(b, s, z) y = MatMul(x, w)"
        w = (b - zeros.repeat(16, 0)[:40]) * weights["s"].repeat(16, 0)[:40]
        assert_close(result_of(body, {"x": x}, weights, opset=21), x @ w)


run_tests(globals())
