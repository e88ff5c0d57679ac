# RUN: %python %s
# RUN: %on_gpu %python %s
"""CSR matrices against SciPy, and row-sparse tensors against their dense forms."""

import numpy as np
from graph_builder import run_tests
from ingot import ops
from properties import agrees, assert_same, jit, normal, random, refuses
from scipy import sparse


def holey(*shape, share=0.3, dtype=np.float32):
    return np.where(random.random(shape) < share, normal(*shape, dtype=dtype), 0)


def matrices(dtype=np.float32):
    dense = [holey(9, 40, share=share, dtype=dtype) for share in (0.3, 0, 1)]
    dense[0][[0, 4, 8]] = 0
    dense[0][1, 1] = np.nan
    repeated = sparse.csr_array(
        (np.array([1, 2, 3], dtype), np.int32([5, 2, 5]), np.int32([0] + [3] * 9)), (9, 40)
    )
    return [*map(sparse.csr_array, dense), repeated]


def parts(a):
    return a.indptr, a.indices, a.data


def test_conversions():
    def reference(x):
        indptr, indices, data = parts(sparse.csr_array(x))
        return indptr.astype(int), indices.astype(int), data

    agrees(
        ops.DenseToCSR,
        *(a.toarray() for a in matrices()),
        holey(0, 3),
        holey(3, 0),
        reference=reference,
    )
    agrees(lambda a: (a.toarray(), a.T.toarray()), *matrices())
    a = matrices()[0]
    assert_same(jit(lambda *x: ops.CSRToDense(*x, dense_shape=a.shape))(*parts(a)), a.toarray())
    rows = jit(lambda p: ops.CSR2COO(p, nnz=a.nnz))(a.indptr)
    assert_same(rows, a.tocoo().row)
    assert_same(jit(lambda r: ops.COO2CSR(r, height=9))(rows), a.indptr)


def test_products():
    for dtype in np.float32, np.float64:
        calls = [
            (a, normal(40, width, dtype=dtype))
            for a in matrices(dtype)
            for width in (7, 1, 0, 16, 83)
        ]
        agrees(lambda a, x: (a @ x, x.T @ a.T, a.T @ x[:9]), *calls, tolerance=1e-5)
        agrees(
            lambda a, x: (a @ x, x[:9] @ a),
            *((a, normal(40, dtype=dtype)) for a in matrices(dtype)),
            tolerance=1e-5,
        )
    whole = sparse.csc_array(np.rint(holey(5, 6) * 3).astype(np.int64))
    agrees(lambda a, x: (a @ x, a.T @ x[:5]), (whole, np.arange(6)))
    a, x = (
        sparse.random_array((300, 200), density=0.2, rng=1, format="csr"),
        normal(200, 3, dtype=float),
    )
    assert_same(jit(ops.CSRMM)(a.indptr.astype(int), a.indices, a.data, x), a @ x, 1e-12)


def test_entries():
    def formulas(a, b, row):
        return (2 * a).tanh().power(2) / 3, a.multiply(row), a + b, a - b, -abs(b.T)

    compiled = jit(formulas)
    a, _, b, repeated = matrices()
    for call in (a, b, normal(40)), (b, a, normal(40)):
        assert_same(
            [y.toarray() for y in compiled(*call)], [y.toarray() for y in formulas(*call)], 1e-6
        )
    agrees(lambda a: (a.sum(0), a.sum(1), a.T.sum(0), a.sum()), *matrices(), tolerance=1e-5)
    assert jit(lambda a: (2 * a).tanh().power(2)).explain(a).count("Tanh") == 1
    refuses(lambda a: a.sqrt(), repeated, saying="ascend without repeats")


def test_the_ops_of_akg():
    a, dense = matrices()[0], normal(9, 40, 2)
    how = {"dense_shape": dense.shape}
    values, picked = normal(a.nnz, 2), dense[a.tocoo().row, a.indices]

    def all_of(p, i, v, d):
        return [
            ops.CSRGather(p, i, d, **how),
            ops.CSRMul(p, i, v, d[:1], **how),
            ops.CSRDiv(p, i, v, d, **how),
            ops.CSRReduceSum(p, i, v, **how),
            ops.CSRCheck(p, i, v, **how),
            ops.CSRAdd(p, i, v, p, i, v, **how)[2],
        ]

    sums = np.zeros((9, 1, 2), np.float32)
    np.add.at(sums[:, 0], a.tocoo().row, values)
    expected = [picked, values * dense[0, a.indices], values / picked, sums, values, 2 * values]
    assert_same(jit(all_of)(a.indptr, a.indices, values, dense), expected, 1e-6)


def test_malformed_matrices_are_refused():
    uses = [
        lambda *a: ops.CSRMM(*a, np.ones((4, 1), np.float32)),
        lambda *a: ops.CSRMM(*a, np.ones((4, 5), np.float32)),
        lambda *a: ops.CSRToDense(*a, dense_shape=[2, 4]),
    ]
    for use in uses:
        for indptr in [0, 4, 3], [1, 2, 3], [0, 1, 2], [0, -1, 3], [0, 1, 2**30]:
            refuses(
                use, np.int32(indptr), np.int32([0, 1, 2]), normal(3), saying="indptr must rise"
            )
        for column in -1, 4, 2**31 - 1:
            refuses(
                use,
                np.int32([0, 1, 3]),
                np.int32([0, 1, column]),
                normal(3),
                saying="within the columns",
            )
    refuses(lambda a: a.sum(), matrices()[0].tocoo(), saying="call tocsr()", kind=TypeError)


def test_types_and_shapes_follow_scipy():
    dense, small = holey(3, 3, share=0.7), np.uint8([[1, 0, 2]] * 3)
    for kind in sparse.csr_array, sparse.csr_matrix, sparse.csc_matrix:
        for function in (
            lambda a, b: b + a.sum(1) - a.sum(0),
            lambda a, b: a - b,
            lambda a, b: b - a,
        ):
            expected = np.asarray(function(kind(dense), small))
            assert_same(jit(function)(kind(dense), small), expected, 1e-6)
    assert_same(
        jit(lambda a: a * 1j / 2)(sparse.csr_array(dense)).toarray(), dense.astype(float) * 0.5j
    )
    difference = jit(lambda a, b: (a - b).toarray())
    assert_same(difference(sparse.csr_array(dense), sparse.csr_array(small)), dense - small)
    refuses(lambda a: a.power(0), sparse.csr_array(dense), saying="is not sparse")


def test_sparse_rows():
    def formulas(x, y, wanted):
        rows, values = ops.DenseToRowSparse(x)
        total = ops.RowSparseAdd(rows, values, *ops.DenseToRowSparse(y))
        return (
            rows,
            ops.RowSparseToDense(*total, height=12),
            ops.RowSparseRetain(rows, values, wanted),
            ops.RowSparseSquareSum(rows, values, height=12),
            ops.RowSparseSquareSum(rows, values, height=12, axis=0),
        )

    def reference(x, y, wanted):
        return np.flatnonzero(x.any(1)), x + y, x[wanted], (x * x).sum(1), (x * x).sum(0)

    calls = [
        (holey(12, 3, share=share), holey(12, 3), np.array([0, 3, 4, 11][:count], int))
        for share, count in [(0.2, 4), (0, 2), (1, 0)]
    ]
    agrees(formulas, *calls, reference=reference, tolerance=1e-6)
    for rows in [1, 1], [2, 1], [-1, 0], [0, 3]:
        refuses(
            lambda r, v: ops.RowSparseToDense(r, v, height=3),
            np.array(rows),
            normal(2, 2),
            saying="rows must ascend",
        )


run_tests(globals())
