# RUN: %on_gpu %python %s
"""Which attention goes to cuDNN, and that the call means what the graph does."""

import ml_dtypes
import numpy as np
from graph_builder import run_tests
from onnx_models import assert_close, compiled, model_of, normal, skeletons

SPELLED_OUT = """
    kt = Transpose<perm=[0, 1, 3, 2]>(k) s = MatMul(q, kt) scaled = Div(s, c) b = Add(m, scaled)
    p = Softmax(b) {} y = MatMul(shares, v)"""
GUARD = "bad = IsNaN(p) shares = Where(bad, zero, p)"


def inputs_of(dtype=np.float16, width=16, key_heads=4):
    shapes = {"q": (2, 4, 5, width), "k": (2, key_heads, 7, width), "v": (2, key_heads, 7, 24)}
    return {name: normal(*shape).astype(dtype) for name, shape in shapes.items()}


def agrees(body, inputs, **details):
    """Gives the skeletons on a GPU, after comparing its result with the CPU's."""
    dtype = inputs["q"].dtype
    weights = {"c": np.array(4, dtype), "zero": np.array(0, dtype)}
    model = model_of(body, inputs, opset=23, weights=weights, **details)
    actual, expected = (
        np.asarray(compiled(model, **options)(*inputs.values())[0]).astype(np.float32)
        for options in ({}, {"target": "cpu"})
    )
    assert_close(actual, expected, body, 2e-3 if dtype == np.float16 else 2e-2)
    return skeletons(model)


def test_grouped_heads_are_not_copied():
    assert agrees("y = Attention(q, k, v)", inputs_of(key_heads=2)) == ["library"]


def test_joined_heads_of_one_projection_are_not_copied():
    body = """k, v, x = Split<axis=2, num_outputs=3>(q)
        y = Attention<q_num_heads=2, kv_num_heads=2>(x, k, v)"""
    assert agrees(body, {"q": normal(2, 9, 96).astype(np.float16)}) == ["library"]


def test_masks_become_one_bias():
    inputs = inputs_of() | {"m": normal(2, 1, 5, 7) > -1}
    inputs["m"][0, 0, 2] = False
    assert agrees("y = Attention<is_causal=1>(q, k, v, m)", inputs).count("library") == 1


def test_a_mask_before_the_scale():
    body = """kt = Transpose<perm=[0, 1, 3, 2]>(k) s = MatMul(q, kt) low = Log(zero)
        mask = Where(m, zero, low) b = Add(s, mask) scaled = Div(b, c) p = Softmax(scaled)
        y = MatMul(p, v)"""
    assert agrees(body, inputs_of() | {"m": normal(5, 7) > -1}).count("library") == 1


def test_rows_that_are_wholly_masked():
    for dtype in np.float16, ml_dtypes.bfloat16:
        mask = np.where(normal(1, 4, 5, 7) > 0, 0, -np.inf).astype(dtype)
        mask[0, 1, 1], mask[0, 2, 2, ::2] = -np.inf, -np.inf
        if dtype != np.float16:
            mask[0, 3, 3] = ml_dtypes.finfo(dtype).min
            mask[0, 3, 4] = -1e9
        for ending in "shares = Identity(p)", GUARD:
            kernels = agrees(SPELLED_OUT.format(ending), inputs_of(dtype) | {"m": mask})
            assert kernels.count("library") == 1


def test_the_rest_is_two_products_and_a_softmax():
    plain = "y = Attention(q, k, v)"
    for kernels in (
        agrees(plain, inputs_of(np.float32)),
        agrees(plain, inputs_of(width=12)),
        agrees(plain, inputs_of(), shapes={"q": (2, 4, "length", 16)}),
        agrees("y = Attention<softcap=2.0>(q, k, v)", inputs_of()),
        skeletons(model_of(plain, inputs_of(), opset=23), fusion="none"),
    ):
        assert kernels.count("library") == 2, kernels


run_tests(globals())
