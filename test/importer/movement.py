# RUN: %python %s
# RUN: %on_gpu %python %s
"""Ops that move elements, against NumPy."""

import numpy as np
from graph_builder import Graph, constant, integers, normal, run_tests


def test_slices():
    g = Graph()
    x = g.input(normal(5, 7))
    for begin, end, step in [(3, 0, -1), (-1, -100, -2), (1, 2**63 - 1, 3), (4, 2, 1), (9, 1, -9)]:
        expected = x.array[begin:end:step]
        g.op("StridedSlice", [x], expected, begin=[begin], end=[end], strides=[step])
    g.op("StridedSlice", [x], x.array[1:-1, 6:1:-2], begin=[1, 6], end=[-1, 1], strides=[1, -2])
    g.op("Slice", [x], x.array[1:3, 4:], begin=[1, 4], size=[2, -1])
    g.op("UnPadAkg", [x], x.array[:4, :5], tail=[1, 2])
    g.op("Split", [x], tuple(np.split(x.array, [2, 3], 1)), axis=-1, size_splits=[2, 1, 4])
    g.op("Split", [x], tuple(np.split(x.array, 5)), axis=0, output_num=5)
    g.check()


def test_joins():
    g = Graph()
    x, y = g.input(normal(2, 3)), g.input(normal(2, 5))
    widths = [[1, 0], [2, 3]]
    g.op("Concat", [x, y, x], np.hstack([x.array, y.array, x.array]), axis=-1)
    g.op("Pad", [x], np.pad(x.array, widths), paddings=widths)
    padded = np.pad(x.array, widths, constant_values=-1.5)
    g.op("PadAkg", [x], padded, head=[1, 2], tail=[0, 3], pad_val=-1.5)
    g.op("Tile", [x], np.tile(x.array, [2, 3, 2]), multiples=[2, 3, 2])
    g.op("ExpandDims", [x], x.array[None, :, :, None], axis=[0, -1])
    g.check()


def test_layouts():
    g = Graph()
    x = g.input(normal(2, 12, 3, 5))

    def tiled(size):
        return x.array.reshape(2, -1, size, 3, 5).transpose(0, 1, 3, 4, 2)

    by_four = g.op("LayoutTransform", [x], tiled(4), src_format="NCHW", dst_format="NCHW4c")
    g.op("LayoutTransform", [by_four], tiled(6), src_format="NCHW4c", dst_format="NCHW6c")
    channels_last = x.array.transpose(0, 2, 3, 1)
    g.op("LayoutTransform", [by_four], channels_last, src_format="NCHWc", dst_format="NHWC")
    g.check()


def test_version_2_operands():
    g = Graph(version=2)
    x = g.input(normal(2, 3, 4))
    indices = g.input(integers(0, 3, 5))
    on, off = constant(2, np.float32), constant(-1, np.float32)

    def attribute(value):
        return constant(value, np.int64)

    g.op("Transpose", [x, attribute([2, 0, 1])], x.array.transpose(2, 0, 1))
    g.op("Reshape", [x, attribute([-1, 4])], x.array.reshape(6, 4))
    g.op("BroadcastTo", [indices, attribute([2, 5])], np.tile(indices.array, [2, 1]))
    g.op("Cast", [x, attribute(42)], x.array.astype(np.float16))
    g.op("ReduceMax", [x, attribute([0, 2])], x.array.max((0, 2)), keep_dims=False)
    g.op("Gather", [x, indices, attribute(1)], x.array[:, indices.array])
    g.op("StridedSlice", [x, attribute(1), attribute(2)], x.array[1:2], strides=[1])
    hot = np.where(indices.array[:, None] == np.arange(3), 2, -1).astype(np.float32)
    g.op("OneHot", [indices, attribute(3), on, off], hot, axis=-1)
    g.check()


def test_more_attributes_as_operands():
    g = Graph(version=2)
    x = g.input(normal(2, 3))
    one, yes, no = constant(1, np.int64), constant(True, bool), constant(False, bool)
    g.op("ReduceMax", [x, one, yes], x.array.max(1, keepdims=True))
    g.op("CumSum", [x, one, no, yes], x.wide[:, ::-1].cumsum(1)[:, ::-1], match="scaled")
    g.op("Argmax", [x, one, constant(34, np.int64)], x.array.argmax(1).astype(np.int32))
    g.op("Softmax", [x, constant(0, np.int64)], np.exp(x.wide) / np.exp(x.wide).sum(0))
    g.check()


def test_the_value_of_an_empty_list_means_nothing():
    g = Graph(version=2)
    x = g.input(normal(2, 3))
    no_axes = constant(187665893962784, np.int64)
    no_axes.dims = [0]
    g.op("ReduceMax", [x, no_axes], x.array.max(), keep_dims=False)
    g.check()


def test_shape_one_may_be_a_scalar():
    g = Graph()
    x, index = g.input(normal(4, 3)), g.input(np.int32([2]))
    on, off = constant(1, np.float32), constant(0, np.float32)
    g.op("Gather", [x, index], x.array[2])
    g.op("Gather", [x, index], x.array[:, 2], axis=1)
    g.op("Gather", [x, index], x.array[[2]], axis=0)
    g.op("OneHot", [index, on, off], np.float32([0, 0, 1]), depth=3)
    g.op("OneHot", [index, on, off], np.float32([[0, 0, 1]]), depth=3)
    g.op("ExpandDims", [index], index.array, axis=0)
    g.op("ExpandDims", [index], index.array[None], axis=0)
    g.check()


def test_attributes_of_the_functional_interface():
    g = Graph()
    x = g.input(normal(2, 5, 3))
    padded = np.pad(x.array, [[0, 0], [3, 0], [1, 2]], constant_values=7)
    g.op("Pad", [x], padded, padding=[1, 2, 3, 0], value=7, mode="constant")
    for sections, cuts in ([2, 3], [2]), ([2], [2, 4]):
        parts = tuple(np.split(x.array, cuts, 1))
        g.op("Split", [x], parts, axis=1, split_size_or_sections=sections)
    g.op("ASin", [g.input(np.float32([0.5]))], np.arcsin([0.5]))
    g.check()


run_tests(globals())
