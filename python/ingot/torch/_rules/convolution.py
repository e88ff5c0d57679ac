"""Convolutions with the channels last. Both gradients are convolutions too."""

import itertools
from typing import Any

from ingot._compiler import Size
from ingot.torch._meta import require
from ingot.torch._rules.registry import Op, fixed, rule
from ingot.torch._value import Value, inverse


def _channels_last(x: Value) -> list[int]:
    return [0, *range(2, x.rank), 1]


def _read_attributes(w: Value, *given: Any) -> list[list[int]]:
    """The strides, the padding and the dilations, with one of each for every axis."""
    *lists, is_transposed, _, groups = given
    fixed(groups, *itertools.chain(*lists))
    require(groups == 1 and not is_transposed, "it is grouped or transposed")
    return [list(numbers) * ((w.rank - 2) // len(numbers)) for numbers in lists]


def _correlate(x: Value, w: Value, **attributes: Any) -> Value:
    return x.call("Conv", w, format="NHWC", **attributes)


def _fit(x: Value, axis: int, head: int, length: Size) -> Value:
    """`length` elements, from `head` before the first on. Those outside are zeros."""
    cut, head = max(-head, 0), max(head, 0)
    kept = (x.shape[axis] - cut).min(length - head).max(0)
    return x.slice(axis, cut, kept).pad(axis, head, length - head - kept)


@rule("convolution")
def _convolution(op: Op, x: Value, w: Value, bias: Value | None, *rest: Any) -> Value:
    steps, heads, dilations = _read_attributes(w, *rest)
    order = _channels_last(x)
    x, w = x.wide().permute(order), w.wide().permute(order)
    y = _correlate(x, w, strides=steps, pads=heads * 2, dilations=dilations)
    return (y if bias is None else y + bias.wide()).permute(inverse(order))


def _input_gradient(dy: Value, w: Value, shape: list[Size], attributes: list[list[int]]) -> Value:
    """Positions that lie alike between two strides meet the same taps, and are one convolution."""
    sizes = [size.fixed() or 0 for size in w.shape[1:-1]]
    require(all(sizes), "its filter has a symbolic size")
    steps, heads, dilations = attributes
    require(max(steps) == 1 or max(dilations) == 1, "it has both a stride and a dilation")
    counts = [(n + (step - 1)) // step for n, step in zip(shape[1:-1], steps, strict=True)]
    whole = [shape[0], *counts, shape[-1]]

    def along(axis: int, dy: Value, w: Value) -> Value:
        if axis > len(sizes):
            return _correlate(dy, w.swap(0, -1), dilations=dilations)
        size, step, head, dilation = (x[axis - 1] for x in (sizes, steps, heads, dilations))
        phases = []
        for phase in range(step):
            shift, first = divmod(phase + head, step)
            if taps := range(first, size, step):
                reach = (len(taps) - 1) * dilation
                padded = _fit(dy, axis, reach - shift, counts[axis - 1] + reach)
                phases.append(along(axis + 1, padded, w.slice(axis, taps[-1], len(taps), -step)))
            else:
                phases.append(dy.like(0, whole[: axis + 1] + shape[axis + 1 :]))
        first_phase, *others = (part.unsqueeze(axis + 1) for part in phases)
        merged = first_phase.concat(others, axis + 1)
        merged = merged.reshape([*whole[:axis], whole[axis] * step, *shape[axis + 1 :]])
        return merged.slice(axis, 0, shape[axis])

    return along(1, dy, w)


def _weight_gradient(dy: Value, x: Value, sizes: list[Size], attributes: list[list[int]]) -> Value:
    """The batch takes the place of the channels, and dy that of the filter."""
    steps, _, dilations = attributes
    x = x.swap(0, -1)
    for axis, (size, step, head, dilation) in enumerate(zip(sizes, *attributes, strict=True), 1):
        x = _fit(x, axis, head, (size - 1) * dilation + (dy.shape[axis] - 1) * step + 1)
    return _correlate(x, dy.swap(0, -1), strides=dilations, dilations=steps).swap(0, -1)


@rule("convolution_backward")
def _convolution_backward(op: Op, dy: Value, x: Value, w: Value, _: object, *rest: Any) -> Any:
    attributes, order = _read_attributes(w, *rest[:-1]), _channels_last(x)
    dy, x, w = (tensor.wide().permute(order) for tensor in (dy, x, w))
    dx = _input_gradient(dy, w, x.shape, attributes).permute(inverse(order))
    dw = _weight_gradient(dy, x, w.shape[1:-1], attributes).permute(inverse(order))
    return dx, dw, dy.sum(range(dy.rank - 1))
