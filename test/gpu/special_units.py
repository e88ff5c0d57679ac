# RUN: %on_gpu %python %s
"""The two functions that use special-function units stay within 4 ulp over their whole range."""

import numpy as np
from graph_builder import Graph, run_tests

BITS = np.arange(0, 2**32, 4099, dtype=np.uint32)
EDGES = np.float32([0, -0.0, np.inf, -np.inf, np.nan, 88.72283, 88.72284, -103.97, 1e-45, 1, 4])


def worst_error(name, reference):
    g = Graph()
    x = g.input(np.concatenate([BITS.view(np.float32), EDGES]))
    exact = reference(x.wide)
    y = g.op(name, [x], exact)
    actual = g.outputs_of()[y.name]
    rounded = exact.astype(np.float32)
    is_number = np.isfinite(rounded)
    np.testing.assert_array_equal(actual[~is_number], rounded[~is_number])
    exponent = np.maximum(np.frexp(exact[is_number])[1], -125)
    return (np.abs(actual[is_number] - exact[is_number]) / np.ldexp(1.0, exponent - 24)).max()


def test_exp():
    assert worst_error("Exp", np.exp) <= 4


def test_rsqrt():
    assert worst_error("Rsqrt", lambda x: 1 / np.sqrt(x)) <= 4


run_tests(globals())
