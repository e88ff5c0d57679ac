"""Sums, extremes, norms and moments over axes, and running sums."""

import math
from collections.abc import Sequence
from typing import Any

from ingot.torch._meta import memory_order
from ingot.torch._rules.registry import Op, fixed, rule
from ingot.torch._value import Value, inverse, product

Axes = Sequence[int] | int | None


def axes_of(x: Value, axes: Axes) -> list[int]:
    """None, like an empty list, stands for all."""
    listed = [axes] if isinstance(axes, int) else axes
    return sorted(axis % x.rank for axis in listed) if listed and x.rank else list(range(x.rank))


def _reduce(op: Op, how: str, x: Value, axes: Axes) -> Value:
    """In the operand's order of axes, so that a kernel's loops follow memory."""
    order = memory_order(op.examples[0])
    places = sorted(order.index(axis) for axis in axes_of(x, axes))
    stored = x.permute(order)
    reduced = stored.mean(places) if how == "mean" else stored.reduce(how, places)
    return reduced.permute(inverse(order))


def _register(names: str, how: str) -> None:
    @rule(names, ignores_strides=True)
    def build(op: Op, x: Value, axes: Axes = None, *_: object, **__: object) -> Value:
        x = x.to(op.dtype)
        is_logic = op.dtype == "bool"
        kind = {"sum": "max", "prod": "min"}.get(how, how) if is_logic else how
        return _reduce(op, kind, x if is_logic else x.wide(), axes)


_register("sum sum.dim_IntList", "sum")
_register("mean mean.dim", "mean")
_register("prod prod.dim_int", "prod")
_register("amax max", "max")
_register("amin min", "min")


def _logic(names: str, how: str) -> None:
    @rule(names, ignores_strides=True)
    def build(op: Op, x: Value, axes: Axes = None, *_: object) -> Value:
        return x.to("bool") if axes == [] else _reduce(op, how, x.to("bool"), axes)


_logic("any any.dim any.dims", "max")
_logic("all all.dim all.dims", "min")


@rule("linalg_vector_norm", ignores_strides=True)
def vector_norm(
    op: Op, x: Value, order: float = 2, axes: Axes = None, *_: object, **__: object
) -> Value:
    fixed(order)
    x = x.to(op.working)
    if order == 2:
        return _reduce(op, "sum", x * x, axes).call("Sqrt")
    if order == 0:
        return _reduce(op, "sum", x.ne(0).to(x.dtype), axes)
    if math.isinf(order):
        return _reduce(op, "max" if order > 0 else "min", abs(x), axes)
    return _reduce(op, "sum", abs(x).call("Pow", order), axes).call("Pow", 1 / order)


@rule("var_mean.correction", ignores_strides=True)
def _var_mean(op: Op, x: Value, axes: Axes = None, correction: Any = None, **_: object) -> Any:
    x = x.wide()
    mean = _reduce(op, "mean", x, axes)
    count = x.count(product(x.shape[axis] for axis in axes_of(x, axes)))
    freedom = count - op.operand(1 if correction is None else correction, x.dtype)
    return _reduce(op, "sum", (x - mean).call("Square"), axes) / freedom.call("Max", 0), mean


@rule("var.correction", ignores_strides=True)
def _var(op: Op, *arguments: Any, **keywords: Any) -> Any:
    return _var_mean(op, *arguments, **keywords)[0]


def _extreme(how: str) -> None:
    def find(op: Op, x: Value, axis: int | None = None, *_: object) -> tuple[Value, Value]:
        x, axis = (x.flat(), 0) if axis is None or x.rank == 0 else (x, axis)
        best = x.wide().reduce(how, [axis])
        wins = x.wide().eq(best) | x.ne(x)
        positions = x.positions(axis)
        return best, wins.choose(positions, positions.count(x.shape[axis])).reduce("min", [axis])

    rule(f"{how}.dim")(find)
    rule(f"arg{how}")(lambda *arguments: find(*arguments)[1])


_extreme("max")
_extreme("min")


@rule("cumsum")
def _cumsum(op: Op, x: Value, axis: int, **_: object) -> Value:
    return x.to(op.dtype).wide().with_rank(1).scan("sum", axis)
