"""Reductions, shapes and indexing under `ingot.jit` give NumPy's results, at several sizes."""

# RUN: %python %s

import itertools

import ingot
import numpy as np
from expectations import agrees, assert_same

random = np.random.default_rng(0)


def arrays(*shapes, dtype="float32"):
    return [(random.standard_normal(shape) * 3).astype(dtype) for shape in shapes]


def on_each(function, *shapes, dtype="float32"):
    agrees(function, *([x] for x in arrays(*shapes, dtype=dtype)), floor=30)


cubes = (2, 3, 4), (1, 1, 1), (5, 1, 37)
for axis, keep in (None, False), (1, True), ((0, -1), False):
    for dtype in "float32", "int16":
        reducers = np.sum, np.max, np.min, np.mean, np.var, np.std, np.any, np.all, np.linalg.norm
        on_each(
            lambda x, a=axis, k=keep, fs=reducers: [f(x, axis=a, keepdims=k) for f in fs],
            *cubes,
            dtype=dtype,
        )
on_each(
    lambda x: (x.prod(0), x.var(-1, ddof=1), x.sum(dtype="float64"), (x > 0).sum(), x.sum(())),
    *cubes,
)
(halves,) = arrays((3, 5000), dtype="float16")  # NumPy's own sum of their squares overflows.
exact = [f(halves.astype(float)).astype("float16") for f in (np.mean, np.sum, np.std)]
assert_same(ingot.jit(lambda x: [x.mean(), x.sum(), x.std()])(halves), exact, "float16", ulps=1)
for dtype in "float32", "uint8", "int8", "bool":
    on_each(
        lambda x: (
            x.argmax(),
            x.argmin(1),
            np.argmax(x, keepdims=True),
            x.argmin(-1, keepdims=True),
        ),
        *cubes,
        dtype=dtype,
    )
on_each(lambda x: (x.cumsum(), np.cumsum(x, -1), x.cumprod(0)), *cubes, dtype="int32")
on_each(lambda x: (x.sum(0), x.sum(1), x * 2, x.T), (0, 3), (3, 0))

on_each(
    lambda x: (x.T, x.mT, x.transpose(1, 0, 2), x.swapaxes(0, 1), np.moveaxis(x, 0, -1)), *cubes
)
on_each(lambda x: (x.reshape(-1, x.shape[-1]), x.reshape((x.shape[0], -1)), x.flatten()), *cubes)
on_each(
    lambda x: (np.expand_dims(x, (0, -1)), x[:1].squeeze(0), np.broadcast_to(x, (2, *x.shape))),
    *cubes,
)
on_each(
    lambda x: (np.concatenate([x, x > 0], 1), np.stack([x, -x], -1), np.flip(x, (0, 2))), *cubes
)
on_each(lambda x: np.split(x, 2, -1) + np.split(x, [1, 3]), (4, 6), (2, 2))
on_each(
    lambda x: (np.tril(x), np.triu(x, 1), x.clip(-1, 1), np.clip(x, None, 0), x.round()), *cubes
)
on_each(
    lambda x: (np.zeros_like(x), np.ones_like(x, "int8"), np.full_like(x, 7), x.astype(np.int32)),
    *cubes,
)
on_each(
    lambda x: (
        np.arange(x.shape[0], like=x),
        np.arange(x.shape[0], 1, -2, dtype="float32", like=x),
        np.zeros((2, 3), like=x),
        np.zeros_like(x, shape=(x.shape[0], 2)),
        np.ones(x.shape[0] + 1, "int8", like=x),
        np.full((2, x.shape[0]), 4, like=x),
    ),
    (1,),
    (6,),
)
on_each(lambda x: ((x * 1j).imag, (x + 2j).real, x.imag, (x * (1 + 1j)).var()), (5,))

bounds = None, -9, -2, 0, 3
for step in None, 2, -1, -3:
    slices = [slice(a, b, step) for a, b in itertools.product(bounds, bounds)]
    on_each(lambda x, parts=slices: [x[part] for part in parts], (0,), (1,), (2,), (7,))
on_each(
    lambda x: (x[0], x[-1, ..., 0], x[:, None, -1], x[..., None], x[0, 0, 0], x[None, ..., ::2]),
    *cubes,
)
on_each(lambda x: (x[: x.shape[0] // 2], x[x.shape[0] - 3 :], x[x.shape[0] - 1]), (1,), (2,), (8,))
picks = np.array([[0, -1], [1, -2]], np.int8)
agrees(
    lambda x, i: (x[i], x[:, i], x[0, i], x[..., i, None], np.take(x, i), x[[1, 0]]),
    [*arrays((2, 3, 4)), picks],
)

# Whatever the first call, later ones may broadcast in any way.
extents = list(itertools.product([(3, 20), (1, 20), (3, 1), (1, 1)], repeat=2))
for first in 0, 1, 6, 15:
    calls = [arrays(*pair) for pair in [extents[first], *extents]]
    agrees(lambda a, b: (a * b + a, (a - b).sum(-1), (a + b).max(0)), *calls, floor=30)
for shapes in ((3, 4), (4, 5)), ((4,), (4, 5)), ((3, 4), (4,)), ((4,), (4,)), ((2, 3, 4), (4, 5)):
    agrees(lambda a, b: (a @ b, np.dot(a, b), np.outer(a, b)), arrays(*shapes), floor=30)
agrees(lambda a, b: a @ b, arrays((2, 3, 4), (1, 4, 5)), arrays((1, 3, 4), (6, 4, 1)), floor=30)
