# RUN: %python %s
# RUN: %on_gpu %python %s
"""The small cases that fusion compilers get wrong, in whole vectors and in their tails."""

import numpy as np
from graph_builder import Graph, constant, normal, run_tests

INF, NAN = np.inf, np.nan


def repeated(values, dtype=np.float32):
    """The values side by side, often enough to reach every lane and a tail."""
    return np.tile(np.array(values, dtype), 37)


def total(g, name, x, expected, axis=()):
    return g.op(name, [x], expected, axis=list(axis), keep_dims=False, match="exact")


def inner(g, name, operands, **attributes):
    """An op whose result is not an output, and has the type of its first operand."""
    return g.op(name, operands, operands[0].array, output=False, **attributes)


def cast(g, x, expected, output=True):
    name = expected.dtype.name
    return g.op("Cast", [x], expected, dst_type=name, dtype=name, match="exact", output=output)


def test_nan_survives_comparisons():
    g = Graph()
    a, b = g.input(repeated([NAN, 1])), g.input(repeated([2, NAN]))
    g.op("Maximum", [a, b], repeated([NAN, NAN]))
    g.op("Minimum", [a, constant(0, np.float32)], repeated([NAN, 0]))
    diagonal = g.input(np.where(np.eye(37), NAN, 1).astype(np.float32))
    total(g, "ReduceMax", diagonal, repeated([NAN]), axis=[1])
    total(g, "ReduceMin", diagonal, repeated([NAN]), axis=[0])
    g.check()


def test_select_ignores_the_other_side():
    g = Graph()
    never = g.input(repeated([False], bool))
    root = inner(g, "Sqrt", [g.input(repeated([-1]))])
    g.op("Select", [never, root, g.input(repeated([2]))], repeated([2]))
    g.check()


def test_spare_lanes():
    g = Graph()
    for length in (1, 3, 17, 65):
        negative = g.input(np.full((2, length), -2, np.float32))
        ones = inner(g, "Exp", [g.input(np.zeros((2, length), np.float32))])
        total(g, "ReduceMax", negative, np.float32([-2, -2]), axis=[1])
        total(g, "ReduceSum", ones, np.float32([length, length]), axis=[1])
        total(g, "ReduceProd", ones, np.float32([1]))
    g.check()


def test_masked_softmax():
    g = Graph()
    x = g.input(np.float32([[-INF] * 18 + [0, 0], [-INF] * 20]))
    g.op("Softmax", [x], np.float32([[0] * 18 + [0.5, 0.5], [NAN] * 20]), axis=[-1])
    scaled = inner(g, "Mul", [g.input(np.float32([[1.1, 2.3]])), constant(1e15, np.float32)])
    g.op("Softmax", [scaled], np.float32([[0, 1]]), axis=[-1])
    g.check()


def test_variance_of_large_numbers():
    g = Graph()
    x = g.input(np.float32([[10000, 10001, 10002]]))
    gamma, beta = g.input(np.ones(3, np.float32)), g.input(np.zeros(3, np.float32))
    expected = (np.array([[-1.0, 0, 1]]) * 1.5**0.5, np.array([[10001.0]]), np.array([[2 / 3]]))
    axes = {"begin_norm_axis": 1, "begin_params_axis": 1}
    g.op("LayerNorm", [x, gamma, beta], expected, epsilon=1e-12, **axes)
    g.check()


def test_long_sums():
    g = Graph()
    one = g.input(np.ones((1, 1), np.float32))
    for shape, axis in ([1, 2**25], 1), ([2**25, 2], 0):
        ones = np.broadcast_to(np.float32(1), shape)
        spread = g.op("BroadcastTo", [one], ones, shape=shape, output=False)
        total(g, "ReduceSum", spread, np.full(shape[1 - axis], 2**25, np.float32), axis=[axis])
    halves = g.input(np.ones((4096, 3), np.float16))
    total(g, "ReduceSum", halves, np.float16([4096] * 3), axis=[0])
    total(g, "ReduceSum", halves, np.float16([3 * 4096]))
    g.check()


def test_terms_that_do_not_cancel():
    g = Graph()
    huge, zero = g.input(repeated([INF])), g.input(repeated([0]))
    g.op("Mul", [huge, constant(0, np.float32)], repeated([NAN]))
    g.op("Sub", [huge, huge], repeated([NAN]))
    g.op("RealDiv", [inner(g, "Mul", [zero, constant(5, np.float32)]), zero], repeated([NAN]))
    two = constant(2, np.int32)
    half = inner(g, "Div", [g.input(repeated([7], np.int32)), two])
    g.op("Mul", [half, two], repeated([6], np.int32))
    x = g.input(repeated([-2]))
    g.op("Sqrt", [inner(g, "Pow", [x, constant(2, np.float32)])], repeated([2]))
    g.op("Exp", [inner(g, "Log", [x])], repeated([NAN]))
    g.check()


def test_every_cast_rounds():
    g = Graph()
    x = g.input(repeated([2.7, -2.7, 2049]))
    for dtype in (np.int32, np.float16):
        narrow = cast(g, x, x.array.astype(dtype), output=False)
        cast(g, narrow, narrow.array.astype(np.float32))
    cast(g, g.input(repeated([200], np.int32)), repeated([-56], np.int8))
    g.check()


def test_booleans_are_one_byte_of_one():
    g = Graph()
    for x in repeated([2, 256], np.int32), repeated([0.5, NAN]):
        cast(g, cast(g, g.input(x), repeated([1, 1], bool)), repeated([1, 1], np.int32))
    true = inner(g, "LogicalNot", [g.input(repeated([False], bool))])
    cast(g, true, repeated([1], np.int32))
    g.check()


def test_signed_zero():
    g = Graph()
    plus = inner(g, "Add", [g.input(repeated([-0.0])), constant(0, np.float32)])
    g.op("Reciprocal", [plus], repeated([INF]))
    g.op("Reciprocal", [inner(g, "Neg", [g.input(repeated([0]))])], repeated([-INF]))
    g.check()


def test_division_does_not_trap():
    g = Graph()
    for dtype in (np.int8, np.int32, np.int64):
        lowest = np.iinfo(dtype).min
        a, b = g.input(repeated([1, lowest, -7], dtype)), g.input(repeated([0, -1, 2], dtype))
        g.op("Div", [a, b], repeated([0, lowest, -3], dtype))
        g.op("Mod", [a, b], repeated([0, 0, -1], dtype))
    g.check()


def test_floor_division_by_one_number():
    for divisor in (41, 0.1, -7):
        g = Graph()
        b = g.input(np.float32([divisor]))
        a = g.input(np.arange(-500, 500, dtype=np.float32) * b.array)
        g.op("FloorDiv", [a, b], a.array // b.array, match="exact")
        g.op("FloorMod", [a, b], a.array % b.array, match="exact")
        g.check()


def test_empty_tensors():
    g = Graph()
    x = g.input(np.zeros((3, 0), np.float32))
    for name, value in {"ReduceSum": 0, "ReduceProd": 1, "ReduceMax": -INF}.items():
        total(g, name, x, np.full(3, value, np.float32), axis=[1])
    g.op("MatMul", [x, g.input(np.zeros((0, 2), np.float32))], np.zeros((3, 2), np.float32))
    g.check()


def test_offsets_past_32_bits():
    g = Graph()
    size, count = 50000, 37
    rows, columns = g.input(normal(size, 1)), g.input(normal(1, size))
    square = np.broadcast_to(np.float32(0), (size, size))
    sums = g.op("Add", [rows, columns], square, output=False)
    flat = g.op("Reshape", [sums], square.reshape(-1), shape=[size * size], output=False)
    first = size * size - 1 - (count - 1) * 12345
    row, column = np.divmod(np.arange(first, size * size, 12345), size)
    expected = rows.array[row, 0] + columns.array[0, column]
    g.op("StridedSlice", [flat], expected, begin=[first], end=[size * size], strides=[12345])
    g.check()


def test_overwriting_what_is_still_read():
    for length in (3, 100003):
        g = Graph()
        x = g.input(np.arange(1, length + 1, dtype=np.float32))
        mirrored = inner(g, "StridedSlice", [x], begin=[-1], end=[-length - 1], strides=[-1])
        inner(g, "Assign", [x, inner(g, "Add", [x, mirrored])])
        g.updates(x, np.full(length, length + 1))
        g.check()


def test_bad_index_inside_a_reduction():
    for position, bad in (0, 3), (36, -4), (20, 2**32):
        g = Graph()
        indices = repeated([1], np.int64)
        indices[position] = bad
        operands = [g.input(np.float32([4, 5, 6])), g.input(indices)]
        picked = g.op("Gather", operands, repeated([5]), axis=0, output=False)
        total(g, "ReduceSum", picked, np.float32([0]))
        g.check_refused("index")


def test_whole_quotients_floor_to_themselves():
    whole = np.arange(1, 1001, dtype=np.float32)
    g = Graph()
    x = g.input(41 * whole)
    for divisor in g.input(np.float32([41])), constant(41, np.float32):
        quotient = inner(g, "RealDiv", [x, divisor])
        g.op("Floor", [quotient], whole, match="exact")
        cast(g, quotient, whole.astype(np.int32))
    g.check()


run_tests(globals())
