"""NumPy's diagonals, contractions and linear algebra."""

import collections
import functools
import operator
from typing import Any

import numpy as np

from ingot._tracing.reductions import as_floats
from ingot._tracing.values import Traced, apply, apply_all, implements, lift, promoted

EighResult = collections.namedtuple("EighResult", "eigenvalues eigenvectors")
SlogdetResult = collections.namedtuple("SlogdetResult", "sign logabsdet")


@implements(np.diagonal)
def diagonal(a: Any, offset: int = 0, axis1: int = 0, axis2: int = 1) -> Traced:
    return apply("Diagonal", lift(a), offset=offset, axis1=axis1, axis2=axis2)


@implements(np.diag)
def diag(v: Any, k: int = 0) -> Traced:
    if v.ndim not in (1, 2):
        raise ValueError("diag needs a vector or a matrix")
    return apply("MakeDiagonal", lift(v), offset=k) if v.ndim == 1 else diagonal(v, k)


@implements(np.trace)
def trace(a: Any, offset: int = 0, axis1: int = 0, axis2: int = 1) -> Any:
    return diagonal(a, offset, axis1, axis2).sum(axis=-1)


@implements(np.einsum)
def einsum(subscripts: str, /, *operands: Any, optimize: Any = False) -> Traced:
    return apply("Einsum", *promoted(*operands), equation=subscripts)


@implements(np.tensordot)
def tensordot(a: Any, b: Any, axes: Any = 2) -> Traced:
    left: Any
    right: Any
    left, right = promoted(a, b)
    if not isinstance(axes, int | np.integer):
        first, second = (np.atleast_1d(own).tolist() for own in axes)
        if len(first) != len(second):
            raise ValueError("tensordot needs as many axes of each operand")
        axes = len(first)
        left = lift(np.moveaxis(left, first, range(-axes, 0)))
        right = lift(np.moveaxis(right, second, range(axes)))
    return apply("Tensordot", left, right, axes=operator.index(axes))


@implements(np.linalg.cholesky)
def cholesky(a: Any, *, upper: bool = False) -> Traced:
    return apply("Cholesky", as_floats(a), upper=upper)


def of_matrices(name: str, a: Any) -> Traced:
    return apply(name, as_floats(a))


implements(np.linalg.inv)(functools.partial(of_matrices, "Inverse"))
implements(np.linalg.det)(functools.partial(of_matrices, "Det"))


@implements(np.linalg.slogdet)
def slogdet(a: Any) -> SlogdetResult:
    return SlogdetResult(*apply_all("SlogDet", as_floats(a)))


@implements(np.linalg.eigh)
def eigh(a: Any) -> EighResult:
    return EighResult(*apply_all("Eigh", as_floats(a)))
