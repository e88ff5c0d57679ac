# RUN: %on_gpu %python %s
"""What goes to cuBLASLt and cuDNN, what those calls take in, and what stays a kernel."""

import numpy as np
from graph_builder import Graph, constant, normal, run_tests
from numpy.lib.stride_tricks import sliding_window_view


def expect(g, *skeletons, routine="matmul"):
    g.check()
    kernels = g.explain("--gpu", "sm_90")["kernels"]
    assert tuple(kernel["skeleton"] for kernel in kernels) == skeletons, kernels
    text = g.compile("--emit", "kernels", "--gpu", "sm_90")
    assert f"routine = {['matmul', 'convolution'].index(routine)} " in text, text


def test_transposed_factors_are_not_copied():
    for dtype in np.float16, np.float32, np.float64:
        for turn_a, turn_b in (False, False), (True, False), (False, True), (True, True):
            g = Graph()
            a, b = normal(3, 20, 9, dtype=dtype), normal(3, 9, 14, dtype=dtype)
            x = g.input(a.swapaxes(1, 2).copy() if turn_a else a)
            y = g.input(b.swapaxes(1, 2).copy() if turn_b else b)
            expected = a.astype(np.float64) @ b
            turns = {"transpose_a": turn_a, "transpose_b": turn_b}
            g.op("BatchMatMul", [x, y], expected, match="scaled", **turns)
            expect(g, "library")


def test_a_bias_and_the_casts_around_it():
    for result in "float16", "float32":
        g = Graph()
        a, b = g.input(normal(33, 16, dtype=np.float16)), g.input(normal(16, 24, dtype=np.float16))
        bias = g.input(normal(24, dtype=result))
        expected = a.wide @ b.wide + bias.wide
        g.op("MatMul", [a, b, bias], expected, dst_type=result, dtype=result, match="scaled")
        expect(g, "library")


def test_a_residual_with_dynamic_rows():
    for rows in 0, 1, 50:
        g = Graph()
        a, b = g.input(normal(rows, 16), ["rows", 16]), g.input(normal(16, 16))
        y = g.op("MatMul", [a, b], a.wide @ b.wide, dims=a.dims, output=False)
        g.op("Add", [a, y], a.wide + a.wide @ b.wide, dims=a.dims, match="scaled")
        expect(g, "library")


def test_a_product_without_terms():
    g = Graph()
    a, b = g.input(normal(4, 0), [4, "k"]), g.input(normal(0, 6), ["k", 6])
    bias = g.input(normal(6))
    g.op("MatMul", [a, b, bias], np.zeros((4, 6)) + bias.wide)
    expect(g, "library", "loop")


def test_what_looks_like_a_bias_but_runs_along_the_rows():
    g = Graph()
    a, column = g.input(normal(12, 12)), g.input(normal(12, 1))
    y = g.op("MatMul", [a, a], a.wide @ a.wide, output=False)
    g.op("Add", [y, column], a.wide @ a.wide + column.wide, match="scaled")
    expect(g, "library", "loop")


def test_a_relu_keeps_nan():
    g = Graph()
    a, b = g.input(np.float32([[np.nan, 1], [-1, -1]])), g.input(np.ones((2, 2), np.float32))
    y = g.op("MatMul", [a, b], a.wide @ b.wide, output=False)
    g.op("Maximum", [y, constant(0, np.float32)], np.float32([[np.nan] * 2, [0, 0]]))
    expect(g, "library", "loop")


def test_a_product_never_overwrites_its_factor():
    g = Graph()
    a, b = g.input(normal(8, 1)), g.input(normal(1, 1))
    y = g.op("MatMul", [a, b], a.wide @ b.wide, output=False)
    g.op("Assign", [a, y], y.array)
    g.updates(a, y.array)
    expect(g, "library", "loop")


def test_a_factor_that_strides_cannot_describe_is_copied():
    g = Graph()
    heads, b = g.input(normal(2, 5, 3, 4)), g.input(normal(2, 3, 4, 6))
    a = g.op("Transpose", [heads], heads.array.swapaxes(1, 2), perm=[0, 2, 1, 3], output=False)
    g.op("BatchMatMul", [a, b], a.wide @ b.wide, match="scaled")
    expect(g, "loop", "library")


def convolve(x, w, padding, stride, dilation, groups):
    x = np.pad(x, [(0, 0), (0, 0), padding[:2], padding[2:]])
    spans = [(size - 1) * step + 1 for size, step in zip(w.shape[2:], dilation, strict=True)]
    patches = sliding_window_view(x, spans, axis=(2, 3))
    patches = patches[:, :, :: stride[0], :: stride[1], :: dilation[0], :: dilation[1]]
    pairs = zip(np.split(patches, groups, axis=1), np.split(w, groups), strict=True)
    return np.concatenate([np.einsum("nchwij,fcij->nfhw", *pair) for pair in pairs], axis=1)


def convolution(
    layout, size=(3, 2), padding=(1, 1, 2, 2), groups=1, dtype=np.float32, bias=False, images=2
):
    stride, dilation = (2, 1), (1, 2)
    order = (0, 1, 2, 3) if layout == "NCHW" else (0, 2, 3, 1)
    x, w = normal(images, 4, 9, 8, dtype=dtype), normal(12, 4 // groups, *size, dtype=dtype)
    y = convolve(x.astype(np.float64), w, padding, stride, dilation, groups).transpose(order)
    g = Graph()
    operands = [g.input(tensor.transpose(order).copy(), format=layout) for tensor in (x, w)]
    result = g.op(
        "Conv2D",
        operands,
        y,
        format=layout,
        kernel_size=list(size),
        pad_list=list(padding),
        stride=[1, 1, *stride],
        dilation=[1, 1, *dilation],
        group=groups,
        match="scaled",
        output=not bias,
    )
    if bias:
        added = g.input(normal(1, 12, 1, 1, dtype=dtype).transpose(order).copy())
        g.op("Add", [result, added], y + added.wide, match="scaled")
    return g


def test_convolutions():
    for layout in "NCHW", "NHWC":
        for details in [
            {},
            {"images": 1},
            {"dtype": np.float16, "bias": True},
            {"size": (1, 1), "padding": (0, 0, 0, 0)},
            {"size": (1, 3), "padding": (0, 0, 1, 1), "bias": True},
        ]:
            expect(convolution(layout, **details), "library", routine="convolution")
        expect(convolution(layout, padding=(0, 1, 1, 1)), "loop", "library", routine="convolution")
    for groups in 2, 4:
        expect(convolution("NCHW", groups=groups, bias=True), "library", routine="convolution")
    convolution("NHWC", groups=2).check()


run_tests(globals())
