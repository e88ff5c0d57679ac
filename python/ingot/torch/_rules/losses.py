"""The negative log likelihood, which is the second half of a cross entropy."""

from typing import Any

from ingot.torch._rules.indexing import pick
from ingot.torch._rules.registry import Op, rule
from ingot.torch._value import Value

NONE, MEAN = 0, 1


def _targets(
    op: Op, x: Value, target: Value, weights: Value | None, ignored: Any
) -> tuple[Value, Value, Value]:
    """For each row, as columns: whether it counts, its class, and its weight."""
    target = target.to("int64").reshape([x.shape[0], 1])
    counts = target.ne(op.operand(ignored, "int64"))
    classes = counts.choose(target, 0)
    weight = x.like(1) if weights is None else weights.to(x.dtype).gather(classes)
    return counts, classes, counts.choose(weight, 0)


@rule("nll_loss_forward")
def _nll_loss(
    op: Op, x: Value, target: Value, weights: Value | None, reduction: int, ignored: Any
) -> tuple[Value, Value]:
    rows = x.with_rank(2)
    counts, classes, weight = _targets(op, rows.wide(), target, weights, ignored)
    losses = counts.choose(-pick(rows, 1, classes).wide() * weight, 0)
    if reduction == NONE and x.rank == 2:
        return losses, losses.like(0)
    total = weight.sum([0])
    return losses.sum([0]) / total if reduction == MEAN else losses.sum([0]), total


@rule("nll_loss_backward")
def _nll_loss_backward(op: Op, dy: Value, x: Value, target: Value, *rest: Any) -> Value:
    weights, reduction, ignored, total = rest
    rows = x.with_rank(2).wide()
    counts, classes, weight = _targets(op, rows, target, weights, ignored)
    dy = dy.wide().flat().unsqueeze(1)
    slope = -weight * (dy / total.wide() if reduction == MEAN else dy)
    return (counts & rows.positions(1).eq(classes)).choose(slope, 0)
