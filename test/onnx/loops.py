# RUN: %python %s
# RUN: %on_gpu %python %s
"""Loops, recurrent layers and sizes that depend on data, at several sizes from one artifact."""

import tempfile

import ingot
import numpy as np
from graph_builder import run_tests
from onnx.reference import ReferenceEvaluator
from onnx_models import assert_close, compiled, model_of, normal


def agrees(body, calls, outputs=("y",), **options):
    model = model_of(body, calls[0], outputs, **options)
    ours, reference = compiled(model), ReferenceEvaluator(model)
    for call in calls:
        for actual, expected in zip(ours(**call), reference.run(None, call), strict=True):
            assert_close(actual, expected, body)


def test_recurrent_layers():
    calls = [{"x": normal(steps, batch, 5)} for steps, batch in [(4, 3), (1, 1), (9, 2)]]
    for op, gates in ("RNN", 1), ("GRU", 3), ("LSTM", 4):
        weights = {"w": normal(1, gates * 6, 5), "r": normal(1, gates * 6, 6) / 3}
        weights["b"] = normal(1, gates * 12)
        body, shapes = f"y, h = {op}<hidden_size=6>(x, w, r, b)", {"x": ["steps", "batch", 5]}
        agrees(body, calls, ("y", "h"), weights=weights, shapes=shapes)


def test_scan():
    body = """total, y = Scan<num_scan_inputs=1, body=step (float[3] s, float[3] row) => (
        float[3] next, float[3] out) { next = Add(s, row) out = Mul(next, row) }>(first, x)"""
    first = normal(3)
    model = model_of(
        body, {"first": first, "x": normal(1, 3)}, ("total", "y"), shapes={"x": ["n", 3]}
    )
    model = compiled(model)
    for x in normal(5, 3), normal(0, 3), normal(40, 3):
        total, y = model(first, x)
        assert_close(total, first + x.sum(0))
        assert_close(y, (first + x.cumsum(0)) * x)


def test_loop_that_its_data_ends():
    body = """last, y = Loop<body=step (int64 i, bool go, float[2] v) => (bool on, float[2] next,
        float[2] out) { next = Add(v, v) out = Identity(v) top = ReduceMax<keepdims=0>(next)
        on = Less(top, limit) }>(trips, start, x)"""
    x = np.float32([1, -3])
    inputs = {"trips": np.array(0), "start": np.array(True), "x": x}
    model = compiled(model_of(body, inputs, ("last", "y"), weights={"limit": np.float32(100)}))
    for trips, start, expected in (50, True, 7), (3, True, 3), (0, True, 0), (50, False, 0):
        last, y = model(np.array(trips), np.array(start), x)
        assert_close(last, x * 2**expected)
        assert_close(y, x * 2.0 ** np.arange(expected)[:, None])


def test_measured_sizes_survive_saving():
    body = """keep = Greater(x, zero) some = Compress(x, keep) e = Exp(some)
        y, first, inverse, counts = Unique(e) at = NonZero(keep)"""
    options = {"weights": {"zero": np.float32(0)}, "shapes": {"x": ["n"]}}
    model = model_of(body, {"x": normal(1)}, ("y", "counts", "at"), **options)
    with tempfile.NamedTemporaryFile(suffix=".ingot") as file:
        compiled(model).save(file.name)
        model = ingot.load(file.name)
    for x in np.rint(normal(300) * 3), -np.ones(4, np.float32), normal(0), np.rint(normal(9000)):
        y, counts, at = model(x)
        values, expected = np.unique_counts(x[x > 0])
        assert_close(y, np.exp(values))
        assert counts.tolist() == expected.tolist() and at.tolist() == [
            np.flatnonzero(x > 0).tolist()
        ]


def test_own_outputs_beside_measured_ones():
    x = np.float32([0, 2, 0, 3])
    model = compiled(model_of("y = Neg(x) at = NonZero(x)", {"x": x}, ("y", "at")))
    wide, own = np.zeros(8, np.float32), np.zeros((1, 2), np.int64)
    for given in [None, None], [wide[::2]], [None, own], [wide[4:], own]:
        results = model.run([x], given)
        assert [z.tolist() for z in results] == [[0, -2, 0, -3], [[1, 3]]]
        assert all(mine is None or mine is z for mine, z in zip(given, results, strict=False))
    for given, name in ([wide], "y"), ([None, own[:, :1]], "at"), ([x], "y"):
        try:
            model.run([x], given)
        except ValueError as error:
            assert f"output '{name}'" in str(error), error
        else:
            raise AssertionError("the call was accepted")


def test_transposed_convolution_and_resize():
    calls = [{"x": normal(1, 4, *size)} for size in [(3, 5), (6, 2)]]
    shapes = {"x": [1, 4, "h", "w"]}
    body = "y = ConvTranspose<strides=[2,3], pads=[1,0,0,1], dilations=[1,2]>(x, w)"
    agrees(body, calls, weights={"w": normal(4, 3, 3, 2)}, shapes=shapes)
    for mode in "nearest", "linear", "cubic":
        body = f'y = Resize<mode="{mode}">(x, , scales)'
        agrees(body, calls, weights={"scales": np.float32([1, 1, 2, 1.5])}, shapes=shapes)


run_tests(globals())
