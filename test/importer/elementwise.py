# RUN: %python %s
# RUN: %on_gpu %python %s
"""Elementwise ops against NumPy."""

import math

import numpy as np
from graph_builder import Graph, constant, integers, normal, run_tests

SPECIAL = [0.0, -0.0, 1.5, -2.5, np.inf, -np.inf, np.nan]


def test_functions():
    functions = {
        "Sin": np.sin,
        "Cos": np.cos,
        "Asin": np.arcsin,
        "ACos": np.arccos,
        "Atan": np.arctan,
        "Asinh": np.arcsinh,
        "Acosh": np.arccosh,
        "Expm1": np.expm1,
        "Erf": np.vectorize(math.erf),
        "Square": np.square,
        "Reciprocal": np.reciprocal,
    }
    for dtype in (np.float16, np.float32, np.float64):
        g = Graph()
        x = g.input(np.concatenate([normal(30), SPECIAL]).astype(dtype))
        y = g.input(normal(3, 1, dtype=dtype))
        for name, function in functions.items():
            g.op(name, [x], function(x.wide))
        g.op("Atan2", [x, y], np.arctan2(x.wide, y.wide))
        g.op("Div", [x, y], x.wide / y.wide)
        g.op("Floor", [x], np.floor(x.wide), match="exact")
        g.op("Sign", [x], np.sign(x.wide), match="exact")
        g.op("IsFinite", [x], np.isfinite(x.wide))
        g.op("IsInf", [x], np.isinf(x.wide))
        g.op("IsNan", [x], np.isnan(x.wide))
        g.check()


def test_float_division():
    g = Graph()
    values = np.array([*SPECIAL, 1, -1, 0.1, -0.1, 7, -7, 3e6], np.float32)
    a, b = g.input(values[:, None]), g.input(values)
    g.op("Mod", [a, b], np.fmod(a.array, b.array), match="exact")
    g.op("FloorMod", [a, b], np.mod(a.array, b.array), match="exact")
    g.op("FloorDiv", [a, b], np.floor_divide(a.array, b.array), match="exact")
    g.check()


def test_integer_division():
    for dtype in (np.int8, np.int64, np.uint16):
        g = Graph()
        limits = np.iinfo(dtype)
        values = np.array([0, 1, 2, 7, -1, -2, -7, limits.min, limits.max]).astype(dtype)
        a, b = g.input(values[:, None]), g.input(values)
        remainder = np.fmod(a.array, b.array)
        g.op("Mod", [a, b], remainder)
        g.op("Div", [a, b], (a.array - remainder) // b.array)
        g.op("FloorMod", [a, b], np.mod(a.array, b.array))
        g.op("FloorDiv", [a, b], a.array // b.array)
        g.op("Sign", [b], np.sign(b.array))
        g.op("Floor", [b], b.array)
        g.op("IsFinite", [b], np.isfinite(b.array))
        g.check()


def test_integer_power():
    g = Graph()
    base = g.input(np.arange(-3, 4, dtype=np.int16)[:, None])
    exponent = g.input(np.array([0, 1, 2, 5, 19, 32767], np.int16))
    g.op("Pow", [base, exponent], base.array**exponent.array)
    g.op("Pow", [base, constant(13, np.int16)], base.array**13)
    g.op("Pow", [base, constant(0, np.int16)], np.ones_like(base.array))
    g.op("Pow", [base, constant(-3, np.int16)], np.int16([[0], [0], [-1], [0], [1], [0], [0]]))
    g.check()


def test_integer_constants_stay_exact():
    g = Graph()
    x = g.input(integers(0, 5, 4, dtype=np.int64))
    u = g.input(integers(0, 5, 4, dtype=np.uint64))
    g.op("Add", [x, constant(2**53 + 1, np.int64)], x.array + (2**53 + 1))
    g.op("Sub", [constant(2**64 - 1, np.uint64), u], np.uint64(2**64 - 1) - u.array)
    g.op("Mul", [x, constant([1, 2, 3, 4], np.int64)], x.array * [1, 2, 3, 4])
    g.check()


def test_bfloat16_rounds():
    g = Graph()
    x = g.input(np.float32([1 + 2**-8, 1 + 3 * 2**-8, 1e38]))
    rounded = np.float32([1, 1 + 2**-6, 150 * 2.0**119])
    narrow = g.op("Cast", [x], rounded, data_type="bfloat16", output=False)
    g.op("Cast", [narrow], rounded, match="exact")
    g.check()


def test_complex():
    for dtype, part in ((np.complex64, np.float32), (np.complex128, np.float64)):
        g = Graph()
        a = g.input((normal(3, 5) + 1j * normal(3, 5)).astype(dtype))
        b = g.input(a.array[1])
        for name, function in {"Add": np.add, "Sub": np.subtract, "Mul": np.multiply}.items():
            g.op(name, [a, b], function(a.wide, b.wide))
        g.op("RealDiv", [a, b], a.wide / b.wide)
        g.op("Reciprocal", [a], 1 / a.wide)
        g.op("Neg", [a], -a.wide)
        g.op("Abs", [a], np.abs(a.wide), dtype=part)
        g.op("Equal", [a, b], a.wide == b.wide)
        g.op("NotEqual", [a, b], a.wide != b.wide)
        g.op("ReduceSum", [a], a.wide.sum(1), axis=1, match="scaled")
        real = g.op("Cast", [a], a.wide.real, dtype=part, match="exact")
        g.op("Cast", [real], real.wide, dtype=np.complex128, match="exact")
        g.check()


def test_complex_range():
    g = Graph()
    z = g.input(np.complex64([3e19 + 4e19j, 4e-30 - 3e-30j]))
    edge = g.input(np.complex64([0, complex(np.inf, np.nan), complex(1, np.nan)]))
    g.op("Abs", [z], np.float32([5e19, 5e-30]))
    g.op("Div", [z, z], np.complex64([1, 1]))
    g.op("Abs", [edge], np.float32([0, np.inf, np.nan]))
    g.check()


run_tests(globals())
