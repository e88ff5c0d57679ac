# RUN: %python %s
# RUN: %on_gpu %python %s
"""What graph-kernel JSON says to a composite through formats, descriptors and constant operands."""

import numpy as np
from graph_builder import Graph, constant, normal, run_tests


def test_shapes_overrule_a_format_attribute():
    g = Graph()
    x, w = g.input(normal(2, 5, 4, 3)), g.input(normal(6, 1, 1, 3))
    y = x.wide @ w.wide[:, 0, 0].T
    unpadded = {"pad_mode": "same", "pad_list": [0, 0, 0, 0], "match": "scaled"}
    g.op("Conv2D", [x, w], y, format="NCHW", **unpadded)
    g.op("BiasAddGrad", [x], x.wide.sum((0, 2, 3)), format="NHWC", match="scaled")
    g.check()


def test_default_format_is_nchw_where_both_layouts_fit():
    for stated, axes in ("DefaultFormat", (0, 2, 3)), ("", (0, 1, 2)):
        g = Graph()
        x = g.input(normal(2, 3, 3, 3), format=stated)
        mean, ones, zeros = (g.input(np.float32(v)) for v in ([1, 2, 3], [1, 1, 1], [0, 0, 0]))
        how = {"format": "NHWC", "epsilon": 0, "match": "scaled"}
        centered = x.wide - np.expand_dims(mean.wide, axes)
        g.op("BiasAddGrad", [x], x.wide.sum(axes), **how)
        g.op("BatchNorm", [x, ones, zeros, mean, ones], centered, **how)
        gradients = x.wide, (x.wide * centered).sum(axes), x.wide.sum(axes)
        g.op("BatchNormGrad", [x, x, ones, mean, ones, zeros], gradients, **how)
        g.check()


def test_the_attribute_decides_where_axis_1_only_might_fit():
    g = Graph()
    dy = g.input(normal(2, 5, 4, 3), [2, "height", 4, 3])
    g.op("BiasAddGrad", [dy], dy.wide.sum((0, 1, 2)), format="NHWC", match="scaled")
    g.check()


def test_unknown_format_is_not_taken_for_the_default():
    g = Graph()
    x = g.input(normal(2, 3, 3, 3, 3), format="NDHWC")
    g.op("BiasAdd", [x, g.input(normal(3))], x.array)
    g.check_refused("the format of 'input_0' must be DefaultFormat, NCHW or NHWC, not NDHWC")


def test_attributes_as_operands():
    g = Graph()
    x, bias = g.input(normal(2, 3, 4)), g.input(normal(4))
    axis, keep = constant(1, np.int64), constant(True, bool)
    g.op("ReduceMean", [x, axis, keep], x.wide.mean(1, keepdims=True), match="scaled")
    g.op("BiasAdd", [x, bias, constant(1, np.int64)], x.array + bias.array)
    rstd = 1 / np.sqrt((x.wide**2).mean(2, keepdims=True) + 0.5)
    g.op("RmsNorm", [x, bias, constant(0.5, np.float32)], (x.wide * rstd * bias.wide, rstd))
    g.check()


def test_statistics_may_be_described_narrower():
    g = Graph()
    x, gamma = g.input(np.float16([[2, -2]])), g.input(np.float16([1, 3]))
    g.op("RmsNorm", [x, gamma], (np.float16([[1, -3]]), np.float16([[0.5]])))
    g.check()


def test_statistics_may_be_described_wider():
    g = Graph()
    x, gamma, beta = (g.input(np.float16(v)) for v in ([[1000, -1]], [1, 3], [0, 0]))
    # The variance is past the range of float16.
    statistics = np.float32([[499.5]]), np.float32([[500.5**2]])
    g.op("LayerNorm", [x, gamma, beta], (np.float16([[1, -3]]), *statistics))
    g.check()


def test_gradient_of_a_broadcast_that_only_the_call_knows():
    for rows in (3, 3), (1, 3), (3, 1):
        g = Graph()
        a, b = (g.input(normal(count, 5), [-1, 5]) for count in rows)
        dy = g.input(normal(3, 5), [-1, 5])
        parts = [np.where(wins, dy.wide, 0) for wins in (a.array >= b.array, a.array < b.array)]
        sums = [
            part.sum(0, keepdims=True) if count == 1 else part
            for part, count in zip(parts, rows, strict=True)
        ]
        g.op("MaximumGrad", [a, b, dy], tuple(sums), dims=[[-1, 5]] * 2, match="scaled")
        g.check()


def test_dropout_compares_in_the_type_of_x():
    g = Graph()
    x, r = g.input(np.float16([1, 1])), g.input(np.float32([0.5001, 0.501]))
    g.op("GkDropout", [x, r], (np.float16([2, 0]), np.float16([1, 0])), keep_prob=0.5)
    g.check()


run_tests(globals())
