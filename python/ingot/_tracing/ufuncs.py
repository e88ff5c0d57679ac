"""NumPy's elementwise functions, as formulas over operands that NumPy's rules have promoted."""

import functools
import math
from collections.abc import Callable
from typing import Any

import numpy as np

from ingot import _compiler
from ingot._tracing import dtypes
from ingot._tracing.values import (
    RULES,
    Traced,
    apply,
    implements,
    kind_of,
    lift,
    promoted,
    trace_of,
)

Formula = Callable[..., Any]


def op(name: str) -> Formula:
    return functools.partial(apply, name)


def on_bools(logical: Formula, otherwise: Formula) -> Formula:
    return lambda *operands: (logical if operands[0].type == "bool" else otherwise)(*operands)


def on_floats(formula: Formula, for_integers: Formula) -> Formula:
    return lambda x: (for_integers if dtypes.is_integral(x.type) else formula)(x)


def logical(name: str) -> Formula:
    return lambda *operands: apply(name, *(lift(x, "bool") for x in operands))


def widely(formula: Formula) -> Formula:
    """Rounds to 16 bits only once."""
    return lambda *operands: formula(*(lift(x, dtypes.widened(x.type)) for x in operands))


def same(x: Traced) -> Traced:
    return x


@implements(np.where)
def where(condition: Any, x: Any, y: Any) -> Traced:
    trace = trace_of(condition, x, y)
    dtype = dtypes.common([kind_of(x), kind_of(y)])
    return apply(
        "Select", trace.lift(condition, "bool"), trace.lift(x, dtype), trace.lift(y, dtype)
    ).as_array()


def logaddexp(a: Traced, b: Traced) -> Any:
    gap = where(a == b, 0, abs(a - b))  # Equal infinities have no difference.
    return apply("Max", a, b) + apply("Log1p", apply("Exp", -gap))


def ignoring_nan(name: str) -> Formula:
    return lambda a, b: where(a != a, b, where(b != b, a, apply(name, a, b)))


def by_parts(test: Formula, join: str, for_integers: str) -> Formula:
    def formula(x: Traced) -> Any:
        if x.type.startswith("complex"):
            return apply(join, test(apply("Real", x)), test(apply("Imag", x)))
        return apply(for_integers, x, x) if dtypes.is_integral(x.type) else test(x)

    return formula


def conjugate(x: Traced) -> Traced:
    if not x.type.startswith("complex"):
        return x
    return apply("Complex", apply("Real", x), -apply("Imag", x))


def matmul(a: Traced, b: Traced) -> Any:
    if a.ndim == 0 or b.ndim == 0:
        raise ValueError("matmul needs operands with at least one axis")
    left, right = a[None] if a.ndim == 1 else a, b[:, None] if b.ndim == 1 else b
    product = a.trace.wrap(_compiler.matmul(left.tensor, right.tensor))
    return product.squeeze((-2,) * (a.ndim == 1) + (-1,) * (b.ndim == 1))


FORMULAS: dict[np.ufunc, Formula] = {
    np.add: on_bools(op("Or"), op("Add")),
    np.subtract: op("Sub"),
    np.multiply: on_bools(op("And"), op("Mul")),
    np.divide: op("Div"),
    np.floor_divide: op("FloorDiv"),
    np.remainder: op("FloorMod"),
    np.fmod: op("Rem"),
    np.power: op("Pow"),
    np.negative: op("Neg"),
    np.positive: same,
    np.absolute: on_bools(same, op("Abs")),
    np.fabs: op("Abs"),
    np.sign: op("Sign"),
    np.conjugate: conjugate,
    np.square: lambda x: x * x,
    np.reciprocal: lambda x: apply("Div", *promoted(1, x)),
    np.sqrt: op("Sqrt"),
    np.cbrt: op("Cbrt"),
    np.hypot: op("Hypot"),
    np.exp: op("Exp"),
    np.exp2: lambda x: 2**x,
    np.expm1: op("Expm1"),
    np.log: op("Log"),
    np.log2: op("Log2"),
    np.log10: op("Log10"),
    np.log1p: op("Log1p"),
    np.logaddexp: widely(logaddexp),
    np.sin: op("Sin"),
    np.cos: op("Cos"),
    np.tan: op("Tan"),
    np.arcsin: op("Asin"),
    np.arccos: op("Acos"),
    np.arctan: op("Atan"),
    np.arctan2: op("Atan2"),
    np.sinh: op("Sinh"),
    np.cosh: op("Cosh"),
    np.tanh: op("Tanh"),
    np.arcsinh: op("Asinh"),
    np.arccosh: op("Acosh"),
    np.arctanh: op("Atanh"),
    np.degrees: op("Degrees"),
    np.rad2deg: op("Degrees"),
    np.radians: op("Radians"),
    np.deg2rad: op("Radians"),
    np.floor: on_floats(op("Floor"), same),
    np.ceil: on_floats(op("Ceil"), same),
    np.trunc: on_floats(op("Trunc"), same),
    np.rint: op("Rint"),
    np.maximum: op("Max"),
    np.minimum: op("Min"),
    np.fmax: ignoring_nan("Max"),
    np.fmin: ignoring_nan("Min"),
    np.equal: op("Eq"),
    np.not_equal: op("Ne"),
    np.less: op("Lt"),
    np.less_equal: op("Le"),
    np.greater: lambda a, b: apply("Lt", b, a),
    np.greater_equal: lambda a, b: apply("Le", b, a),
    np.logical_and: logical("And"),
    np.logical_or: logical("Or"),
    np.logical_xor: logical("Ne"),
    np.logical_not: logical("Not"),
    np.bitwise_and: on_bools(op("And"), op("BitwiseAnd")),
    np.bitwise_or: on_bools(op("Or"), op("BitwiseOr")),
    np.bitwise_xor: on_bools(op("Ne"), op("BitwiseXor")),
    np.invert: on_bools(op("Not"), lambda x: -x - 1),
    np.left_shift: op("LeftShift"),
    np.right_shift: op("RightShift"),
    np.isnan: lambda x: apply("Ne", x, x),
    np.isinf: by_parts(lambda x: abs(x) == math.inf, "Or", "Ne"),
    np.isfinite: by_parts(lambda x: abs(x) < math.inf, "And", "Eq"),
    np.matmul: matmul,
}


COMPARISONS = np.equal, np.not_equal, np.less, np.less_equal, np.greater, np.greater_equal


def call_ufunc(ufunc: np.ufunc, *operands: Any, out: tuple[Any] | None = None) -> Traced:
    trace = trace_of(*operands, *(out or ()))
    kinds = [kind_of(operand) for operand in operands]
    if not any(isinstance(kind, str) for kind in kinds):
        kinds = [dtypes.name_of(kind) for kind in kinds]
    if ufunc in COMPARISONS and int in kinds:  # They take an integer that the array cannot hold.
        kinds = ["int64" if kind in dtypes.SHORT_INTEGERS else kind for kind in kinds]
    *types, result_type = dtypes.resolve(kinds, lambda given: ufunc.resolve_dtypes((*given, None)))
    if ufunc is np.power and "int" in result_type and type(operands[1]) is int and operands[1] < 0:
        raise ValueError("integers to negative integer powers are not allowed")
    result = FORMULAS[ufunc](*map(trace.lift, operands, types))
    fresh = trace.wrap(lift(result, result_type).tensor)
    if out is None:
        return fresh
    target = out[0]
    if not isinstance(target, Traced):
        raise TypeError("ingot.jit can write only to its arguments and what it computes from them")
    if not dtypes.can_store(result_type, target.type):
        raise TypeError(f"cannot store the {result_type} of {ufunc.__name__} in {target.type}")
    target.assign(fresh)
    return target


RULES.update({ufunc: functools.partial(call_ufunc, ufunc) for ufunc in FORMULAS})


def call_special(name: str, ufunc: np.ufunc, x: Any) -> Traced:
    dtype, _ = dtypes.resolve([lift(x).type], lambda given: ufunc.resolve_dtypes((*given, None)))
    return apply(name, lift(x, dtype))


for _function, _name in {
    "erf": "Erf",
    "erfc": "Erfc",
    "erfinv": "Erfinv",
    "expit": "Sigmoid",
    "gamma": "Gamma",
    "gammaln": "Lgamma",
}.items():
    RULES[f"scipy.special.{_function}"] = functools.partial(call_special, _name)


@implements(np.clip)
def clip(a: Any, a_min: Any = None, a_max: Any = None, *, min: Any = None, max: Any = None) -> Any:
    a = trace_of(a, a_min, a_max, min, max).lift(a)
    for bound, alias, limit in ((a_min, min, np.maximum), (a_max, max, np.minimum)):
        given = alias if bound is None else bound
        if isinstance(given, int) and a.type in dtypes.SHORT_INTEGERS:
            held = np.iinfo(a.type)  # A bound may be one that the array cannot hold.
            inside = (
                np.maximum(given, held.min) if limit is np.maximum else np.minimum(given, held.max)
            )
            given = a.trace.lift(inside, a.type)
        a = np.copy(a) if given is None else limit(a, given)
    return a


@implements(np.round, np.around)
def round_(a: Any, decimals: int = 0) -> Any:
    a = lift(a)
    if dtypes.is_integral(a.type) and decimals >= 0:
        return a.copy()
    if decimals != 0:
        raise TypeError("ingot.jit rounds only to whole numbers")
    return np.rint(a)


@implements(np.real)
def real(val: Any) -> Traced:
    x = lift(val)
    return x.trace.wrap(apply("Real", x).tensor, x) if x.type.startswith("complex") else x


@implements(np.imag)
def imag(val: Any) -> Any:
    x = lift(val)
    if not x.type.startswith("complex"):
        return np.zeros_like(x)
    return x.trace.wrap(apply("Imag", x).tensor, x)


@implements(np.dot)
def dot(a: Any, b: Any) -> Any:
    left, right = (trace_of(a, b).lift(x) for x in (a, b))
    if right.ndim > 2 and left.ndim > 1:
        raise TypeError("ingot.jit does not support numpy.dot on stacks of matrices; use @")
    return left * right if 0 in (left.ndim, right.ndim) else left @ right


@implements(np.outer)
def outer(a: Any, b: Any) -> Any:
    left, right = (trace_of(a, b).lift(x).ravel() for x in (a, b))
    return left[:, None] * right
