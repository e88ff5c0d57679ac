"""Refuses the changes to a function's arguments that its compiled code would not repeat."""

from collections.abc import Callable
from typing import Any

from ingot._tracing.values import Symbolic
from ingot._trees import rebuild


def leaves_of(tree: Any) -> dict[str, Any]:
    leaves: dict[str, Any] = {}
    rebuild(tree, lambda leaf, path: leaves.setdefault(path, leaf))
    return leaves


def call_without_effects(function: Callable[..., Any], args: Any, kwargs: Any) -> Any:
    before = leaves_of((args, kwargs))
    objects = [
        (vars(leaf), rebuild(vars(leaf), lambda value, _: value))
        for leaf in before.values()
        if not isinstance(leaf, Symbolic) and type(getattr(leaf, "__dict__", None)) is dict
    ]
    result = function(*args, **kwargs)

    after = leaves_of((args, kwargs))
    if after.keys() != before.keys() or any(after[path] is not before[path] for path in before):
        raise TypeError(
            "ingot.jit cannot replace an item of a list or a dict that it is given: "
            "write to the array, as in params[name][...] = value, or return the new one"
        )
    for attributes, saved in objects:
        if any(isinstance(leaf, Symbolic) for leaf in leaves_of(attributes).values()):
            attributes.clear()
            attributes.update(saved)
            raise TypeError("ingot.jit cannot store what it computes in an object: return it")
    return result
