# RUN: %python %s
# RUN: %on_gpu %python %s
"""Ops that find or follow indices, and running sums, against NumPy."""

import numpy as np
from graph_builder import Graph, constant, integers, normal, run_tests


def test_argmax():
    g = Graph()
    x = g.input(np.float32([[2, 7, 7, 1], [1, np.nan, 3, np.nan], [-np.inf] * 4]))
    g.op("ArgMax", [x], np.int32([1, 1, 0]), axis=-1)
    g.op("ArgMax", [x], np.int64([0, 1, 0, 1]), axis=0)
    row = g.input(integers(0, 9, 50, dtype=np.uint8))
    g.op("Argmax", [row], row.array.argmax(), axis=0)
    g.check()


def test_one_hot():
    g = Graph()
    indices = g.input(np.int32([[0, 3, -1], [2, 4, 1]]))
    on, off = g.input(np.float32([5])), constant(-1, np.float32)
    hot = np.where(indices.array[..., None] == np.arange(4), 5, -1).astype(np.float32)
    g.op("OneHot", [indices, on, off], hot, depth=4, axis=-1)
    g.op("OneHot", [indices, on, off], hot.transpose(0, 2, 1), depth=4, axis=1)
    g.check()


def test_gather_nd():
    g = Graph()
    x = g.input(normal(3, 4, 5))
    for depth in (1, 2, 3):
        indices = g.input(integers(0, 3, 2, 6, depth))
        g.op("GatherNd", [x, indices], x.array[tuple(np.moveaxis(indices.array, -1, 0))])
    g.check()


def test_each_component_is_checked():
    for pair in ([0, 4], [1, -1]):
        g = Graph()
        g.op("GatherNd", [g.input(normal(3, 4)), g.input(np.int32([pair]))], normal(1))
        g.check_refused("index")


def test_scattered_sums():
    for dtype in (np.float16, np.float32, np.int32):
        g = Graph()
        x = g.input(integers(-9, 9, 3, 4, 5, dtype=dtype))
        pairs = g.input(integers(0, 3, 2, 6, 2))
        updates = g.input(integers(-9, 9, 2, 6, 5, dtype=dtype))
        total = x.array.copy()
        np.add.at(total, tuple(np.moveaxis(pairs.array, -1, 0)), updates.array)
        g.op("TensorScatterAdd", [x, pairs, updates], total)

        ids = g.input(integers(-2, 4, 2, 6, dtype=np.int64))
        sums = np.zeros((6, 5), dtype)
        np.add.at(sums, ids.array[ids.array >= 0], updates.array[ids.array >= 0])
        g.op("UnsortedSegmentSum", [updates, ids], sums, num_segments=6)
        g.check()


def test_segment_ids():
    g = Graph()
    x = g.input(np.float32([np.nan, 1, 2]))
    g.op(
        "UnsortedSegmentSum", [x, g.input(np.int32([-1, 1, 1]))], np.float32([0, 3]), num_segments=2
    )
    g.check()
    g.inputs[1].array[2] = 2
    g.check_refused("index")


def test_running_sums_and_products():
    g = Graph()
    x = g.input(np.float32([[1, 2, 3, 4], [5, 0, -1, 2]]))
    g.op("CumSum", [x], x.array.cumsum(0), axis=0)
    g.op("CumProd", [x], x.array.cumprod(1), axis=-1)
    g.op("CumProd", [x], np.float32([[1, 1, 2, 6], [1, 5, 0, 0]]), axis=1, exclusive=True)
    g.op("CumSum", [x], np.float32([[10, 9, 7, 4], [6, 1, 1, 2]]), axis=1, reverse=True)
    both = {"exclusive": True, "reverse": True}
    g.op("CumSum", [x], np.float32([[9, 7, 4, 0], [1, 1, 2, 0]]), axis=1, **both)
    ones = g.input(np.ones(4096, np.float16))
    g.op("CumSum", [ones], ones.wide.cumsum(), axis=0)
    g.check()


run_tests(globals())
