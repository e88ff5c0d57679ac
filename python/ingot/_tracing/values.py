"""The stand-ins for arrays, and the graph that they build."""

from __future__ import annotations

import hashlib
import inspect
import operator
import sys
from collections.abc import Callable, Hashable, Iterator
from typing import Any, NoReturn, TypeVar

import numpy as np

from ingot import _compiler
from ingot._compiler import Size
from ingot._tracing import dtypes

Rule = TypeVar("Rule", bound=Callable[..., Any])

RULES: dict[Any, Callable[..., Any]] = {}
"""What each function of NumPy, each ufunc and indexing do to stand-ins."""


def implements(*functions: Any) -> Callable[[Rule], Rule]:
    def register(rule: Rule) -> Rule:
        RULES.update(dict.fromkeys(functions, rule))
        return rule

    return register


class Trace:
    def __init__(self, name: str) -> None:
        self.graph = _compiler.Graph(name)
        self.captured: dict[Hashable, tuple[Any, _compiler.Tensor]] = {}

    def wrap(self, tensor: _compiler.Tensor, base: Traced | None = None) -> Traced:
        self.graph.check()
        return Traced(self, tensor, base)

    def lift(self, value: Any, dtype: str | None = None) -> Traced:
        """Any operand as a traced array, of its own type or the given one."""
        if isinstance(value, Symbolic):
            value = value.array_for(dtype)
        elif isinstance(value, int | float | complex | np.generic):
            value = self._constant(value, dtype)
        else:
            value = self._capture(value)
        array: Traced = value
        if dtype is None or dtype == array.type:
            return array
        return self.wrap(_compiler.cast(array.tensor, dtype))

    def _constant(self, number: Any, dtype: str | None) -> Traced:
        if isinstance(number, np.generic) or dtype is None:
            dtype = dtypes.name_of(np.asarray(number).dtype)
            number = np.asarray(number).item()
        if isinstance(number, complex):
            parts = (self._constant(part, "float64") for part in (number.real, number.imag))
            return apply("Complex", *parts)
        if dtypes.is_integral(dtype) and dtype != "bool":
            number = np.dtype(dtype).type(number).item()  # Raises NumPy's own OverflowError.
        elif not -(2**63) <= number < 2**64:
            number = float(number)
        return self.wrap(self.graph.constant(+number, dtype, []))

    def _capture(self, value: Any) -> Traced:
        """A copy of an array from outside the function becomes an input that every call passes."""
        require_plain(value)
        array = np.array(value, order="C")
        dtype = dtypes.name_of(array.dtype)
        key = dtype, array.shape, hashlib.blake2b(array.reshape(-1).view("uint8").data).digest()
        if key not in self.captured:
            sizes = list(map(Size, array.shape))
            self.captured[key] = (
                array,
                self.graph.input(f"captured {len(self.captured)}", dtype, sizes),
            )
        return self.wrap(self.captured[key][1])


def require_plain(array: Any) -> None:
    if isinstance(array, np.matrix | np.ma.MaskedArray):
        raise TypeError(f"ingot.jit does not support {type(array).__name__}")


class Symbolic:
    """Whatever has no value until the compiled code runs."""

    trace: Trace
    type: str

    def array(self) -> Traced:
        raise NotImplementedError

    def array_for(self, dtype: str | None) -> Traced:
        """The array that is then cast to that type."""
        return self.array()

    def kind(self) -> dtypes.Kind:
        raise NotImplementedError

    def stands_for(self) -> Any:
        """The class of what it replaces, which `isinstance` takes it for too."""
        raise NotImplementedError

    __class__: Any = property(lambda self: self.stands_for())

    def __array_ufunc__(self, ufunc: np.ufunc, method: str, /, *inputs: Any, **kwargs: Any) -> Any:
        if (ufunc, method) in RULES:
            return RULES[ufunc, method](*inputs, **kwargs)
        if method != "__call__":
            raise TypeError(f"ingot.jit does not support numpy.{ufunc.__name__}.{method}")
        return _dispatch(ufunc, inputs, kwargs)

    def __array_function__(self, function: Any, types: Any, args: Any, kwargs: Any) -> Any:
        if function in (np.arange, np.full, np.ones, np.zeros):  # NumPy has taken out `like`.
            args = (self.trace, *args)
        return _dispatch(function, args, kwargs)

    def _refuse(self, *args: Any, **kwargs: Any) -> NoReturn:
        raise TypeError(
            "under ingot.jit, arrays, their sizes and float arguments have no value yet: choose "
            "with numpy.where, compute with NumPy rather than math, and make arrays with "
            "numpy.zeros_like(x, shape=...), or give like=x to numpy.ones, full and arange"
        )

    __bool__ = __index__ = __int__ = __float__ = __complex__ = __hash__ = __array__ = _refuse


def _dispatch(function: Any, args: Any, kwargs: Any) -> Any:
    special = f"scipy.special.{function.__name__}"
    if (
        function is getattr(sys.modules.get("scipy.special"), function.__name__, None)
        and special in RULES
    ):
        return RULES[special](function, *args, **kwargs)
    if function not in RULES:
        raise TypeError(f"ingot.jit does not support numpy.{function.__name__}")
    try:
        inspect.signature(RULES[function]).bind(*args, **kwargs)
    except TypeError as error:
        raise TypeError(f"under ingot.jit, numpy.{function.__name__} {error}") from None
    return RULES[function](*args, **kwargs)


class Traced(Symbolic, np.lib.mixins.NDArrayOperatorsMixin):
    """An array. A view of another is good only until that one is written."""

    def __init__(self, trace: Trace, tensor: _compiler.Tensor, base: Traced | None = None) -> None:
        self.trace = trace
        self.type = tensor.dtype
        # NumPy's scalars are replaced rather than written, and most results of rank 0 are such.
        self.is_scalar = not tensor.shape and base is None
        self._tensor = tensor
        self._base: Traced | None = base if base is None or base._base is None else base._base
        self._base_tensor = None if self._base is None else self._base._tensor

    def array(self) -> Traced:
        return self

    def kind(self) -> dtypes.Kind:
        return self.type

    def stands_for(self) -> Any:
        if not self.is_scalar:
            return np.ndarray
        return np.generic if self.type == "bfloat16" else np.dtype(self.type).type

    def as_array(self) -> Traced:
        """Marks a new value as an array even if its rank is 0."""
        self.is_scalar = False
        return self

    @property
    def tensor(self) -> _compiler.Tensor:
        if self._base is not None and self._base._tensor is not self._base_tensor:
            raise TypeError("ingot.jit cannot use a view of an array that has since been written")
        return self._tensor

    def assign(self, value: Any) -> None:
        if self._base is not None:
            raise TypeError("ingot.jit can write only to a whole array, not to a view or a part")
        new = self.trace.lift(value, self.type).tensor
        self._tensor = self.trace.wrap(_compiler.broadcast(new, self._tensor.shape)).tensor

    @property
    def dtype(self) -> Any:
        return self.type if self.type == "bfloat16" else np.dtype(self.type)

    @property
    def ndim(self) -> int:
        return len(self._tensor.shape)

    def reshape(self, *shape: Any) -> Any:
        return RULES[np.reshape](self, shape[0] if len(shape) == 1 else shape)

    def transpose(self, *axes: Any) -> Any:
        return RULES[np.transpose](self, axes[0] if len(axes) == 1 else axes or None)

    def flatten(self) -> Any:
        return self.ravel().copy()

    def sort(self, *args: Any, **kwargs: Any) -> None:
        self.assign(RULES[np.sort](self, *args, **kwargs))

    def compress(self, condition: Any, axis: int | None = None) -> Any:
        return RULES[np.compress](condition, self, axis)

    def __getitem__(self, index: Any) -> Any:
        return RULES[operator.getitem](self, index)

    def __setitem__(self, index: Any, value: Any) -> None:
        RULES[operator.setitem](self, index, value)

    def __len__(self) -> int:
        return operator.index(self.shape[0])

    def __iter__(self) -> Iterator[Any]:
        return (self[i] for i in range(len(self)))

    def __getattr__(self, name: str) -> Any:
        """Most methods and properties of an array are NumPy's function of the same name."""
        function = getattr(np, _RENAMED.get(name, name), None)
        if name.startswith("_") or not hasattr(np.ndarray, name) or function not in RULES:
            raise AttributeError(f"ingot.jit does not support ndarray.{name}")
        if not callable(getattr(np.ndarray, name)):
            return _dispatch(function, (self,), {})
        return lambda *args, **kwargs: _dispatch(function, (self, *args), kwargs)

    def __repr__(self) -> str:
        return f"Traced({self.type}{list(self.shape)})"


_RENAMED = {"T": "transpose", "mT": "matrix_transpose"}


def _replace_scalars_in_place(name: str) -> None:
    write, compute = getattr(Traced, f"__i{name}__"), getattr(Traced, f"__{name}__")
    setattr(Traced, f"__i{name}__", lambda x, y: (compute if x.is_scalar else write)(x, y))


for _name in (
    "add",
    "sub",
    "mul",
    "truediv",
    "floordiv",
    "mod",
    "pow",
    "and",
    "or",
    "xor",
    "lshift",
    "rshift",
):
    _replace_scalars_in_place(_name)


def trace_of(*operands: Any) -> Trace:
    for operand in operands:
        if isinstance(operand, Symbolic):
            return operand.trace
    raise TypeError("this needs an array that ingot.jit is tracing")


def kind_of(operand: Any) -> dtypes.Kind:
    if isinstance(operand, Symbolic):
        return operand.kind()
    if type(operand) in (int, float, complex):
        return type(operand)
    return dtypes.name_of(np.asarray(operand).dtype)


def lift(operand: Any, dtype: str | None = None) -> Traced:
    return trace_of(operand).lift(operand, dtype)


def promoted(*operands: Any) -> list[Traced]:
    dtype = dtypes.common([kind_of(operand) for operand in operands])
    return [trace_of(*operands).lift(operand, dtype) for operand in operands]


def apply(op: str, *operands: Traced, **attributes: _compiler.Attribute) -> Traced:
    """The first output of one of Ingot's ops."""
    return operands[0].trace.wrap(_compiler.call(op, [x.tensor for x in operands], attributes)[0])


def apply_all(op: str, *operands: Traced, **attributes: _compiler.Attribute) -> list[Traced]:
    results = _compiler.call(op, [x.tensor for x in operands], attributes)
    return list(map(operands[0].trace.wrap, results))
