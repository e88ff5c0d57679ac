"""The forms that apply an op to each tensor of a list. Ingot then shares launches among them."""

from collections.abc import Callable
from typing import Any

import torch

from ingot.torch._rules import creation, pointwise, reductions  # noqa: F401
from ingot.torch._rules.registry import RULES, Op, overload, rule

SAME_NAME = (
    "abs neg sqrt rsqrt reciprocal exp log sigmoid tanh sign addcmul addcdiv maximum minimum"
)
SINGLE = {name: name for name in [*SAME_NAME.split(), "clamp_min", "clamp_max", "copy", "max"]}
SINGLE |= {name: f"{name}.Tensor" for name in ("add", "sub", "mul", "div", "lerp")}
SINGLE |= {"pow": "pow.Tensor_Tensor", "zero": "zeros_like"}


def _for_each(build: Callable[..., Any]) -> Callable[..., Any]:
    def each(op: Op, *arguments: Any, **keywords: Any) -> list[Any]:
        def at(i: int, given: Any) -> list[Any]:
            return [x[i] if isinstance(x, list | tuple) else x for x in given]

        return [
            build(Op(op.builder, result, at(i, op.examples)), *at(i, arguments), **keywords)
            for i, result in enumerate(op.result)
        ]

    return each


for _name, _single in SINGLE.items():
    _build = RULES[overload(_single)].build
    for _variant in getattr(torch.ops.aten, f"_foreach_{_name}").overloads():
        has_factors_in_one_tensor = _name.startswith("addc") and _variant == "Tensor"
        if not _variant.endswith("out") and not has_factors_in_one_tensor:
            rule(f"_foreach_{_name}.{_variant}")(_for_each(_build))


@rule("_foreach_norm.Scalar")
def _norms(op: Op, tensors: Any, order: Any = 2, _: object = None) -> list[Any]:
    norms: list[Any] = _for_each(reductions.vector_norm)(op, tensors, order)
    return norms
