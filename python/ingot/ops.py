"""Ingot's composites and primitives, by the names that `ingot ops` lists, for `ingot.jit`.

`ops.Softmax(x, axis=-1)` gives an array, and an op with several outputs gives a tuple.
"""

import functools
from collections.abc import Callable
from typing import Any


def __getattr__(name: str) -> Callable[..., Any]:
    if not name[:1].isupper():
        raise AttributeError(f"ingot.ops has no {name!r}; an op's name starts with a capital")
    from ingot._tracing.composites import call_op

    return functools.partial(call_op, name)
