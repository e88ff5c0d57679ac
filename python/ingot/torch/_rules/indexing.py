"""Ops that follow indices. One that is out of range fails the call."""

from collections.abc import Sequence
from typing import Any

from ingot._compiler import Size
from ingot.torch._meta import is_known, require
from ingot.torch._rules.registry import Op, rule
from ingot.torch._value import Value, inverse, product


def _flat_index(indices: Sequence[Value], extents: Sequence[Size]) -> Value:
    """The position in row-major order, or -1 if any index is outside its axis."""
    flat, inside = indices[0], None
    for axis, (index, extent) in enumerate(zip(indices, extents, strict=True)):
        fits = (index >= 0) & (index < index.count(extent))
        inside = fits if inside is None else inside & fits
        flat = flat * index.count(extent) + index if axis else flat
    assert inside is not None
    return inside.choose(flat, -1)


def _along(x: Value, axis: int, index: Value) -> Value:
    x, index = x.with_rank(1), index.to("int64").with_rank(1)
    indices = [index.positions(other) for other in range(x.rank)]
    indices[axis] = index
    return _flat_index(indices, x.shape)


def _add_rows(x: Value, rows: Value, updates: Value) -> Value:
    """`x` is a matrix. Sums are kept in at least float32."""
    count = product(rows.shape)
    updates = updates.to(x.dtype).wide().reshape([count, x.shape[1]])
    return x.wide().call("TensorScatterAdd", rows.reshape([count, 1]), updates)


def pick(x: Value, axis: int, index: Value) -> Value:
    return x.flat().gather(_along(x, axis, index))


@rule("gather")
def _gather(op: Op, x: Value, axis: int, index: Value, **_: object) -> Value:
    require(index.rank == x.rank or index.rank + x.rank == 1, "its index has another rank")
    return pick(x, axis, index)


@rule("scatter_add")
def _scatter_add(op: Op, x: Value, axis: int, index: Value, source: Value) -> Value:
    require(index.rank == x.rank == source.rank > 0, "its tensors differ in rank")
    for other, extent in enumerate(index.shape):
        source = source.slice(other, 0, extent)
    return _add_rows(x.flat().unsqueeze(1), _along(x, axis, index), source)


@rule("embedding")
def _embedding(op: Op, table: Value, index: Value, *_: object) -> Value:
    return table.gather(index)


@rule("embedding_dense_backward")
def _embedding_backward(
    op: Op, dy: Value, index: Value, _: object, padding: Any, by_frequency: bool
) -> Value:
    rows = index.to("int64").flat()
    dy = dy.wide().reshape([rows.shape[0], op.shape[1]])
    if by_frequency:
        counts = _add_rows(dy.like(0, [op.shape[0], 1]), rows, dy.like(1, rows.shape))
        dy = dy / counts.gather(rows)
    if not is_known(padding == -1):
        dy = rows.eq(op.operand(padding, "int64")).unsqueeze(1).choose(0, dy)
    return _add_rows(dy.like(0, op.shape), rows, dy)


@rule("index_select")
def _index_select(op: Op, x: Value, axis: int, index: Value) -> Value:
    return x.with_rank(1).gather(index.flat(), axis)


@rule("index_add")
def _index_add(op: Op, x: Value, axis: int, index: Value, source: Value, alpha: Any = 1) -> Value:
    x, source = x.with_rank(1).swap(0, axis), source.with_rank(1).swap(0, axis).wide()
    matrix = x.wide().reshape([x.shape[0], product(x.shape[1:])])
    updates = source * op.operand(alpha, source.dtype)
    return _add_rows(matrix, index.flat(), updates).reshape(x.shape).swap(0, axis)


class _Selection:
    """Tensors of indices for some axes. Their shape replaces those, or leads if they lie apart."""

    def __init__(self, x: Value, indices: Sequence[Value | None]) -> None:
        given = {axis: index for axis, index in enumerate(indices) if index is not None}
        require(all(x.dtype in ("int32", "int64") for x in given.values()), "it takes a mask")
        axes, shape = list(given), x.shape
        others = [axis for axis in range(x.rank) if axis not in given]
        self.order = axes + others
        self.place = axes[0] if axes[-1] - axes[0] < len(axes) else 0
        self.row = [shape[axis] for axis in others]
        self.extents = [shape[axis] for axis in axes]
        wide = [index.to("int64") for index in given.values()]
        pairs = zip(wide, self.extents, strict=True)
        wrapped = [(i < 0).choose(i + i.count(extent), i) for i, extent in pairs]
        self.rows = _flat_index(wrapped, self.extents)


@rule("index.Tensor _unsafe_index.Tensor")
def _index(op: Op, x: Value, indices: list[Value | None]) -> Value:
    selection = _Selection(x, indices)
    place, count = selection.place, len(selection.extents)
    before, after = selection.row[:place], selection.row[place:]
    order = selection.order[count:]
    order[place:place] = selection.order[:count]
    merged = x.permute(order).reshape([*before, product(selection.extents), *after])
    return merged.gather(selection.rows, place)


@rule("index_put _unsafe_index_put")
def _index_put(
    op: Op, x: Value, indices: list[Value | None], values: Value, accumulates: bool = False
) -> Value:
    mask = indices[0]
    if len(indices) == 1 and mask is not None and mask.dtype == "bool" and values.rank == 0:
        mask = mask.reshape([*mask.shape, *[1] * (x.rank - mask.rank)])
        return mask.choose((x.wide() + values.wide() if accumulates else values).to(x.dtype), x)
    require(accumulates, "Ingot scatters sums only")
    selection = _Selection(x, indices)
    place, rank, row = selection.place, selection.rows.rank, selection.row
    values = values.expand([*row[:place], *selection.rows.shape, *row[place:]])
    axes = list(range(values.rank))
    values = values.permute(axes[place : place + rank] + axes[:place] + axes[place + rank :])
    moved = x.permute(selection.order)
    matrix = moved.reshape([product(selection.extents), product(row)])
    summed = _add_rows(matrix, selection.rows, values).reshape(moved.shape)
    return summed.permute(inverse(selection.order))
