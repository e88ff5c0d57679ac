"""Ops that compute each element from those at the same position."""

import functools
import math
import operator
from collections.abc import Callable
from typing import Any

import torch

from ingot.torch._meta import DTYPES, is_known, memory_order, require
from ingot.torch._rules.registry import Op, rule
from ingot.torch._value import Value, inverse

Formula = Callable[..., Value]


def apply(op: Op, formula: Formula, *operands: Any, **keywords: Any) -> Value:
    """Computes in the result's order of axes, so that a kernel's loops follow memory."""
    order, shape = memory_order(op.result), op.shape

    def align(x: Any) -> Any:
        return x.expand(shape).permute(order) if isinstance(x, Value) and x.rank else x

    return formula(*map(align, operands), **keywords).to(op.dtype).permute(inverse(order))


def _common_type(op: Op) -> str:
    stand_ins = {torch.SymInt: 0, torch.SymFloat: 0.0, torch.SymBool: False}
    return DTYPES[torch.result_type(*(stand_ins.get(type(x), x) for x in op.examples))]


def pointwise(names: str, formula: Formula, type_of: Callable[[Op], str] | None = None) -> None:
    """The formula gets each number and tensor in one type: by default, the result's, widened."""

    @rule(names, ignores_strides=True)
    def build(op: Op, *operands: Any, **keywords: Any) -> Value:
        dtype = type_of(op) if type_of else op.working

        def convert(x: Any) -> Any:
            return x if x is None or isinstance(x, str) else op.operand(x, dtype)

        named = {name: convert(x) for name, x in keywords.items()}
        return apply(op, formula, *map(convert, operands), **named)


def named(name: str) -> Formula:
    return lambda x, *others, **attributes: x.call(name, *others, **attributes)


def _scaled(x: Value, factor: Value | None) -> Value:
    return x if factor is None else x * factor


def _rounding(formula: Formula) -> Formula:
    return lambda x: formula(x) if x.is_float else x


def _truncate(x: Value) -> Value:
    return (x < 0).choose(-(-x).call("Floor"), x.call("Floor"))


def _clamp(x: Value, low: Value | None = None, high: Value | None = None) -> Value:
    x = x if low is None else x.call("Max", low)
    return x if high is None else x.call("Min", high)


def _lerp(start: Value, end: Value, weight: Value) -> Value:
    """Exact at both ends."""
    is_near = abs(weight) < 0.5
    return is_near.choose(start, end) + is_near.choose(weight, weight - 1) * (end - start)


def _sign(x: Value) -> Value:
    return (x > 0).to(x.dtype) - (x < 0).to(x.dtype)


for _name in "Abs Neg Exp Expm1 Log Log1p Sqrt Rsqrt Sin Cos Tanh Erf Erfc".split():  # noqa: SIM905
    pointwise(_name.lower(), named(_name))
for _name in "Asin Acos Atan Asinh Acosh Atan2 Sigmoid SiLU ReLU".split():  # noqa: SIM905
    pointwise(_name.lower(), named(_name))
pointwise("add.Tensor add.Scalar", lambda a, b, alpha=None: a + _scaled(b, alpha))
pointwise("sub.Tensor sub.Scalar", lambda a, b, alpha=None: a - _scaled(b, alpha))
pointwise("rsub.Tensor rsub.Scalar", lambda a, b, alpha=None: b - _scaled(a, alpha))
pointwise("mul.Tensor mul.Scalar", operator.mul)
pointwise("div.Tensor div.Scalar", operator.truediv)
pointwise("reciprocal", lambda x: 1 / x)
pointwise("addcmul", lambda x, a, b, value=None: x + _scaled(a, value) * b)
pointwise("addcdiv", lambda x, a, b, value=None: x + _scaled(a, value) / b)
pointwise("lerp.Tensor lerp.Scalar", _lerp)
pointwise("maximum clamp_min clamp_min.Tensor", named("Max"))
pointwise("minimum clamp_max clamp_max.Tensor", named("Min"))
pointwise("clamp clamp.Tensor", _clamp)
pointwise("sign sgn", _sign)
pointwise("floor", _rounding(named("Floor")))
pointwise("ceil", _rounding(lambda x: -(-x).call("Floor")))
pointwise("trunc", _rounding(_truncate))
pointwise("log2", lambda x: x.call("Log") * (1 / math.log(2)))
pointwise("log10", lambda x: x.call("Log") * (1 / math.log(10)))
pointwise("exp2", lambda x: x.like(2).call("Pow", x))
pointwise("tan", lambda x: x.call("Sin") / x.call("Cos"))
pointwise("gelu", named("GeluExt"))
pointwise("gelu_backward", named("GeluGradExt"))
pointwise("silu_backward", named("SiLUGrad"))
pointwise("sigmoid_backward", lambda dy, y: y.call("SigmoidGrad", dy))
pointwise("tanh_backward", lambda dy, y: y.call("TanhGrad", dy))
pointwise("threshold_backward", lambda dy, x, limit: (x <= limit).choose(0, dy))
pointwise("native_dropout_backward", lambda dy, mask, scale: dy * mask * scale)

for _name, _compare in [("eq", Value.eq), ("ne", Value.ne)]:
    pointwise(f"{_name}.Tensor {_name}.Scalar", _compare, _common_type)
for _name in ("lt", "le", "gt", "ge"):
    pointwise(f"{_name}.Tensor {_name}.Scalar", getattr(operator, _name), _common_type)


def _first_type(op: Op) -> str:
    return DTYPES[op.examples[0].dtype]


def _only_bools(op: Op) -> str:
    require(op.dtype == "bool", "Ingot has no bitwise ops on integers")
    return "bool"


pointwise("isnan", lambda x: x.ne(x), _first_type)
pointwise("isinf", lambda x: abs(x).eq(math.inf) if x.is_float else x.ne(x), _first_type)
for _name, _logic in [("and", operator.and_), ("or", operator.or_), ("xor", Value.ne)]:
    pointwise(f"logical_{_name}", _logic, lambda _: "bool")
    pointwise(f"bitwise_{_name}.Tensor bitwise_{_name}.Scalar", _logic, _only_bools)
pointwise("logical_not", operator.invert, lambda _: "bool")
pointwise("bitwise_not", operator.invert, _only_bools)


@rule("where.self", ignores_strides=True)
def _where(op: Op, condition: Value, a: Value, b: Value) -> Value:
    return apply(op, Value.choose, condition.to("bool"), a.to(op.dtype), b.to(op.dtype))


@rule("pow.Tensor_Scalar pow.Tensor_Tensor pow.Scalar", ignores_strides=True)
def _pow(op: Op, base: Any, exponent: Any) -> Value:
    x = op.operand(base, op.working)
    if not isinstance(exponent, int | float):
        return apply(op, named("Pow"), x, op.operand(exponent, op.working))
    # As in PyTorch, these are roots, which differ from powers at -0 and -inf.
    root = {0.5: "Sqrt", -0.5: "Rsqrt"}.get(exponent)
    if root:
        return apply(op, named(root), x)
    return apply(op, named("Pow"), x, op.builder.constant(exponent, op.working))


def _divide(op: Op, a: Any, b: Any, *, rounding_mode: str | None) -> Value:
    # A remainder magnifies the rounding of its divisor, so that must be PyTorch's.
    given = op.dtype if rounding_mode in ("remainder", "fmod") else op.working
    x, y = op.operand(a, op.working), op.operand(b, given).to(op.working)
    is_safe = x.is_float or (not isinstance(b, Value) and is_known(b != 0))
    require(is_safe, "it raises an error for a zero divisor")
    formulas: dict[str | None, Formula] = {
        None: operator.truediv,
        "trunc": lambda x, y: _rounding(_truncate)((x / y).to(op.dtype)),
        "floor": named("FloorDiv"),
        "remainder": named("FloorMod"),
        "fmod": named("Rem"),
    }
    return apply(op, formulas[rounding_mode], x, y)


rule("div.Tensor_mode div.Scalar_mode", ignores_strides=True)(_divide)
for _name, _mode in [
    ("floor_divide", "floor"),
    ("remainder.Tensor remainder.Scalar", "remainder"),
    ("fmod.Tensor fmod.Scalar", "fmod"),
]:
    rule(_name, ignores_strides=True)(functools.partial(_divide, rounding_mode=_mode))


@rule("clone lift_fresh_copy")
@rule("_to_copy prims::convert_element_type", ignores_strides=True)
def _convert(op: Op, x: Value, *_: object, **__: object) -> Value:
    # PyTorch wraps a float that a narrow integer cannot hold, where Ingot would saturate.
    is_narrowed = x.is_float and op.dtype in ("int8", "int16", "uint8")
    return apply(op, lambda x: x.to("int64") if is_narrowed else x, x)


@rule("copy_")
@rule("copy fill.Tensor", ignores_first=True)
def _copy(op: Op, _: object, source: Any, *__: object) -> Value:
    return _convert(
        op, source if isinstance(source, Value) else op.operand(source, op.dtype)
    ).expand(op.shape)
