"""Softmax and the normalising layers, forward and backward."""

import math
from typing import Any

from ingot.torch._meta import memory_order, require
from ingot.torch._rules.registry import Op, fixed, rule
from ingot.torch._value import Value, inverse, product

Parameter = Value | None


def _rows(x: Value) -> Value:
    return x.wide().with_rank(1)


@rule("_softmax")
def _softmax(op: Op, x: Value, axis: int, _: bool) -> Value:
    return _rows(x).call("Softmax", axis=[axis])


@rule("_safe_softmax")
def _safe_softmax(op: Op, x: Value, axis: int, *_: object, **__: object) -> Value:
    x = _rows(x.to(op.dtype))
    return x.reduce("max", [axis]).eq(-math.inf).choose(0, x.call("Softmax", axis=[axis]))


@rule("_log_softmax")
def _log_softmax(op: Op, x: Value, axis: int, _: bool) -> Value:
    return _rows(x).call("LogSoftmax", axis=[axis])


@rule("_softmax_backward_data")
def _softmax_backward(op: Op, dy: Value, y: Value, axis: int, _: object) -> Value:
    return _rows(dy).call("SoftmaxGradExt", _rows(y), 1, axis=[axis])


@rule("_log_softmax_backward_data")
def _log_softmax_backward(op: Op, dy: Value, y: Value, axis: int, _: object) -> Value:
    return _rows(y).call("LogSoftmaxGrad", _rows(dy), axis=[axis])


def _parameter(given: Parameter, x: Value, default: float, shape: Any) -> Value:
    return x.like(default, shape) if given is None else given.to(x.dtype).reshape(shape)


def _through_moments(q: Value, h: Value, rstd: Value, axes: Any) -> Value:
    """The gradient of x, from that of h = (x - mean) * rstd."""
    return rstd * (q - q.mean(axes) - h * (q * h).mean(axes))


@rule("native_layer_norm")
def _layer_norm(op: Op, x: Value, row: Any, gamma: Parameter, beta: Parameter, eps: float) -> Any:
    fixed(eps)
    x, first = x.wide(), x.rank - len(row)
    y, mean, variance = x.call_all(
        "LayerNorm",
        _parameter(gamma, x, 1, x.shape[first:]),
        _parameter(beta, x, 0, x.shape[first:]),
        begin_norm_axis=first,
        begin_params_axis=first,
        epsilon=float(eps),
    )
    return y, mean, (variance + eps).call("Rsqrt")


@rule("native_layer_norm_backward")
def _layer_norm_backward(
    op: Op, dy: Value, x: Value, row: Any, mean: Value, rstd: Value, gamma: Parameter, *_: object
) -> Any:
    dy, rstd, first = dy.wide(), rstd.wide(), x.rank - len(row)
    h = (x.wide() - mean.wide()) * rstd
    q = dy * _parameter(gamma, dy, 1, x.shape[first:])
    dx = _through_moments(q, h, rstd, range(first, x.rank))
    return dx, (dy * h).sum(range(first)), dy.sum(range(first))


def _channels_last(tensor: Any) -> list[int] | None:
    """The order of the axes in memory, if the channels are innermost."""
    order = memory_order(tensor)
    return order if order[-1] == 1 else None


@rule("_native_batch_norm_legit_functional", ignores_strides=True)
def _batch_norm(
    op: Op,
    x: Value,
    gamma: Parameter,
    beta: Parameter,
    mean: Parameter,
    variance: Parameter,
    is_training: bool,
    momentum: float,
    eps: float,
) -> Any:
    fixed(momentum, eps)
    order, channels = _channels_last(op.result[0]), [x.shape[1]]
    x = x.wide().permute(order or [])
    given = zip((gamma, beta, mean, variance), (1, 0, 0, 1), strict=True)
    parameters = [_parameter(tensor, x, default, channels) for tensor, default in given]
    y, *rest = x.call_all(
        "BatchNorm",
        *parameters,
        is_training=bool(is_training),
        momentum=float(momentum),
        epsilon=float(eps),
        format="NHWC" if order else "NCHW",
    )
    if not is_training:
        # A CPU returns no statistics, and a GPU those that it used.
        count = op.builder.size(op.result[1].numel())
        used = parameters[2], (parameters[3] + eps).call("Rsqrt")
        rest = [*(statistic.slice(0, 0, count) for statistic in used), *parameters[2:]]
    return [y.permute(inverse(order or [])), *rest[-4:]][: len(op.result)]


@rule("_native_batch_norm_legit_no_training", ignores_strides=True)
def _batch_norm_inference(op: Op, *arguments: Any) -> Any:
    x, gamma, beta, mean, variance, momentum, eps = arguments
    return _batch_norm(op, x, gamma, beta, mean, variance, False, momentum, eps)


@rule("_native_batch_norm_legit.no_stats", ignores_strides=True)
def _batch_norm_without_statistics(op: Op, *arguments: Any) -> Any:
    x, gamma, beta, is_training, momentum, eps = arguments
    require(is_training, "it has no statistics to use")
    return _batch_norm(op, x, gamma, beta, None, None, True, momentum, eps)


@rule("native_batch_norm_backward", ignores_strides=True)
def _batch_norm_backward(op: Op, dy: Value, x: Value, gamma: Parameter, *rest: Any) -> Any:
    mean, variance, batch_mean, batch_rstd, is_training, eps, _ = rest
    fixed(eps)
    order, channels = _channels_last(op.examples[1]), [x.shape[1]]
    dy, x = dy.wide().permute(order or []), x.wide().permute(order or [])
    statistics = (batch_mean, batch_rstd) if is_training else (mean, variance)
    dx, *sums = dy.call_all(
        "BatchNormGrad",
        x,
        *(_parameter(tensor, x, 1, channels) for tensor in (gamma, *statistics)),
        0,
        is_training=bool(is_training),
        epsilon=float(eps),
        format="NHWC" if order else "NCHW",
    )
    return dx.permute(inverse(order or [])), *sums


def _grouped(x: Value, groups: int) -> Value:
    batch, channels, *pixels = x.shape
    return x.wide().reshape([batch, groups, channels // groups, product(pixels)])


@rule("native_group_norm")
def _group_norm(op: Op, x: Value, gamma: Parameter, beta: Parameter, *rest: Any) -> Any:
    groups, eps = rest[-2:]
    fixed(groups, eps)
    x = _grouped(x, groups)
    mean, each = x.mean([2, 3]), [*x.shape[1:3], 1]
    rstd = ((x - mean).call("Square").mean([2, 3]) + eps).call("Rsqrt")
    y = (x - mean) * rstd * _parameter(gamma, x, 1, each) + _parameter(beta, x, 0, each)
    return y, mean, rstd


@rule("native_group_norm_backward")
def _group_norm_backward(
    op: Op, dy: Value, x: Value, mean: Value, rstd: Value, gamma: Parameter, *rest: Any
) -> Any:
    fixed(rest[-2])
    dy, x = _grouped(dy, rest[-2]), _grouped(x, rest[-2])
    mean, rstd = (tensor.wide().reshape([*x.shape[:2], 1, 1]) for tensor in (mean, rstd))
    h = (x - mean) * rstd
    q = dy * _parameter(gamma, x, 1, [*x.shape[1:3], 1])
    return _through_moments(q, h, rstd, [2, 3]), (dy * h).sum([0, 3]), dy.sum([0, 3])
