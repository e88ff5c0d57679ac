# RUN: %python %s
"""Functions, branches, arithmetic on shapes, and the ops that ONNX Runtime's optimisers write."""

import math

import numpy as np
from graph_builder import run_tests
from onnx_models import assert_close, compiled, model_of, normal


def refusal(action):
    try:
        action()
    except ValueError as error:
        return str(error)
    raise AssertionError("it was accepted")


def test_functions():
    functions = """
        <domain: "local", opset_import: ["": 20]>
        Leak <slope: float = 0.5> (a) => (b) { b = LeakyRelu<alpha: float = @slope>(a) }
        <domain: "local", opset_import: ["local": 1]>
        Twice <rate> (a) => (b) { h = local.Leak<slope: float = @rate>(a) b = local.Leak(h) }"""
    x = np.float32([-8, 8])
    model = model_of("y = local.Twice<rate=0.25>(x)", {"x": x}, functions=functions)
    assert list(compiled(model)(x)[0]) == [-1, 8]


def branches(taken, other):
    return f"""y = If(c) <then_branch = a () => (float t) {{ t = {taken} }},
                          else_branch = b () => (float e) {{ e = {other} }}>"""


def test_branch_on_data():
    inputs = {"c": np.array(True), "x": np.float32([4, 9])}
    model = compiled(model_of(branches("Sqrt(x)", "Neg(x)"), inputs))
    assert list(model(**inputs)[0]) == [2, 3]
    assert list(model(np.array(False), inputs["x"])[0]) == [-4, -9]


def test_branch_not_taken_cannot_fail():
    inputs = {"c": np.array(False), "x": np.float32([4, 9]), "i": np.array([1, 7])}
    model = compiled(model_of(branches("Gather(x, i)", "Neg(x)"), inputs))
    assert list(model(**inputs)[0]) == [-4, -9]

    inputs = {"c": np.array(False), "x": np.float32([]), "i": np.array([7])}
    body = branches("ArgMax(x)", "Identity(i)").replace("float", "int64")
    model = compiled(model_of(body, inputs, shapes={"x": ["n"]}))
    assert list(model(**inputs)[0]) == [7]
    assert "has no maximum" in refusal(lambda: model(**inputs | {"c": np.array(True)}))


def test_branch_on_a_size():
    body = "s = Shape<end=1>(x) c = Equal(s, one) " + branches("Squeeze(x, zero)", "Identity(x)")
    weights = {"zero": np.array([0]), "one": np.array([1])}
    model = model_of(body, {"x": normal(1, 3)}, weights=weights, shapes={"x": ["n", 3]})
    assert compiled(model, dims={"n": 1})(normal(1, 3))[0].shape == (3,)
    assert compiled(model, dims={"n": 2})(normal(2, 3))[0].shape == (2, 3)
    assert "--dim" in refusal(lambda: compiled(model))


def test_one_artifact_for_every_size():
    body = """s = Shape(x) n = Gather(s, one) rows = Unsqueeze(n, zero)
              part = Slice(table, zero, rows) z = Add(x, part)
              flat = Reshape(z, open) y = Reshape<allowzero=1>(flat, s)"""
    weights = {"one": np.int64(1), "zero": np.array([0]), "open": np.array([-1, 6])}
    weights["table"] = normal(10, 6)
    shapes = {"x": ["batch", "length", 6]}
    model = compiled(model_of(body, {"x": normal(1)}, weights=weights, shapes=shapes))
    for batch, length in (1, 1), (3, 10), (0, 4), (2, 0):
        x = normal(batch, length, 6)
        assert_close(model(x)[0], x + weights["table"][:length])
    message = refusal(lambda: model(normal(1, 11, 6)))
    assert all(words in message for words in ("length = 11", "'x'", "10")), message


def test_sizes_that_must_agree():
    shapes = {"old": ["past"], "new": ["length"], "mask": ["total"]}
    inputs = dict.fromkeys(shapes, normal(1))
    body = "all = Concat<axis=0>(old, new) y = Mul(all, mask)"
    model = compiled(model_of(body, inputs, shapes=shapes))
    assert_close(model(normal(0), normal(2), normal(2))[0], normal(2) ** 2)
    message = refusal(lambda: model(normal(5), normal(2), normal(9)))
    assert all(words in message for words in ("'mask'", "9", "7", "'old'", "'new'")), message


def test_mask_that_is_too_short_for_its_positions():
    body = """s = Shape(x) n = Gather(s, zero) at = Range(zero, n, one)
              kept = Gather(mask, at) y = Mul(x, kept)"""
    shapes, weights = {"x": ["n"], "mask": ["total"]}, {"zero": np.int64(0), "one": np.int64(1)}
    inputs = dict.fromkeys(shapes, normal(1))
    model = compiled(model_of(body, inputs, weights=weights, shapes=shapes))
    for n, total in (0, 0), (3, 3), (3, 5):
        assert_close(model(normal(n), normal(total))[0], normal(n) * normal(total)[:n])
    message = refusal(lambda: model(normal(7), normal(5)))
    assert "n = 7 from input 'x'" in message and "total = 5 from input 'mask'" in message, message


def test_slices_of_one_axis_meet_at_every_size():
    weights = {"zero": [0], "one": [1], "back": [-1], "four": [4], "end": [2**63 - 1]}
    weights["table"] = normal(9, 3)
    rows = "rows = Shape<end=1>(a) b = Slice(table, zero, rows)"
    for body, expected in {
        "a = Slice(x, one, end) b = Slice(x, zero, back)": lambda x: x[1:] - x[:-1],
        "a = Identity(x) b = Slice(x, zero, one)": lambda x: x - x[:1],
        "a = Identity(x) b = Slice(x, back, end)": lambda x: x - x[-1:],
        f"a = Slice(x, zero, four) {rows}": lambda x: x[:4] - normal(9, 3)[: len(x[:4])],
        """n = Shape<end=1>(x) r = Mod(n, four) s = Sub(four, r) more = Mod(s, four)
           pads = Concat<axis=0>(zero, zero, more, zero) p = Pad(x, pads) q = Neg(p)
           a = Slice(q, zero, n) b = Identity(x)""": lambda x: -2 * x,
    }.items():
        options = {"weights": weights, "shapes": {"x": ["n", 3]}}
        model = compiled(model_of(body + " y = Sub(a, b)", {"x": normal(1)}, **options))
        for x in (normal(n, 3) for n in (0, 1, 2, 4, 5, 11)):
            assert_close(model(x)[0], expected(x), (body, len(x)))


def test_sizes_in_other_types():
    size = "s = Shape(x) n = Squeeze(s) "
    weights = {"odd": np.int32(1103515245), "zero": np.float32(0), "two": np.float32(2)}
    for body, expected in {
        "a = Cast<to=6>(n) b = Mul(a, odd) y = Cast<to=7>(b)": 1659716904,
        "a = Cast<to=3>(n) y = Cast<to=7>(a)": -56,
        "a = Cast<to=1>(n) y = Range(zero, a, two)": np.arange(0, 200, 2),
    }.items():
        model = model_of(size + body, {"x": normal(1)}, weights=weights, shapes={"x": ["n"]})
        np.testing.assert_array_equal(compiled(model)(normal(200))[0], expected, body)


def test_branch_that_guards_an_index():
    body = "s = Shape(x) c = Greater(s, two) " + branches("Gather(x, two)", "ReduceSum(x)")
    model = model_of(body, {"x": normal(1)}, weights={"two": [2]}, shapes={"x": ["n"]})
    assert [compiled(model)(np.float32(x))[0][0] for x in ([1, 3], [1, 3, 7])] == [4, 7]


def test_shape_from_data():
    model = model_of("[fold] y = Reshape(x, s)", {"x": normal(6), "s": np.array([2, 3])})
    model, x = compiled(model), normal(6)
    for shape in [2, 3], [-1, 1], [3, 2]:
        assert_close(model(x, np.array(shape))[0], x.reshape(shape))
    assert "fold" in refusal(lambda: model(x, np.array([4, 2])))


def test_ops_of_onnx_runtime():
    inputs = {"x": normal(5, 8), "z": normal(2, 5, 8)[1], "image": normal(1, 8, 2, 3)}
    w, (b, g, c) = normal(8, 8), normal(3, 8)
    weights = {"w": w, "b": b, "g": g, "c": c, "filters": w.reshape(8, 8, 1, 1)}
    x, z, image = (array.astype(float) for array in inputs.values())
    s, t = x + b, x + z + b

    def rms(v):
        return v / np.sqrt((v * v).mean(-1, keepdims=True) + 0.01) * g

    for node, expected in {
        "com.microsoft.FusedMatMul<alpha=0.5, transB=1>(x, w)": 0.5 * x @ w.T,
        'com.microsoft.FusedGemm<activation="Relu">(x, w, b)': np.maximum(x @ w + b, 0),
        'com.microsoft.FusedConv<activation="Clip", activation_params=[0., 1.]>(image, filters)': (
            np.einsum("nchw,oc->nohw", image, w).clip(0, 1)
        ),
        "com.microsoft.BiasGelu(x, b)": s / 2 * (1 + np.vectorize(math.erf)(s / 2**0.5)),
        "com.microsoft.FastGelu(x, b)": s / 2 * (1 + np.tanh(0.7978846 * (s + 0.044715 * s**3))),
        "com.microsoft.QuickGelu(x)": x / (1 + np.exp(-1.702 * x)),
        "com.microsoft.SkipLayerNormalization<epsilon=0.01>(x, z, g, c, b)": (
            rms(t - t.mean(-1, keepdims=True)) + c
        ),
        "com.microsoft.SkipSimplifiedLayerNormalization<epsilon=0.01>(x, z, g, b)": rms(t),
        "SimplifiedLayerNormalization<epsilon=0.01>(x, g)": rms(x),
        "LayerNormalization<epsilon=0.01>(x, g)": rms(x - x.mean(-1, keepdims=True)),
    }.items():
        model = compiled(model_of(f"y = {node}", inputs, opset=14, weights=weights))
        assert_close(model(**inputs)[0], expected, node)


def test_float16_between_casts():
    x, w = normal(7, 40), np.float16(normal(40, 30))
    body = "h = Cast<to=10>(x) p = MatMul(h, w) r = Relu(p) y = Cast<to=1>(r)"
    (y,) = compiled(model_of(body, {"x": x}, weights={"w": w}))(x)
    assert_close(y, np.maximum(np.float16(x).astype(float) @ w, 0), tolerance=2**-10)


run_tests(globals())
