# RUN: %python %s
# RUN: %on_gpu %python %s
"""GeLU, Erfc and Softmax against their definitions, where the plain formulas fail too."""

import math

import numpy as np
from graph_builder import Graph, normal, run_tests


def gelu(x):
    u = math.sqrt(2 / math.pi) * (x + 0.044715 * x**3)
    return x / (1 + np.exp(-2 * u))


def softmax(x, axis):
    e = np.exp(x - x.max(axis, keepdims=True))
    return e / e.sum(axis, keepdims=True)


def test_tails():
    for dtype in (np.float16, np.float32, np.float64):
        g = Graph()
        x = g.input(np.array([*normal(20), -6, -5, 0, 3, 4, 9, 20, -20, 300, np.nan], dtype))
        g.op("GeLU", [x], gelu(x.wide))
        g.op("Erfc", [x], np.vectorize(math.erfc)(x.wide))
        g.check()


def test_softmax_axes():
    for dtype in (np.float16, np.float32):
        g = Graph()
        x = g.input(normal(3, 4, 19, dtype=dtype), ["batch", 4, "length"])
        g.op("Softmax", [x], softmax(x.wide, -1), dims=x.dims)
        g.op("Softmax", [x], softmax(x.wide, 1), dims=x.dims, axis=1)
        g.op("Softmax", [x], softmax(x.wide, (0, 2)), dims=x.dims, axis=[0, -1])
        g.check()


def test_softmax_range():
    g = Graph()
    x = g.input(np.float32([[1000, 1001], [1.1e15, 2.3e15], [-np.inf, 0], [-np.inf, -np.inf]]))
    low = 1 / (1 + math.e)
    g.op("Softmax", [x], np.float32([[low, 1 - low], [0, 1], [0, 1], [np.nan, np.nan]]))
    g.check()


run_tests(globals())
