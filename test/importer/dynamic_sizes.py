# RUN: %python %s
# RUN: %on_gpu %python %s
"""Graphs with dynamic extents, each at several sizes."""

import numpy as np
from graph_builder import Graph, constant, normal, run_tests


def test_inferred_extents():
    for n in (1, 2, 19):
        g = Graph()
        x = g.input(normal(n, 6), ["n", 6])
        g.op("Reshape", [x], x.array.reshape(-1, 2), dims=[-1, 2])
        both = g.op("Concat", [x, x], np.vstack([x.array] * 2), dims=["twice", 6], axis=0)
        g.op("Reshape", [x], x.array.reshape(-1, 3), dims=["twice", 3])
        g.op("Split", [both], (x.array, x.array), dims=[["n", 6], [-1, 6]], axis=0)
        g.op("StridedSlice", [x], x.array[1:-1:2], dims=[-1, 6], begin=1, end=-1, strides=2)
        g.op("StridedSlice", [x], x.array[5:-99:-3], dims=[-1, 6], begin=5, end=-99, strides=-3)
        g.op("Pad", [x], np.pad(x.array, [[1, 2], [0, 0]]), dims=[-1, 6], paddings=[[1, 2], [0, 0]])
        g.op("BroadcastTo", [x], np.tile(x.array, [2, 1, 1]), dims=[2, -1, 6], shape=[2, -1, -1])
        g.op("BroadcastTo", [constant(3, np.float32)], np.full(n, 3.0), dims=["n"])
        g.op("ReduceSum", [x], x.wide.sum(0), axis=0, match="scaled")
        g.op(
            "CumSum",
            [x],
            x.wide[::-1].cumsum(0)[::-1],
            dims=["n", 6],
            axis=0,
            reverse=True,
            match="scaled",
        )
        g.op("ArgMax", [x], x.array.argmax(0), axis=0)
        g.check()


def test_sizes_that_may_be_one_broadcast():
    for n, m in [(3, 3), (1, 3), (3, 1), (0, 1)]:
        g = Graph()
        a, b = g.input(normal(n), [-1]), g.input(normal(m), [-1])
        g.op("Add", [a, b], a.wide + b.wide, dims=[-1])
        g.check()


def product(depth_of_a, depth_of_b):
    g = Graph()
    a, b = g.input(normal(3, depth_of_a), [-1, -1]), g.input(normal(depth_of_b, 4), [-1, 4])
    expected = a.wide @ b.wide if depth_of_a == depth_of_b else normal(3, 4)
    g.op("MatMul", [a, b], expected, dims=[-1, 4], match="scaled")
    return g


def test_each_call_checks_extents_that_must_agree():
    product(5, 5).check()
    product(5, 6).check_refused("MatMul(MatMul_0_0)")

    g = Graph()
    x = g.input(normal(2, 3), ["rows", "columns"])
    g.op("Neg", [x], -x.wide, dims=["columns", "rows"])
    g.check_refused("Neg(Neg_0_0)")


def test_fixed_sizes():
    product(5, 5).check("--dim", "input_0_dim1=5", "--dim", "input_1_dim0=5")
    conflict = ["--dim", "input_0_dim1=5", "--dim", "input_1_dim0=6"]
    product(5, 6).check_refused("MatMul(MatMul_0_0): cannot multiply", flags=conflict)
    names = "no size is named 'n'; the names are input_0_dim0, input_0_dim1, input_1_dim0"
    product(5, 5).check_refused(names, flags=["--dim", "n=5"])


def regrouped(rows, columns, formula):
    half = "ScalarDiv(s2, 2)"
    g = Graph(symbol_calc_expr={"s1": "s1", "s3": formula, "s4": half, "s5": "ScalarAdd(s1, 0)"})
    x = g.input(normal(rows, columns), ["s1", "s2"])
    g.op("Reshape", [x], x.array.reshape(2 * rows, -1), dims=["s3", "s4"])
    g.op("BroadcastTo", [constant(3, np.float32)], np.full(2 * rows, 3.0), dims=["s3"])
    return g


def test_formulas_give_extents():
    for rows, columns in (1, 2), (5, 38):
        regrouped(rows, columns, "ScalarMul(s1, 2)").check()
    regrouped(3, 4, "ScalarSub(ScalarMul(3, s5), ScalarMax(s1, 0))").check()
    regrouped(3, 4, "ScalarMul(s1, 3)").check_refused("Reshape(Reshape_0_0)")


def test_unusable_formulas_are_ignored():
    for formula in "s3", "ScalarAdd(s3, s3)", "ScalarDiv(s1, 0)", "ListGetItem([s1], 0)", "f(", "":
        regrouped(3, 4, formula).check()


def test_constant_shape_with_several_unknown_extents():
    g = Graph()
    x = g.input(normal(2, 1, 5, 3), [-1, 1, -1, 3])
    shape = [-1, -1, 1, 3, 1]
    g.op("Reshape", [x], x.array.reshape(2, 5, 1, 3, 1), dims=shape, shape=shape)
    g.check()


def test_broadcast_to_a_shape_that_only_data_gives():
    g = Graph(version=2)
    x, shape = g.input(normal(1, 4)), g.input(np.int64([5, 4]))
    g.op("BroadcastTo", [x, shape], np.tile(x.array, [5, 1]), dims=[-1, 4])
    g.check_refused("cannot infer extent 0 of float32[?, 4]")


run_tests(globals())
