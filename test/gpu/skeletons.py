# RUN: %on_gpu %python %s
"""Each form of each GPU skeleton, at a shape that is known to get it, against NumPy."""

import numpy as np
from graph_builder import Graph, constant, integers, normal, run_tests

H100 = ("--gpu", "sm_90")


def schedules(g):
    kernels = g.explain(*H100)["kernels"]
    return [
        one for kernel in kernels for member in kernel["members"] for one in member["schedules"]
    ]


def expect(g, skeleton, **fields):
    """Checks the values, and that the graph is one kernel with such a schedule."""
    g.check()
    (schedule,) = schedules(g)
    assert schedule == {**schedule, "skeleton": skeleton, **fields}, schedule


def ptx(g):
    return g.compile("--emit", "ptx", *H100)


def total(g, x, axis, dims=None):
    sums = x.wide.sum(axis=tuple(axis))
    return g.op("ReduceSum", [x], sums, axis=axis, keep_dims=False, dims=dims, match="scaled")


def softmax(g, x, axis):
    powers = np.exp(x.wide - x.wide.max(axis=axis, keepdims=True))
    expected = powers / powers.sum(axis=axis, keepdims=True)
    return g.op("Softmax", [x], expected, axis=[axis], dims=x.dims, match="scaled")


def test_loops_use_16_bytes_at_any_length():
    for dtype, lanes in (np.float16, 8), (np.float32, 4), (np.float64, 2):
        for shape in (70001,), (331, 49), (300, 64):
            g = Graph()
            x, bias = g.input(normal(*shape, dtype=dtype)), g.input(normal(shape[-1], dtype=dtype))
            g.op("Add", [x, bias], x.wide + bias.wide)
            expect(g, "loop", lanes=lanes)
            wide = "v2.b64" if dtype == np.float64 else "v4.b32"
            assert f"ld.global.{wide}" in ptx(g) and f"st.global.{wide}" in ptx(g)


def test_a_large_loop_is_unrolled():
    g = Graph()
    x = g.input(normal(4_400_003))
    g.op("Neg", [x], -x.array, match="exact")
    expect(g, "loop", grain=4096)


def test_dynamic_sizes():
    for rows, columns in (
        (3, 1),
        (40, 1031),
        (0, 5),
        (2, 70000),
        (9, 64),
        (9, 65),
        (1, 4097),
        (9000, 3),
    ):
        g = Graph()
        x = g.input(normal(rows, columns), ["rows", "columns"])
        bias = g.input(normal(columns), ["columns"])
        g.op("Mul", [x, bias], x.wide * bias.wide, dims=x.dims)
        softmax(g, x, 1)
        total(g, x, [0], ["columns"])
        g.op("CumSum", [x], x.wide.cumsum(1), axis=1, dims=x.dims, match="scaled")
        g.check()


def test_transposition_tiles():
    for dtype in np.int8, np.float16, np.float32, np.float64:
        for shape in (2, 128, 192), (3, 67, 131), (5, 3, 4000), (2, 4000, 6):
            g = Graph()
            x = g.input((normal(*shape) * 50).astype(dtype))
            turned = g.op("Transpose", [x], x.array.swapaxes(1, 2), perm=[0, 2, 1], output=False)
            other = g.input(np.ones_like(turned.array, order="C"))
            g.op("Maximum", [turned, other], np.maximum(turned.array, 1), match="exact")
            g.check()
    g = Graph()
    x = g.input(normal(1000, 1200))
    g.op("Transpose", [x], x.array.T, perm=[1, 0], match="exact")
    expect(g, "transpose")


def test_short_rows_share_a_warp():
    for length, team in (3, 1), (32, 2), (100, 8):
        g = Graph()
        softmax(g, g.input(normal(140_000 // team, length)), 1)
        expect(g, "row", team=team)
        assert ".shared." not in ptx(g)


def test_a_row_is_read_once():
    for length, is_in_shared_memory in (768, False), (4100, False), (32000, True):
        g = Graph()
        softmax(g, g.input(normal(70, length, dtype=np.float16)), 1)
        expect(g, "row", split=False)
        code = ptx(g)
        assert code.rindex("ld.global") < code.index("shfl.sync")
        assert ("st.shared.v4" in code) == is_in_shared_memory


def test_a_row_too_long_to_hold():
    g = Graph()
    softmax(g, g.input(normal(3, 300_001)), 1)
    expect(g, "row", split=True)


def test_long_sums_are_blocked():
    for dims in None, ["n"]:
        g = Graph()
        ones = g.input(np.ones(2**24 + 6, np.float32), dims)
        g.op("ReduceSum", [ones], np.float32(2**24 + 6), axis=[0], keep_dims=False, match="exact")
        expect(g, "row", split=True)
    g = Graph()
    tenths = g.input(np.full((1, 3_000_000), 0.1, np.float32), ["rows", "columns"])
    total(g, tenths, [1], ["rows"])
    g.check()


def test_columns():
    for shape, split in ((24, 5000), False), ((50_000, 64), True), ((200_001, 3), True):
        for dtype in np.float16, np.float32:
            g = Graph()
            total(g, g.input(normal(*shape, dtype=dtype)), [0])
            expect(g, "column", split=split)
    g = Graph()
    softmax(g, g.input(normal(9, 100, 520)), 1)
    expect(g, "column", split=False)


def many_sums(count, shape, axis, dtype):
    g = Graph()
    x = g.input(normal(*shape, dtype=dtype))
    for i in range(count):
        clipped = np.maximum(x.array, dtype(i / 8))
        total(g, g.op("Maximum", [x, constant(i / 8, dtype)], clipped, output=False), [axis])
    return g


def test_many_totals_leave_few_lanes():
    for axis in 0, 1:
        g = many_sums(20, (700, 1024), axis, np.float16)
        expect(g, ["column", "row"][axis], lanes=2)
    expect(many_sums(3, (700, 1024), 0, np.float16), "column", lanes=8)


def test_batch_norm_updates_its_statistics_in_place():
    for layout, shape in [
        ("NCHW", (16, 6, 96, 96)),
        ("NCHW", (8, 600, 7, 7)),
        ("NHWC", (16, 56, 56, 16)),
    ]:
        axes = (0, 2, 3) if layout == "NCHW" else (0, 1, 2)
        g = Graph()
        x = g.input(normal(*shape), format=layout)
        mean, variance = x.wide.mean(axes, keepdims=True), x.wide.var(axes, keepdims=True)
        scale, shift, moving_mean = (g.input(normal(mean.size)) for _ in range(3))
        moving_variance = g.input(normal(mean.size) ** 2)
        inverse = 1 / np.sqrt(variance + 1e-5)
        y = (x.wide - mean) * inverse * scale.wide.reshape(mean.shape)
        y += shift.wide.reshape(mean.shape)
        count = x.array.size / mean.size
        new_mean = 0.9 * moving_mean.wide + 0.1 * mean.ravel()
        new_variance = 0.9 * moving_variance.wide + 0.1 * variance.ravel() * count / (count - 1)
        g.op(
            "BatchNorm",
            [x, scale, shift, moving_mean, moving_variance],
            (y, new_mean, new_variance, mean.ravel(), inverse.ravel()),
            is_training=True,
            epsilon=1e-5,
            momentum=0.1,
            format=layout,
            match="scaled",
        )
        g.updates(moving_mean, new_mean, "scaled")
        g.updates(moving_variance, new_variance, "scaled")
        g.check()


def test_a_result_over_what_every_thread_of_its_row_reads():
    for shape in (600, 2048), (2, 400_000):
        g = Graph()
        x, state = g.input(normal(*shape)), g.input(normal(shape[0], 1))
        sums = x.wide.sum(axis=1, keepdims=True)
        new = g.op("ReduceSum", [x], sums, axis=[1], keep_dims=True, output=False)
        scale = g.op("Add", [new, state], sums + state.wide, output=False)
        g.op("Mul", [x, scale], x.wide * (sums + state.wide), match="scaled")
        g.op("Assign", [state, new], sums, match="scaled")
        g.updates(state, sums, "scaled")
        g.check()


def test_rows_and_columns_from_one_read():
    for shape in (3000, 1024), (20_001, 50), (1500, 1028):
        g = Graph()
        x = g.input(normal(*shape))
        softmax(g, x, 1)
        total(g, x, [0])
        expect(g, "rowcolumn")


def test_scans():
    for shape, axis, split in [
        ((3000, 37), 1, False),
        ((2, 1_000_004), 1, True),
        ((5, 40, 3000), 1, False),
        ((300_000, 4), 0, True),
    ]:
        g = Graph()
        x = g.input(integers(-9, 9, *shape).astype(np.float32))
        g.op("CumSum", [x], x.wide.cumsum(axis), axis=axis)
        expect(g, "scan", split=split)


def test_a_scatter_adds_in_order():
    for rows, columns, updates in (7, 1, 1000), (9000, 130, 300), (3, 260, 500):
        g = Graph()
        x, indices = g.input(normal(rows, columns)), g.input(integers(0, rows, updates, 1))
        added = g.input(normal(updates, columns) * 1000)
        expected = x.array.copy()
        np.add.at(expected, indices.array[:, 0], added.array)
        g.op("TensorScatterAdd", [x, indices, added], expected, match="exact")
        g.check()
        assert "scatter" in [schedule["skeleton"] for schedule in schedules(g)]


def test_integer_products():
    for transposed in False, True:
        g = Graph()
        a, b = g.input(integers(-9, 9, 130, 37)), g.input(integers(-9, 9, 37, 37))
        product = a.array @ (b.array.T if transposed else b.array)
        y = g.op("MatMul", [a, b], product, transpose_b=transposed, output=False)
        g.op("Maximum", [y, constant(0, np.int32)], np.maximum(product, 0))
        expect(g, "contraction")


def test_a_bad_index_fails_the_call():
    g = Graph()
    table, indices = g.input(normal(5, 8)), g.input(np.int32([0, 5, 1]))
    g.op("Gather", [table, indices], normal(3, 8), axis=0)
    g.check_refused("Gather", "index out of range")


def test_indices_that_move_on_in_place_are_not_taken_for_bad_ones():
    for count in 1, 1000:
        g = Graph()
        table, indices = g.input(normal(5)), g.input(np.full(count, 4, np.int32))
        g.op("Gather", [table, indices], table.array[indices.array], axis=0)
        later = g.op("Add", [indices, constant(1, np.int32)], indices.array + 1, output=False)
        g.op("Assign", [indices, later], later.array)
        g.updates(indices, later.array)
        g.check()


def test_unlike_kernels_share_a_launch_by_block_range():
    g = Graph()
    for i in range(12):
        x = g.input(normal(0 if i == 5 else 900 * i + 7), [f"n{i}"] if i % 5 == 0 else None)
        g.op("Neg", [x], -x.array, dims=x.dims, match="exact")
        if i % 4 == 0:
            softmax(g, g.input(normal(3 + i, 300)), 1)
    total(g, g.input(normal(3_000_000)), [0])
    g.check()
    assert len(g.explain(*H100)["kernels"]) == 1


def test_a_launch_keeps_to_the_limit_on_parameters():
    g = Graph()
    for i in range(900):
        x = g.input(normal(i + 1))
        g.op("Neg", [x], -x.array, match="exact")
    g.check()
    assert len(g.explain(*H100)["kernels"]) == 2


run_tests(globals())
