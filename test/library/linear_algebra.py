# RUN: %python %s
# RUN: %on_gpu %python %s
"""Contractions and factorisations against NumPy and SciPy."""

import itertools

import numpy as np
import scipy.linalg
from graph_builder import run_tests
from ingot import ops
from properties import agrees, assert_same, jit, normal, refuses

SHAPES = (2, 3, 5), (1, 1, 1), (0, 2, 3), (2, 1, 0), (1, 2, 70)


def definite(*shape, dtype=np.float64):
    a = normal(*shape, shape[-1], dtype=dtype)
    return a @ a.mT / max(shape[-1], 1) + np.eye(shape[-1], dtype=dtype)


def test_einsum():
    for equation, *shapes in [
        ("ij,jk", (3, 4), (4, 5)),
        ("...ii->...i", (2, 4, 4)),
        ("iji", (3, 2, 3)),
        ("bij, bjk, k -> ib", (2, 3, 4), (2, 4, 5), (5,)),
        ("...a,...a", (2, 1, 3), (4, 3)),
        ("Ba,c", (2, 3), (4,)),
        ("ij,ij->", (0, 3), (0, 3)),
        (",i->i", (), (3,)),
    ]:
        agrees(np.einsum, (equation, *(normal(*shape) for shape in shapes)), tolerance=1e-5)
    refuses(lambda x: ops.Einsum(x, equation="ij->ik"), normal(2, 2), saying="no operand has")
    refuses(lambda x: ops.Einsum(x, equation="i"), normal(2, 2), saying="needs rank 1")


def test_vector_times_matrix():
    products = [
        lambda m, rows, columns: m @ columns[:, :, None],
        lambda m, rows, columns: m.mT @ rows[:, :, None],
        lambda m, rows, columns: rows[:, None] @ m,
        lambda m, rows, columns: columns[:, None] @ m.mT,
        lambda m, rows, columns: columns[0] @ m[0].T,
        lambda m, rows, columns: columns[0] @ columns[0],
    ]
    for dtype, tolerance in (np.float32, 1e-5), (np.float16, 2e-3):
        calls = [
            tuple(normal(*shape, dtype=dtype) for shape in [(b, m, n), (b, m), (b, n)])
            for b, m, n in [(2, 257, 300), (1, 1, 1), (3, 0, 5), (1, 40, 0)]
        ]
        agrees(lambda *xs: [product(*xs) for product in products], *calls, tolerance=tolerance)


def test_reductions_of_transposed_tensors():
    for order in itertools.permutations(range(3)):

        def reductions(x, order=order):
            turned = x.transpose(order)
            return turned.max(0), (turned * turned).sum(1), turned.min((0, 2)), turned.mean()

        agrees(reductions, normal(5, 18, 33), normal(2, 1, 7), tolerance=1e-5)
    agrees(lambda x: x.T - x.T.max(1, keepdims=True), normal(700, 1100), normal(3, 50))


def test_tensordot():
    a, b = normal(2, 3, 4), normal(4, 3, 5)
    agrees(ops.Tensordot, (a, b), reference=lambda a, b: np.tensordot(a, b, 1), tolerance=1e-5)
    agrees(lambda a, b: np.tensordot(a, b, ([1, 2], [1, 0])), (a, b), tolerance=1e-5)
    agrees(
        lambda a: ops.Gram(a, transpose=True, alpha=0.5),
        a,
        reference=lambda a: a.mT @ a / 2,
        tolerance=1e-5,
    )


def test_cholesky():
    for dtype, tolerance in (np.float32, 1e-5), (np.float64, 1e-13):
        calls = [definite(*shape, dtype=dtype) for shape in SHAPES]
        agrees(
            lambda a: (np.linalg.cholesky(a), np.linalg.cholesky(a, upper=True)),
            *calls,
            tolerance=tolerance,
        )
        agrees(
            lambda a: (ops.CholeskyInverse(ops.Cholesky(a)), 2 * ops.SumLogDiag(ops.Cholesky(a))),
            *calls,
            reference=lambda a: (np.linalg.inv(a), np.linalg.slogdet(a)[1]),
            tolerance=tolerance,
        )
    for wrong in -1, np.nan:
        a = definite(4, 3)
        a[2, 1, 1] = wrong
        refuses(np.linalg.cholesky, a, saying="matrix 2 is not positive definite")


def test_triangles():
    a, b = definite(2, 4) + normal(4, 4) / 9, normal(3, 1, 4, 4, dtype=float)
    for lower, transpose, right in itertools.product([False, True], repeat=3):
        how = {"lower": lower, "transpose": transpose, "right_side": right, "alpha": 2}
        triangle = np.tril(a) if lower else np.triu(a)
        factors = [t.mT if transpose else t for t in (triangle, np.linalg.inv(triangle))]
        results = jit(
            lambda a, b, how: [f(a, b, **how) for f in (ops.TriangularMatMul, ops.TriangularSolve)]
        )(a, b, how)
        assert_same(results, [2 * (b @ t if right else t @ b) for t in factors], 1e-12)
    agrees(
        ops.TriangularSolve,
        (a[0], b[0, 0, :, :1]),
        reference=lambda a, b: scipy.linalg.solve_triangular(a, b, lower=True),
        tolerance=1e-12,
    )
    refuses(ops.TriangularSolve, np.zeros((2, 2)), np.ones((2, 1)), saying="matrix 0 is singular")


def test_inverse_and_determinant():
    def reference(a):
        return np.linalg.inv(a), np.linalg.det(a), np.linalg.slogdet(a)

    calls = [normal(*shape, shape[-1], dtype=float) for shape in SHAPES]
    agrees(
        lambda a: (ops.Inverse(a), ops.Det(a), ops.SlogDet(a)),
        *calls,
        reference=reference,
        tolerance=1e-9,
    )
    agrees(reference, definite(3, dtype=np.float32), tolerance=1e-5)
    singular = np.array([[1.0, 2], [2, 4]])
    agrees(lambda a: (np.linalg.det(a), np.linalg.slogdet(a)), singular)
    agrees(np.linalg.det, np.diag([1e200] * 64 + [1e-200] * 64), tolerance=1e-9)
    refuses(np.linalg.inv, np.array([[3.0, 5, 7], [3, 5, 7], [1, 2, 9]]), saying="is singular")
    refuses(np.linalg.inv, singular, saying="matrix 0 is singular")
    refuses(np.linalg.inv, normal(2, 3), saying="cannot reshape")


def test_lq():
    compiled = jit(ops.LQ)
    for shape in (2, 3, 5), (1, 4, 4), (0, 1, 2), (2, 0, 3), (1, 40, 90):
        a = normal(*shape, dtype=float)
        q, r = np.linalg.qr(a.mT)
        assert_same(compiled(a), (q.mT, r.mT), 1e-11)
    refuses(ops.LQ, normal(3, 2), saying="3 exceeds 2")


def test_eigh():
    compiled = jit(np.linalg.eigh)
    for shape in SHAPES:
        a = definite(*shape)
        values, vectors = compiled(np.tril(a))
        assert_same(values, np.linalg.eigvalsh(a), 1e-12)
        assert_same(vectors * values[..., None, :] @ vectors.mT, a, 1e-12)
    refuses(ops.Eigh, np.full((2, 2), np.nan), saying="not finite")


run_tests(globals())
