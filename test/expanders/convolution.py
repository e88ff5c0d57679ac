# RUN: %python %s
# RUN: %on_gpu %python %s
"""Conv2D and Pool2D against plain loops."""

import math

import numpy as np
from graph_builder import Graph, normal, run_tests


def convolve(x, weights, strides, dilations):
    spans = [(size - 1) * gap + 1 for size, gap in zip(weights.shape[1:3], dilations, strict=True)]
    windows = np.lib.stride_tricks.sliding_window_view(x, spans, axis=(1, 2))
    taps = windows[:, :: strides[0], :: strides[1], :, :: dilations[0], :: dilations[1]]
    return np.einsum("nhwcrs,orsc->nhwo", taps, weights)


def test_conv2d():
    for dtype, dims in ((np.float16, None), (np.float32, ["batch", "height", 11, 3])):
        g = Graph()
        x = g.input(normal(2, 9, 11, 3, dtype=dtype), dims)
        weights = g.input(normal(5, 2, 3, 3, dtype=dtype))
        for strides, dilations in (([1, 1], [1, 1]), ([2, 3], [3, 2])):
            y = convolve(x.wide, weights.wide, strides, dilations)
            options = {"format": "NHWC", "stride": [1, 1, *strides], "dilation": [1, 1, *dilations]}
            extents = dims and ["batch", -1, *y.shape[2:]]
            g.op("Conv2D", [x, weights], y, dims=extents, match="scaled", **options)
        g.check()


def pool(x, kind, kernel, strides, padding, rounding):
    """Pools axes 2 and 3. A window is cut short where it leaves the padding."""
    top, left, bottom, right = padding
    widths = [(0, 0), (0, 0), (top, bottom), (left, right)] + [(0, 0)] * (x.ndim - 4)
    x = np.pad(x, widths, constant_values=-np.inf if kind == "max" else 0)
    counts = [rounding((x.shape[2 + i] - kernel[i]) / strides[i]) + 1 for i in range(2)]
    y = np.empty((*x.shape[:2], *counts, *x.shape[4:]))
    for i, j in np.ndindex(*counts):
        window = x[:, :, i * strides[0] :, j * strides[1] :][:, :, : kernel[0], : kernel[1]]
        y[:, :, i, j] = window.max((2, 3)) if kind == "max" else window.mean((2, 3))
    return y


def test_pool2d():
    for kind in ("max", "avg"):
        g = Graph()
        x = g.input(normal(2, 3, 7, 9) - 2)
        last = g.input(x.array.transpose(0, 2, 3, 1).copy())
        tiled = g.input(normal(1, 2, 7, 9, 4))
        common = {"pool_type": kind, "match": "scaled"}
        for padding, rounding in (([0, 0, 0, 0], math.floor), ([1, 0, 0, 1], math.ceil)):
            geometry = ([3, 2], [2, 3], padding, rounding)
            options = {"kernel_size": [3, 2], "strides": [2, 3], "pad": padding, **common}
            options["round_mode"] = int(rounding is math.ceil)
            y = pool(x.wide, kind, *geometry)
            g.op("Pool2D", [x], y, data_layout="NCHW", **options)
            g.op("Pool2D", [last], y.transpose(0, 2, 3, 1), data_layout="NHWC", **options)
            g.op(
                "Pool2D",
                [tiled],
                pool(tiled.wide, kind, *geometry),
                data_layout="NCHW4c",
                **options,
            )
        whole = pool(x.wide, kind, [7, 9], [1, 1], [0] * 4, math.floor)
        g.op("Pool2D", [x], whole, data_layout="NCHW", **{"global": True}, **common)
        g.check()


run_tests(globals())
