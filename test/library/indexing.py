# RUN: %python %s
# RUN: %on_gpu %python %s
"""Gathers, scatters and diagonals against NumPy, with repeated indices and none."""

import numpy as np
from graph_builder import run_tests
from ingot import ops
from properties import agrees, assert_same, awkward, jit, normal, random, refuses

UFUNCS = {"sum": np.add, "prod": np.multiply, "max": np.maximum, "min": np.minimum}


def test_reductions():
    calls = [awkward(*shape) for shape in [(5, 30), (1, 1), (0, 3)]]
    agrees(lambda x: ops.ArgMin(x, output_type="int64"), *calls, reference=lambda x: x.argmin(1))
    refuses(lambda x: x.argmax(1), normal(2, 0), saying="has no maximum")
    refuses(lambda x: ops.ArgMax(x, output_type="int8"), normal(129), saying="int8 cannot hold")
    agrees(
        lambda x: ops.ArgMax(x, output_type="int8"),
        np.arange(128, dtype=np.float32),
        reference=lambda x: np.int8(127),
    )
    small = np.zeros(256, np.uint8)
    agrees(lambda x: x + (x.size - 1), small, small[:1])
    for x in small[:0], np.append(small, small[:1]):
        refuses(lambda x: x + (x.size - 1), x, saying="uint8 cannot hold")
    finite = [np.where(np.isinf(x), 1, x) for x in calls]
    sums = lambda x: (np.nansum(x, 0), np.nanprod(x, 0, keepdims=True))  # noqa: E731
    agrees(sums, *finite, tolerance=1e-5)
    agrees(
        lambda x: (ops.NanSum(x, axis=0), ops.NanProd(x, axis=0, keep_dims=True)),
        *finite,
        reference=sums,
        tolerance=1e-5,
    )
    agrees(
        lambda x: (ops.Norm(x), ops.Norm(x, axis=1, ord=1)),
        *calls,
        reference=lambda x: (np.linalg.norm(x), abs(x).sum(1)),
        tolerance=1e-5,
    )


def test_take():
    for mode, reach in ("raise", 5), ("clip", 20), ("wrap", 20):
        calls = [
            (normal(3, 5, 2), random.integers(-reach, reach, shape), mode)
            for shape in [(4, 6), (0, 2)]
        ]
        agrees(
            lambda x, i, mode: ops.Take(x, i, axis=1, mode=mode),
            *calls,
            reference=lambda x, i, mode: x.take(i, 1, mode=mode),
        )
    x, picks = normal(4, 5), random.integers(-5, 5, (4, 7))
    calls = (x, picks), (x, picks[:1]), (x[:1], picks), (x, picks[:, :0])
    for some in calls, calls[::-1][1:]:
        agrees(lambda x, i: np.take_along_axis(x, i, 1), *some)
    agrees(
        lambda x, i: ops.TakeAlongAxis(x, i, mode="clip"),
        (x, picks * 3),
        reference=lambda x, i: np.take_along_axis(x, i.clip(0, 4), 1),
    )
    refuses(
        lambda x, i: np.take_along_axis(x, i, 1),
        x,
        picks + 5,
        saying="out of range",
        kind=IndexError,
    )


def test_scatters():
    def reference(x, at, updates, reduction):
        y = x.copy()
        if reduction == "none":
            y[tuple(at.T)] = updates
        else:
            UFUNCS[reduction].at(y, tuple(at.T), updates)
        return y

    for dtype in np.float32, np.int16:
        for reduction in "none", *UFUNCS:
            calls = [
                (
                    awkward(3, 4, width, dtype=dtype),
                    random.integers(0, 3, (count, 2)),
                    awkward(count, width, dtype=dtype),
                    reduction,
                )
                for count, width in [(20, 5), (0, 2), (70, 1)]
            ]
            compiled = jit(
                lambda x, at, u, how: ops.TensorScatterUpdate(
                    x, at.reshape(-1, 2), u, reduction=how
                )
            )
            for call in calls:
                assert_same(compiled(*call), reference(*call))


def test_writes_in_place():
    def write(x, rows, places, updates):
        np.add.at(x, rows, updates[:, :1])
        np.put_along_axis(x, places, 7, 1)
        return x.sum()

    rows, places, updates = (
        random.integers(-4, 4, 9),
        random.integers(-5, 5, (4, 2)),
        np.rint(normal(9, 5)),
    )
    ours, theirs = np.zeros((2, 4, 5), np.float32)
    assert jit(write)(ours, rows, places, updates) == write(theirs, rows, places, updates)
    assert_same(ours, theirs)
    x, at = normal(4, 5), np.array([[2, 0], [2, 2]])
    expected = x.copy()
    expected[at] = updates[:4].reshape(2, 2, 5)
    assert_same(
        jit(lambda *a: ops.ScatterUpdate(*a)[0])(x, at, updates[:4].reshape(2, 2, 5)), expected
    )
    summed = jit(lambda x, i: ops.PutAlongAxis(x, i, 1, axis=0, reduction="sum"))(
        np.zeros((3, 2), np.int32), at
    )
    assert_same(summed, np.array([[0, 1], [0, 0], [2, 1]], np.int32))


def test_segments():
    def reference(x, ids):
        return [
            np.stack([fold.reduce(x[ids == i], initial=start) for i in range(5)])
            for fold, start in [(np.maximum, -np.inf), (np.minimum, np.inf)]
        ]

    calls = [(awkward(count, 2, 3), random.integers(-1, 4, (count, 2))) for count in (9, 0)]
    agrees(
        lambda x, ids: [
            f(x, ids, num_segments=5) for f in (ops.UnsortedSegmentMax, ops.UnsortedSegmentMin)
        ],
        *calls,
        reference=reference,
    )


def test_flat_indices():
    shape = 3, 4, 5
    flat = random.integers(0, 60, 17)
    agrees(lambda i: np.unravel_index(i, shape), flat, flat[:0])
    agrees(
        lambda i: ops.RavelMultiIndex(ops.UnravelIndex(i, shape=shape), shape=shape),
        flat,
        reference=np.copy,
    )
    agrees(lambda a, b: np.ravel_multi_index((a, b), (60, 7)), (flat, flat % 7))
    refuses(lambda i: np.unravel_index(i, shape), flat + 60, saying="outside the shape")
    refuses(lambda i: np.ravel_multi_index((i, i), (60, 3)), flat, saying="outside the shape")


def test_diagonals():
    for offset in -2, 0, 1, 9:
        agrees(
            lambda x, k: (np.diagonal(x, k, 2, 0), np.diag(x[0], k), np.diag(x[0, 0], k)),
            (awkward(4, 3, 5), offset),
            (awkward(1, 1, 0), offset),
        )
    agrees(
        lambda x: ops.Diagonal(ops.MakeDiagonal(x, offset=-1), offset=-1, axis1=1, axis2=2),
        awkward(2, 3),
        reference=np.copy,
    )
    agrees(np.trace, np.arange(12).reshape(3, 4))
    agrees(
        lambda a, b: ops.Stack(a, b, axis=-1),
        (normal(2, 3), normal(2, 3)),
        reference=lambda *x: np.stack(x, -1),
    )


def test_triangles():
    x = awkward(2, 5, 5)
    for offset, lower in (0, True), (0, False), (2, True), (-1, False):
        is_lower = offset < 0 or (offset == 0 and lower)
        packed = x[:, *(np.tril_indices if is_lower else np.triu_indices)(5, offset)]
        how = {"offset": offset, "lower": lower}
        assert_same(jit(lambda x, how: ops.PackTriangle(x, **how))(x, how), packed)
        unpacked = jit(lambda x, how: ops.UnpackTriangle(x, **how), dynamic=False)(packed, how)
        assert_same(unpacked, (np.tril if is_lower else np.triu)(x, offset))


def test_updates_are_not_narrowed_before_they_are_combined():
    arguments = np.array([10, 10]), np.array([0, 1]), np.array([0.5, 1.5])
    refuses(lambda *all: np.multiply.at(*all), *arguments, saying="cast the values", kind=TypeError)


run_tests(globals())
