"""Matrix products, and attention as two of them around a softmax."""

import math
from typing import Any

from ingot.torch._meta import is_known, require
from ingot.torch._rules.registry import Op, rule
from ingot.torch._value import Value


@rule("mm bmm")
def _product(op: Op, a: Value, b: Value) -> Value:
    return a.wide() @ b.wide()


@rule("addmm baddbmm")
def _product_with_term(
    op: Op, term: Value, a: Value, b: Value, beta: Any = 1, alpha: Any = 1
) -> Value:
    scaled: Value = _product(op, a, b) * op.operand(alpha, op.working)
    if is_known(beta == 0):  # Then not even a NaN in the term counts.
        return scaled
    return scaled + term.wide().expand(op.shape) * op.operand(beta, op.working)


def _for_all_heads(x: Value, queries: Value) -> Value:
    """Keys or values that a group of heads shares."""
    batch, groups, *rest = x.shape
    heads = queries.shape[1]
    if groups == heads:
        return x.wide()
    spread = x.wide().unsqueeze(2).expand([batch, groups, heads // groups, *rest])
    return spread.reshape([batch, heads, *rest])


def _for_each_group(x: Value, shared: Value) -> Value:
    batch, groups, *rest = shared.shape
    return (
        x
        if x.shape[1] == groups
        else x.reshape([batch, groups, x.shape[1] // groups, *rest]).sum([2])
    )


def _scale(op: Op, q: Value, scale: Any) -> Value:
    return q.count(q.shape[-1]).call("Rsqrt") if scale is None else op.operand(scale, q.dtype)


def _scores(q: Value, k: Value, scale: Value, mask: Value | None, is_causal: bool) -> Any:
    """Also gives whether each query is barred from every key; None if none can be."""
    scores, barred = (q @ k.swap()) * scale, None
    if mask is not None:
        require(mask.is_float, "its mask is not a float")
        barred = mask.wide().with_rank(4)
        scores = scores + barred.expand(scores.shape)
    if is_causal:
        is_past = scores.positions(3) <= scores.positions(2)
        scores = is_past.choose(scores, -math.inf)
        barred = None if barred is None else is_past.choose(barred, -math.inf)
    return scores, None if barred is None else barred.reduce("max", [3]).eq(-math.inf)


@rule("_scaled_dot_product_flash_attention_for_cpu")
def _attention(
    op: Op,
    q: Value,
    k: Value,
    v: Value,
    dropout: float = 0,
    is_causal: bool = False,
    attn_mask: Value | None = None,
    scale: Any = None,
) -> Any:
    require(is_known(dropout == 0), "it has dropout")
    q = q.wide()
    scores, is_barred = _scores(q, _for_all_heads(k, q), _scale(op, q, scale), attn_mask, is_causal)
    result = scores.call("Softmax", axis=[3]) @ _for_all_heads(v, q)
    most = scores.reduce("max", [3])
    log_sum = most + (scores - most).call("Exp").sum([3]).call("Log")
    return [x if is_barred is None else is_barred.choose(0, x) for x in (result, log_sum)]


@rule("_scaled_dot_product_flash_attention_for_cpu_backward")
def _attention_backward(
    op: Op, *arguments: Any, attn_mask: Value | None = None, scale: Any = None
) -> Any:
    dy, q, k, v, y, log_sum, dropout, is_causal = arguments
    require(is_known(dropout == 0), "it has dropout")
    dy, q = dy.wide(), q.wide()
    keys, factor = _for_all_heads(k, q), _scale(op, q, scale)
    shares = (_scores(q, keys, factor, attn_mask, is_causal)[0] - log_sum.unsqueeze(3)).call("Exp")
    slopes = shares * (dy @ _for_all_heads(v, q).swap() - (dy * y.wide()).sum([3])) * factor
    return (
        slopes @ keys,
        _for_each_group(slopes.swap() @ q, k),
        _for_each_group(shares.swap() @ dy, v),
    )
