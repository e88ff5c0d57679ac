"""The stand-ins for arrays and for Python's numbers, and the graph that they build."""

from __future__ import annotations

import inspect
import operator
from collections.abc import Callable, Iterable, Iterator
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
        self.captured: dict[int, tuple[Any, Traced]] = {}

    def wrap(self, tensor: _compiler.Tensor, base: Traced | None = None) -> Traced:
        self.graph.check()
        return Traced(self, tensor, base)

    def lift(self, value: Any, dtype: str | None = None) -> Traced:
        """Any operand as a traced array, of its own type or the given one."""
        if isinstance(value, Scalar):
            value = value.array()
        elif isinstance(value, int | float | complex | np.generic):
            value = self._constant(value, dtype)
        elif not isinstance(value, Traced):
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
        """An array from outside the function becomes an input that every call passes."""
        if id(value) not in self.captured:
            array = np.asarray(value)
            name = f"captured[{len(self.captured)}]"
            tensor = self.graph.input(name, dtypes.name_of(array.dtype), sizes_of(array.shape))
            key = id(value) if array is value else id(array)
            self.captured[key] = array, self.wrap(tensor)
            return self.captured[key][1]
        return self.captured[id(value)][1]


class Symbolic:
    """Whatever has no value until the compiled code runs."""

    trace: Trace

    def __array_ufunc__(self, ufunc: np.ufunc, method: str, /, *inputs: Any, **kwargs: Any) -> Any:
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

    __bool__ = __index__ = __int__ = __float__ = __complex__ = __array__ = _refuse


def _dispatch(function: Any, args: Any, kwargs: Any) -> Any:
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
        self.is_scalar = not tensor.shape  # NumPy's scalars are replaced rather than written.
        self._tensor = tensor
        self._base: Traced | None = base if base is None or base._base is None else base._base
        self._base_tensor = None if self._base is None else self._base._tensor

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
    def shape(self) -> tuple[Any, ...]:
        return tuple(extent_of(self.trace, size) for size in self._tensor.shape)

    @property
    def ndim(self) -> int:
        return len(self._tensor.shape)

    def reshape(self, *shape: Any) -> Any:
        return RULES[np.reshape](self, shape[0] if len(shape) == 1 else shape)

    def transpose(self, *axes: Any) -> Any:
        return RULES[np.transpose](self, axes[0] if len(axes) == 1 else axes or None)

    def flatten(self) -> Any:
        return self.ravel().copy()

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


class Scalar(Symbolic):
    """A Python number, which takes the type of the array beside it."""

    def __init__(self, value: Traced) -> None:
        self.trace = value.trace
        self._value = value

    def array(self) -> Traced:
        return self._value

    def combine(self, name: str, left: Any, right: Any) -> Any:
        result = getattr(operator, name)(*(self.trace.lift(x) for x in (left, right)))
        return result if result.type == "bool" else Scalar(result)

    def __neg__(self) -> Any:
        return self.combine("mul", self, -1)

    def __abs__(self) -> Scalar:
        return Scalar(abs(self.array()))


class Extent(Scalar):
    """A size that each call takes from its arrays."""

    def __init__(self, trace: Trace, size: Size) -> None:
        self.trace = trace
        self.size = size

    def array(self) -> Traced:
        return self.trace.wrap(self.trace.graph.value_of(self.size, "int64"))

    def combine(self, name: str, left: Any, right: Any) -> Any:
        if isinstance(left, Extent | int) and isinstance(right, Extent | int):
            a, b = size_of(left), size_of(right)
            if name in ("add", "sub", "mul"):
                return extent_of(self.trace, getattr(operator, name)(a, b))
            if name in ("floordiv", "mod") and (isinstance(right, Extent) or right > 0):
                return extent_of(self.trace, a // b if name == "floordiv" else a - a // b * b)
            if name in ("eq", "ne") and a == b:
                return name == "eq"
        return super().combine(name, left, right)

    def __repr__(self) -> str:
        return str(self.size)


def _define_operator(name: str, ufunc: np.ufunc) -> None:
    def of_scalars(self: Scalar, left: Any, right: Any) -> Any:
        if all(
            isinstance(x, Scalar) or type(x) in (bool, int, float, complex) for x in (left, right)
        ):
            return self.combine(name, left, right)
        return ufunc(left, right)

    def in_place(self: Traced, other: Any) -> Any:
        return ufunc(self, other) if self.is_scalar else ufunc(self, other, out=(self,))

    setattr(Scalar, f"__{name}__", lambda self, other: of_scalars(self, self, other))
    if hasattr(Traced, f"__i{name}__"):
        setattr(Scalar, f"__r{name}__", lambda self, other: of_scalars(self, other, self))
        setattr(Traced, f"__i{name}__", in_place)


for _name, _ufunc in {
    "add": np.add,
    "sub": np.subtract,
    "mul": np.multiply,
    "truediv": np.divide,
    "floordiv": np.floor_divide,
    "mod": np.remainder,
    "pow": np.power,
    "eq": np.equal,
    "ne": np.not_equal,
    "lt": np.less,
    "le": np.less_equal,
    "gt": np.greater,
    "ge": np.greater_equal,
}.items():
    _define_operator(_name, _ufunc)


def size_of(extent: Any) -> Size:
    return extent.size if isinstance(extent, Extent) else Size(operator.index(extent))


def sizes_of(shape: Any) -> list[Size]:
    return [size_of(extent) for extent in (shape if isinstance(shape, Iterable) else [shape])]


def extent_of(trace: Trace, size: Size) -> Any:
    fixed = size.fixed()
    return Extent(trace, size) if fixed is None else fixed


def trace_of(*operands: Any) -> Trace:
    for operand in operands:
        if isinstance(operand, Symbolic):
            return operand.trace
    raise TypeError("this needs an array that ingot.jit is tracing")


def kind_of(operand: Any) -> dtypes.Kind:
    if isinstance(operand, Scalar):
        return {"int64": int, "float64": float, "complex128": complex}[operand.array().type]
    if isinstance(operand, Traced):
        return operand.type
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
