"""The stand-in for one of SciPy's CSR matrices. Its shape is compiled in, but not its entries."""

from __future__ import annotations

import functools
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from ingot._tracing.values import Traced, apply, apply_all, lift, promoted

# They map 0 to 0, so SciPy has each as a method.
FUNCTIONS = [
    *("arcsin", "arcsinh", "arctan", "arctanh", "ceil", "expm1", "floor", "log1p", "rint"),
    *("sign", "sin", "sinh", "sqrt", "tan", "tanh", "trunc"),
]


@dataclass(frozen=True, eq=False, slots=True)
class Sparse:
    """`stored_shape` is that of the CSR parts, which hold the transposition if `is_turned`."""

    indptr: Traced
    indices: Traced
    data: Traced
    stored_shape: tuple[int, int]
    is_turned: bool = False
    is_canonical: bool = False
    keeps_axes: bool = False  # As the sums of SciPy's matrices do, unlike those of its arrays.

    __array_ufunc__ = None  # An array then leaves its operators to this class.
    ndim = 2

    @property
    def shape(self) -> tuple[int, ...]:
        return self.stored_shape[:: -1 if self.is_turned else 1]

    @property
    def dtype(self) -> Any:
        return self.data.dtype

    @property
    def T(self) -> Sparse:
        return replace(self, is_turned=not self.is_turned)

    def _call(self, op: str, *rest: Traced, **attributes: Any) -> Traced:
        return apply(
            op, self.indptr, self.indices, *rest, dense_shape=list(self.stored_shape), **attributes
        )

    def _turned(self, dense: Any) -> Any:
        return dense.T if self.is_turned else dense

    def _map(self, function: Any) -> Sparse:
        data = self.data if self.is_canonical else self._call("CSRCheck", self.data)
        return replace(self, data=function(data), is_canonical=True)

    def toarray(self) -> Any:
        return self._turned(self._call("CSRToDense", self.data))

    def sum(self, axis: int | None = None) -> Any:
        if axis is None:
            return self.data.sum()
        along = np.lib.array_utils.normalize_axis_index(axis, 2) ^ self.is_turned
        sums = self._call("CSRReduceSum", lift(self.data, self.data.sum().type), axis=along)
        return self._turned(sums) if self.keeps_axes else sums.ravel()

    def multiply(self, other: Any) -> Sparse:
        if isinstance(other, Sparse):
            raise TypeError("ingot.jit multiplies the entries of a sparse matrix by a dense array")
        if np.ndim(other) == 0:
            return replace(self, data=self.data * other)
        data, dense = promoted(self.data, other)
        return replace(
            self,
            data=self._call(
                "CSRMul", data, self._turned(dense[None] if dense.ndim == 1 else dense)
            ),
        )

    def power(self, n: Any) -> Sparse:
        if isinstance(n, int | float) and n == 0:
            raise ValueError("the power 0 of a sparse matrix is not sparse")
        return self._map(lambda data: data**n)

    def __mul__(self, other: Any) -> Sparse:
        if np.ndim(other) != 0:  # SciPy's arrays and its matrices disagree on what that means.
            raise TypeError(
                "under ingot.jit, use @ or the method multiply for a sparse matrix and an array"
            )
        return self.multiply(other)

    __rmul__ = __mul__

    def __truediv__(self, other: Any) -> Sparse:
        if np.ndim(other) != 0:
            raise TypeError("ingot.jit divides a sparse matrix only by a number")
        wide = lift(self.data, "complex128" if "complex" in self.data.type else "float64")
        return replace(self, data=wide * (1 / other))  # As SciPy does.

    def __neg__(self) -> Sparse:
        return replace(self, data=-self.data)

    def __abs__(self) -> Sparse:
        return self._map(abs)

    def __add__(self, other: Any) -> Any:
        if not isinstance(other, Sparse):
            return self.toarray() + other
        if (other.stored_shape, other.is_turned) != (self.stored_shape, self.is_turned):
            raise ValueError(
                "ingot.jit adds sparse matrices of one shape, both transposed or neither"
            )
        first, second = promoted(self.data, other.data)
        parts = apply_all(
            "CSRAdd",
            self.indptr,
            self.indices,
            first,
            other.indptr,
            other.indices,
            second,
            dense_shape=list(self.stored_shape),
        )
        return replace(self, indptr=parts[0], indices=parts[1], data=parts[2], is_canonical=True)

    __radd__ = __add__

    def __sub__(self, other: Any) -> Any:
        if not isinstance(other, Sparse):
            return self.toarray() - other
        return self + -replace(other, data=promoted(self.data, other.data)[1])

    def __rsub__(self, other: Any) -> Any:
        return other - self.toarray()

    def __matmul__(self, other: Any) -> Any:
        if isinstance(other, Sparse) or np.ndim(other) not in (1, 2):
            raise TypeError("ingot.jit multiplies a sparse matrix by a dense vector or matrix")
        data, dense = promoted(self.data, other)
        product = self._call(
            "CSRMM", data, dense[:, None] if dense.ndim == 1 else dense, transpose=self.is_turned
        )
        return product.trace.wrap(product.ravel().tensor) if dense.ndim == 1 else product

    def __rmatmul__(self, other: Any) -> Any:
        return (self.T @ other.T).T

    def __getattr__(self, name: str) -> Any:
        if name not in FUNCTIONS:
            raise AttributeError(f"ingot.jit does not support {name} of a sparse matrix")
        return functools.partial(self._map, getattr(np, name))
