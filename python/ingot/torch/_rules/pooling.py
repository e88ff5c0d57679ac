"""Pooling over two axes, with each position of the window written out."""

import functools
import itertools
import math
import operator
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

from ingot._compiler import Size
from ingot.torch._meta import memory_order, require
from ingot.torch._rules.registry import Op, fixed, rule
from ingot.torch._value import Value, inverse

MOST_TAPS = 64


@dataclass(frozen=True)
class Sliding:
    """How windows slide along one axis, whose `extent` gives `count` of them."""

    axis: int
    extent: Size
    count: Size
    size: int
    step: int
    head: int
    dilation: int

    @property
    def span(self) -> int:
        return (self.size - 1) * self.dilation + 1

    def taps(self, x: Value, filler: float) -> list[Value]:
        """For each position in a window, that element of all windows."""
        padded = x.pad(self.axis, self.head, self.head + self.step - 1, filler)
        starts = range(0, self.span, self.dilation)
        return [padded.slice(self.axis, start, self.count, self.step) for start in starts]

    def covering(self, y: Value, filler: float) -> Iterator[tuple[int, Value]]:
        """For each element, the last window to start by it, then the one before, and so on."""
        reach = -(-self.span // self.step)
        starts = (self.extent + self.head - 1) // self.step + 1
        padded = y.pad(self.axis, reach - 1, reach, filler)
        for back in range(reach):
            windows = padded.slice(self.axis, reach - 1 - back, starts)
            shape, spread = windows.shape, windows.shape
            shape[self.axis] *= self.step
            spread.insert(self.axis + 1, Size(self.step))
            repeated = windows.unsqueeze(self.axis + 1).expand(spread).reshape(shape)
            yield back, repeated.slice(self.axis, self.head, self.extent)


def _slidings(op: Op, order: list[int], x: Any, y: Any, *attributes: Any) -> list[Sliding]:
    sizes, steps, heads, dilations = (
        list(x) * (2 // max(len(x), 1)) if isinstance(x, Sequence) else [x, x] for x in attributes
    )
    fixed(*sizes, *steps, *heads, *dilations)
    require(math.prod(sizes) <= MOST_TAPS, f"its window has over {MOST_TAPS} elements")
    size, first = op.builder.size, x.ndim - 2
    return [
        Sliding(order.index(axis), size(x.shape[axis]), size(y.shape[axis]), *rest)
        for axis, *rest in zip(
            (first, first + 1), sizes, steps or sizes, heads, dilations, strict=True
        )
    ]


@rule("max_pool2d_with_indices", ignores_strides=True)
def _max_pool(
    op: Op, x: Value, sizes: Any, steps: Any = (), heads: Any = 0, dilations: Any = 1, *_: object
) -> Any:
    """The first of equal maxima wins, but the last NaN."""
    order = memory_order(op.result[0])
    down, across = _slidings(
        op, order, op.examples[0], op.result[0], sizes, steps, heads, dilations
    )
    x = x.wide().permute(order)
    lowest = -math.inf if x.is_float else -(2 ** (int(x.dtype.split("int")[1]) - 1))
    lowest = 0 if x.dtype == "uint8" else lowest
    taps = [tap for row in down.taps(x, lowest) for tap in across.taps(row, lowest)]
    rows, columns = (
        [taps[0].positions(s.axis) * s.step + (i - s.head) for i in range(0, s.span, s.dilation)]
        for s in (down, across)
    )
    width = rows[0].count(across.extent)
    # With nothing above the lowest value, the first position outside the padding is the answer.
    row, column = (
        functools.reduce(lambda first, later: (first < 0).choose(later, first), positions)
        for positions in (rows, columns)
    )
    is_small = ((down.extent * across.extent).fixed() or 2**31) < 2**31
    dtype = "int32" if is_small else "int64"
    best, index = x.like(lowest), (row * width + column).to(dtype)
    for tap, (row, column) in zip(taps, itertools.product(rows, columns), strict=True):
        wins = (tap > best) | tap.ne(tap)
        best, index = wins.choose(tap, best), wins.choose((row * width + column).to(dtype), index)
    return best.permute(inverse(order)), index.permute(inverse(order))


@rule("max_pool2d_with_indices_backward", ignores_strides=True)
def _max_pool_backward(op: Op, dy: Value, _: object, *rest: Any) -> Value:
    """Each element collects from the windows that chose it, so nothing is scattered."""
    order = memory_order(op.result)
    down, across = _slidings(op, order, op.result, op.examples[0], *rest[:4])

    def candidates(y: Value, filler: float) -> list[Value]:
        rows = down.covering(y.permute(order), filler)
        return [part for _, row in rows for _, part in across.covering(row, filler)]

    slopes, indices = candidates(dy.wide(), 0), candidates(rest[-1], -1)
    row, column = indices[0].positions(down.axis), indices[0].positions(across.axis)
    own = row * row.count(across.extent) + column
    terms = (index.eq(own).choose(slope, 0) for slope, index in zip(slopes, indices, strict=True))
    total: Value = functools.reduce(operator.add, terms)
    return total.permute(inverse(order))


def _divisor(
    y: Value, slidings: list[Sliding], counts_padding: bool = True, given: int | None = None
) -> Value:
    if given is not None:
        fixed(given)
        return y.like(given)
    widths = []
    for sliding in slidings:
        start = y.positions(sliding.axis) * sliding.step - sliding.head
        margin = sliding.head if counts_padding else 0
        end = (start + sliding.size).call("Min", start.count(sliding.extent + margin))
        widths.append((end - start.call("Max", -margin)).to(y.dtype))
    return widths[0] * widths[1]


@rule("avg_pool2d", ignores_strides=True)
def _average_pool(
    op: Op, x: Value, sizes: Any, steps: Any = (), heads: Any = 0, _: bool = False, *rest: Any
) -> Value:
    require(x.is_float, "it has integers")
    order = memory_order(op.result)
    slidings = _slidings(op, order, op.examples[0], op.result, sizes, steps, heads, 1)
    y = x.wide().permute(order)
    for sliding in slidings:
        y = functools.reduce(operator.add, sliding.taps(y, 0))
    mean: Value = y / _divisor(y, slidings, *rest)
    return mean.permute(inverse(order))


@rule("avg_pool2d_backward", ignores_strides=True)
def _average_pool_backward(op: Op, dy: Value, _: object, *rest: Any) -> Value:
    order = memory_order(op.result)
    slidings = _slidings(op, order, op.result, op.examples[0], *rest[:3], 1)
    dx = dy.wide().permute(order)
    dx = dx / _divisor(dx, slidings, *rest[4:])
    for s in slidings:
        terms = []
        for back, window in s.covering(dx, 0):
            within = (window.positions(s.axis) + s.head).call("Rem", s.step) + back * s.step
            terms.append((within < s.size).choose(window, 0))
        dx = functools.reduce(operator.add, terms)
    return dx.permute(inverse(order))
