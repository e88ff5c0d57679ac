# RUN: %python %s
# RUN: %on_gpu %python %s
"""Optimizer steps against their definitions."""

import numpy as np
from graph_builder import Graph, normal, run_tests


def test_fused_adam():
    for dtype in (np.float16, np.float32):
        g = Graph()
        settings = [g.input(np.array([x], dtype)) for x in (0.9, 0.2, 0.99, 0.03, 1e-3, 0.5)]
        beta1, rest1, beta2, rest2, epsilon, rate = (setting.wide for setting in settings)
        w, m, gradient = (g.input(normal(5, 13, dtype=dtype)) for _ in range(3))
        v = g.input(abs(normal(5, 13, dtype=dtype)))
        new_m = beta1 * m.wide + rest1 * gradient.wide
        new_v = beta2 * v.wide + rest2 * gradient.wide**2
        new_w = w.wide - rate * new_m / (np.sqrt(new_v) + epsilon)
        g.op("FusedAdam", [*settings, w, m, v, gradient], new_w, match="scaled")
        for tensor, value in ((w, new_w), (m, new_m), (v, new_v)):
            g.updates(tensor, value, "scaled")
        g.check()


run_tests(globals())
