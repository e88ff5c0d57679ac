# RUN: %python %s
"""The spare lanes of a vector do not compute on what an earlier call left in scratch memory.

That is often subnormal, and then costs a microcode assist. A flag of the processor tells of it.
"""

import ctypes

import ingot
import numpy as np
from graph_builder import run_tests

LIBM = ctypes.CDLL("libm.so.6")
MXCSR, DENORMAL_OPERAND = 7, 2  # A word of glibc's fenv_t, and a bit in it.


def meets_subnormals(model, x):
    state = (ctypes.c_uint32 * 8)()
    LIBM.fegetenv(state)
    state[MXCSR] &= ~DENORMAL_OPERAND
    LIBM.fesetenv(state)
    model(x)
    LIBM.fegetenv(state)
    return bool(state[MXCSR] & DENORMAL_OPERAND)


def check(function, rows, columns):
    """Whole vectors of subnormals go first, to fill the scratch."""
    tiny = np.full((rows, -(-columns // 64) * 64), 1e-41, np.float32)
    x = np.random.default_rng(0).uniform(1, 2, (rows, columns)).astype(np.float32)
    for options in {}, {"dynamic": False}, {"cpu": "x86-64-v3"}:
        compiled = ingot.jit(function, threads=1, **options)
        model = compiled.compile(x)
        assert meets_subnormals(compiled.compile(tiny), tiny)
        assert not meets_subnormals(model, x)


def test_values_of_columns():
    check(lambda x: x * x.mean(0) * x.max(0), 3000, 63)


def test_values_kept_between_sweeps():
    def normalised(x):
        y = np.expm1(x)
        return y * y.sum(1, keepdims=True)

    check(normalised, 70, 515)


def test_transposed_tiles():
    check(lambda x: x.T * 3, 77, 203)


def test_products_and_attention():
    check(lambda x: (x @ x.T) * 3 + x.sum(1), 45, 77)
    check(lambda x: ingot.ops.Softmax(x @ x.T * 0.01 + x[:, :1] * 0.5) @ x * 3 + x, 45, 77)


def test_scans_and_sums_both_ways():
    check(lambda x: (x.cumsum(0) * 3, x.cumsum(1) * 3), 45, 77)
    check(lambda x: (x.sum(0) * 3, x * x.sum(1, keepdims=True)), 3001, 77)


run_tests(globals())
