# RUN: %python %s
# RUN: %on_gpu %python %s
"""Reductions and matrix products against NumPy."""

import numpy as np
from graph_builder import Graph, integers, normal, run_tests


def test_reductions():
    g = Graph()
    x = g.input(normal(3, 4, 5))
    mask = g.input(np.array([[0, 0, 0], [0, 1, 0], [1, 1, 1]], bool))
    g.op("ReduceMin", [x], x.wide.min((0, 2), keepdims=True), axis=[-1, 0], keep_dims=True)
    g.op("ReduceProd", [x], x.wide.prod(1), axis=1, keep_dims=False)
    g.op("ReduceSum", [x], x.wide.sum(), axis=[], keep_dims=False, match="scaled")
    g.op("ReduceSum", [x], x.wide, axis=[], keep_dims=False, skip_mode=True)
    g.op("ReduceAny", [mask], mask.array.any(1), axis=[1], keep_dims=False)
    g.op("ReduceAll", [mask], mask.array.all(1), axis=[1], keep_dims=False)
    g.op("ElemAny", [mask], np.float32([1]), dst_type="float32")
    g.check()


def test_products():
    g = Graph()
    a, b, bias = g.input(normal(2, 1, 5, 7)), g.input(normal(3, 4, 7)), g.input(normal(4))
    matrix = g.input(normal(5, 4))
    turned = a.wide.swapaxes(-1, -2)
    g.op("BatchMatMul", [a, b], a.wide @ b.wide.swapaxes(1, 2), transpose_b=True, match="scaled")
    expected = turned @ matrix.wide + bias.wide
    g.op("BatchMatMul", [a, matrix, bias], expected, transpose_a=True, match="scaled")
    g.check()


def test_products_round_once():
    g = Graph()
    a, b = g.input(np.full((2, 9), 100, np.float16)), g.input(np.full((9, 3), 100, np.float16))
    bias = g.input(np.full(3, -60000, np.float16))
    g.op("MatMul", [a, b], np.full((2, 3), 90000, np.float32), dst_type="float32")
    g.op("MatMul", [a, b, bias], np.full((2, 3), 30000, np.float16))
    small = g.input(integers(-128, 128, 6, 6, dtype=np.int8))
    g.op("MatMul", [small, small], small.array.astype(np.int32) @ small.array.astype(np.int32))
    g.check()


def test_packed_panels():
    for feature, width in {"sse": 12, "avx2": 24, "avx512": 48}.items():
        g = Graph(target_info={"feature": feature})
        a = g.input(normal(3, 5))
        for columns in (7, 48, 53):
            b = normal(5, columns)
            panels = [b[:, start : start + width].ravel() for start in range(0, columns, width)]
            packed = g.input(np.concatenate(panels).reshape(b.shape))
            g.op("MatMul", [a, packed], a.wide @ b, pack_b=True, transpose_b=True, match="scaled")
        g.check()


def test_absent_attributes():
    g = Graph()
    x = g.input(normal(3, 3))
    g.op("MatMul", [x, x], x.wide.T @ x.wide, transpose_x1=True, match="scaled")
    g.op("MatMul", [x, x], x.wide @ x.wide.T, transpose_x2=True, match="scaled")
    g.op("CumSum", [x], x.wide.cumsum(0), match="scaled")
    g.check()


def test_the_descriptor_decides_how_pooling_rounds():
    g = Graph()
    x = g.input(normal(1, 1, 3, 3))
    padded = np.pad(x.array[0, 0], [0, 1], constant_values=-np.inf)
    rounded_up = padded.reshape(1, 1, 2, 2, 2, 2).max((3, 5))
    window = {"pool_type": "max", "kernel_size": [2, 2], "strides": [2, 2]}
    for mode in 0, 1:
        g.op("Pool2D", [x], rounded_up, round_mode=mode, **window)
        g.op("Pool2D", [x], rounded_up[..., :1, :1], round_mode=mode, **window)
    g.check()


run_tests(globals())
