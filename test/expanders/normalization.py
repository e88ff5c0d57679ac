# RUN: %python %s
# RUN: %on_gpu %python %s
"""BatchNorm and LayerNorm against their definitions."""

import numpy as np
from graph_builder import Graph, normal, run_tests


def batch_inputs(g, shape, layout, dtype, dims=None):
    channel = layout.index("C")
    count = shape[channel]
    x = g.input(normal(*shape, dtype=dtype) + 3, dims, format=layout)
    vectors = [normal(count), normal(count), normal(count), abs(normal(count)) + 0.5]
    others = tuple(axis for axis in range(4) if axis != channel)
    return x, [g.input(vector) for vector in vectors], others


def test_batch_norm_training():
    for shape, layout, dtype, dims in [
        ((3, 4, 5, 7), "NCHW", np.float32, None),
        ((3, 5, 4, 4), "NHWC", np.float16, None),
        ((2, 3, 3, 6), "NHWC", np.float32, ["batch", 3, 3, 6]),
        ((1, 4, 1, 1), "NCHW", np.float32, None),
    ]:
        g = Graph()
        x, vectors, axes = batch_inputs(g, shape, layout, dtype, dims)
        gamma, beta, old_mean, old_variance = (vector.wide for vector in vectors)
        mean, variance = x.wide.mean(axes), x.wide.var(axes)
        inverse = 1 / np.sqrt(variance + 1e-3)
        scale, shift = gamma * inverse, beta - mean * gamma * inverse
        y = x.wide * np.expand_dims(scale, axes) + np.expand_dims(shift, axes)
        count = x.array.size // len(gamma)
        new_mean = 0.75 * old_mean + 0.25 * mean
        new_variance = 0.75 * old_variance + 0.25 * variance * count / max(count - 1, 1)
        statistics = [np.float32(value) for value in (new_mean, new_variance, mean, inverse)]
        options = {"is_training": True, "epsilon": 1e-3, "momentum": 0.25, "match": "scaled"}
        g.op("BatchNorm", [x, *vectors], (y, *statistics), dims=[dims] + [None] * 4, **options)
        g.updates(vectors[2], new_mean, "scaled")
        g.updates(vectors[3], new_variance)
        g.check()


def test_batch_norm_inference():
    for layout in ("NCHW", "NHWC"):
        g = Graph()
        x, vectors, axes = batch_inputs(g, (2, 4, 3, 4), layout, np.float32)
        gamma, beta, mean, variance = (np.expand_dims(vector.wide, axes) for vector in vectors)
        y = gamma * (x.wide - mean) / np.sqrt(variance + 1e-5) + beta
        fillers = [variance.ravel() + 1e-5] * 4
        g.op("BatchNorm", [x, *vectors], (y, *fillers), is_training=False, match="scaled")
        g.check()


def add_layer_norm(g, x, first_normalized, first_scaled, dims=None):
    shape, dtype = x.array.shape[first_scaled:], x.array.dtype
    extents = x.dims and x.dims[first_scaled:]
    gamma, beta = (g.input(normal(*shape, dtype=dtype), extents) for _ in range(2))
    axes = tuple(range(x.array.ndim)[first_normalized:])
    mean, variance = x.wide.mean(axes, keepdims=True), x.wide.var(axes, keepdims=True)
    y = gamma.wide * (x.wide - mean) / np.sqrt(variance + 1e-7) + beta.wide
    options = {"begin_norm_axis": first_normalized, "begin_params_axis": first_scaled}
    g.op("LayerNorm", [x, gamma, beta], (y, mean, variance), dims=dims, match="scaled", **options)


def test_layer_norm():
    g = Graph()
    x = g.input(normal(3, 4, 21))
    add_layer_norm(g, x, -1, -1)
    add_layer_norm(g, x, 1, 2)
    add_layer_norm(g, g.input(np.float32([[10000, 10001, 10002]])), 1, 1)
    add_layer_norm(g, g.input(normal(2, 700, dtype=np.float16) * 20 + 500), 1, 1)
    dynamic = g.input(normal(5, 37), ["rows", "width"])
    add_layer_norm(g, dynamic, 1, 1, [dynamic.dims, ["rows", 1], ["rows", 1]])
    g.check()


run_tests(globals())
