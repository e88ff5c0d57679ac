# RUN: %python %s
# RUN: %on_gpu %python %s
"""Sorting, searching, counting and selecting by value, against NumPy."""

import numpy as np
from graph_builder import run_tests
from ingot import ops
from properties import TARGET, agrees, assert_same, awkward, jit, normal, random, refuses

TYPES = (
    np.float32,
    np.float64,
    np.float16,
    np.int8,
    np.int32,
    np.int64,
    np.uint32,
    np.uint64,
    np.bool_,
)
LONG = 70_001 if TARGET == "cpu" else 5000


def rows(dtype):
    return [
        awkward(*shape, dtype=dtype)
        for shape in [(3, 37), (0, 4), (4, 0), (5, 1), (2, 700), (1, LONG)]
    ]


def descending_order(x, axis=-1):
    """Stable, with NaN first."""
    return x.shape[axis] - 1 - np.flip(np.argsort(np.flip(x, axis), axis, stable=True), axis)


def test_sort_and_argsort():
    for dtype in TYPES:
        agrees(lambda x: (np.sort(x), np.argsort(x, stable=True)), *rows(dtype))
    agrees(lambda x: (np.sort(x, 0), np.argsort(x, None, stable=True)), awkward(9, 4, 3))
    agrees(
        lambda x: (ops.Sort(x, descending=True), ops.ArgSort(x, descending=True)),
        *rows(np.float32),
        reference=lambda x: (np.flip(np.sort(x), -1), descending_order(x)),
    )


def test_keys_that_differ_only_in_their_last_bits():
    near = 1 + random.integers(0, 50, (2, 9000)) * 2.0**-52
    near[:, ::100] = normal(2, 90) * 1e300
    agrees(lambda x: np.argsort(x, stable=True), near)


def test_top_k():
    def reference(x, k, largest):
        order = (descending_order(x) if largest else np.argsort(x, stable=True))[:, :k]
        return np.take_along_axis(x, order, 1), order

    for dtype in np.float32, np.float64, np.int64:
        rising = np.arange(LONG).astype(dtype)[None]
        for k, largest in (0, True), (1, True), (5, False), (37, True):
            calls = [(x, k, largest) for x in [*rows(dtype), rising, -rising] if x.shape[1] >= k]
            agrees(
                lambda x, k, largest: ops.TopK(x, k=k, largest=largest), *calls, reference=reference
            )
    refuses(lambda x: ops.TopK(x, k=5), normal(4), saying="5 exceeds 4")


def test_search():
    calls = [(np.sort(awkward(count)), awkward(3, 20)) for count in (13, 0, 1, 2, 3, 8, 100)]
    agrees(
        lambda a, v: (np.searchsorted(a, v), ops.SearchSorted(a, v, right=True)),
        *calls,
        reference=lambda a, v: (np.searchsorted(a, v), np.searchsorted(a, v, "right")),
    )


def test_histogram():
    for dtype in np.float32, np.float64, np.int32:
        for bins, span in (10, (-0.3, 0.7)), (7, (-4, 4)), (3, (2, 2)), (1000, (-2.1, 2.3)):
            edges = np.histogram(np.zeros(1, dtype), bins, span)[1]
            on_edges = np.concatenate(
                [edges, np.nextafter(edges, 9), np.nextafter(edges, -9)]
            ).astype(dtype)
            agrees(
                lambda x, bins=bins, span=span: np.histogram(x, bins, span),
                awkward(30, 40, dtype=dtype),
                on_edges[None],
                awkward(0, 2, dtype=dtype),
            )
    agrees(np.histogram, (2**60 + np.arange(4), 2**60 + np.array([0, 2, 4])))
    agrees(
        lambda x: np.histogram(x, 10, (0, 1e-38))[0], np.float32(np.arange(30) * 3.3e-40 + 1e-41)
    )
    agrees(lambda x: np.searchsorted(x, 0.1, "right"), np.float32([0, 0.1, 0.2]))
    agrees(lambda x: np.searchsorted(x, 300), np.uint8([0, 1, 255]))
    edges = np.array([-3, -1, -1, 0, 0.5, 4], np.float32)
    agrees(
        ops.Histogram,
        (awkward(500), edges),
        (awkward(0), edges[:2]),
        reference=lambda x, e: np.histogram(x[x == x], e),
    )
    refuses(np.histogram, normal(4), edges[::-1], saying="the edges must ascend")


def test_non_zero_and_compress():
    calls = [awkward(*shape) for shape in [(4, 3, 5), (0, 2, 2), (1, 1, 1)]] + [
        np.zeros((2, 2, 2), np.float32)
    ]
    agrees(
        lambda x: (np.nonzero(x), np.flatnonzero(x > 1), x[x < 0] * 2, x[x[:, 0, 0] > 0]), *calls
    )
    agrees(ops.NonZero, *calls, reference=np.argwhere)
    agrees(
        lambda x, c: ops.Compress(x, c, axis=1),
        (normal(3, 6), awkward(4) > 0),
        reference=lambda x, c: x.compress(c, 1),
    )
    refuses(
        lambda x, c: np.compress(c, x),
        normal(2),
        np.ones(3, bool),
        saying="out of range",
        kind=IndexError,
    )
    refuses(lambda x, c: x[c], normal(2, 3), np.ones((3, 2), bool), saying="cannot reshape")


def test_a_measured_size_serves_later_ops():
    def spread(x):
        kept = x[x > 0]
        return np.sort(kept)[::-1], kept.sum(), kept[:, None] - kept, np.unique(kept).size

    compiled = jit(spread)
    for count in 40, 3, 0, 90:
        x = np.rint(normal(count) * 3)
        assert_same(compiled(x), spread(x))


def test_unique():
    for dtype in np.float32, np.int64:
        agrees(
            lambda x: np.unique(x, True, True, True),
            *(awkward(*shape, dtype=dtype) for shape in [(9, 11), (0, 3), (1, 1)]),
        )
    calls = [random.integers(0, 2, shape) for shape in [(3, 30, 2), (1, 4, 1), (2, 0, 2)]]
    agrees(lambda x: np.unique(x, True, True, True, axis=1), *calls)
    expected = [[5, 2, 9], [0, 1, 0, 2, 1], [0, 1, 3], [2, 2, 1]]
    assert_same(jit(ops.Unique)(np.array([5, 2, 5, 9, 2])), [np.array(y) for y in expected])


def test_broadcast_gradient_axes():
    compiled = jit(ops.BroadcastGradientArgs)
    for a, b, first, second in [
        ([2, 3, 1], [3, 4], [2], [0]),
        ([2, 1], [2, 1], [], []),
        ([], [5, 1], [0, 1], [1]),
        ([1, 3], [3], [0], [0]),
    ]:
        assert_same(
            compiled(np.array(a, int), np.array(b, int)),
            [np.array(first, int), np.array(second, int)],
        )
    refuses(ops.BroadcastGradientArgs, np.array([2]), np.array([3]), saying="cannot be broadcast")


run_tests(globals())
