"""Calls one of Ingot's own ops on traced arrays."""

from typing import Any

import numpy as np

from ingot import _compiler
from ingot._active import active
from ingot._tracing import dtypes
from ingot._tracing.values import Traced, kind_of


def call_op(name: str, /, *operands: Any, **attributes: Any) -> Traced | tuple[Traced, ...]:
    """Arrays keep their types, and a Python number takes the one it would beside the first."""
    trace = active.trace
    if trace is None:
        raise TypeError(f"ingot.ops.{name} works only in a function under ingot.jit")
    kinds = [kind_of(operand) for operand in operands]
    first = [kind for kind in kinds if isinstance(kind, str)][:1]
    tensors = [
        trace.lift(operand, kind if isinstance(kind, str) else dtypes.common([*first, kind])).tensor
        for operand, kind in zip(operands, kinds, strict=True)
    ]
    plain = {key: np.asarray(value).tolist() for key, value in attributes.items()}
    results = tuple(map(trace.wrap, _compiler.call(name, tensors, plain)))
    return results[0] if len(results) == 1 else results
