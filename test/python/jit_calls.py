"""What `ingot.jit` compiles and when, what it writes in place, and what it refuses."""

# RUN: %python %s %t

import json
import math
import os
import weakref
from collections import namedtuple

import ingot
import numpy as np
from command_line import enter_scratch_folder
from expectations import agrees, assert_same, raises
from ingot import ops

enter_scratch_folder()
random = np.random.default_rng(0)
x, y = random.standard_normal((2, 3, 4), np.float32)
traces = []


@ingot.jit
def scaled_sum(values, scale, axis=-1):
    """Its own words."""
    traces.append(values.ndim)
    return (values * scale).sum(axis)


for shape, scale in ((3, 4), 2.0), ((1, 1), 0.5), ((0, 7), 3.0), ((200, 200), -1.0):
    values = np.ones(shape, np.float32)
    assert_same(scaled_sum(values, scale), (values * scale).sum(-1), "any size")
assert traces == [2] and scaled_sum.__doc__ == "Its own words."
for _ in range(2):
    scaled_sum(x[0], 2.0), scaled_sum(x.astype(float), 2.0), scaled_sum(x, 2.0, axis=0)
assert traces == [2, 1, 2, 2]

scaled_sum.compile(x, 2.0).save("sum.ingot")
loaded = ingot.load("sum.ingot")
assert loaded.inputs[0].shape == ("values.shape[0]", "values.shape[1]")
assert_same(loaded(values=y, scale=3.0), [(y * 3).sum(-1)], "saved", floor=9)

# Containers, constants, captured arrays, methods, and one traced function inside another.
Pair = namedtuple("Pair", "first second")
table = np.arange(4, dtype=np.float32)


class Layer:
    @ingot.jit
    def apply(self, pair, *more, weights):
        total = scaled_sum(pair.first + table, weights["scale"]) + more[0][:, 0]
        return {"total": total, "both": Pair(pair.second, [total, "text", None, 3])}


layer = Layer()
for _ in range(2):
    result = layer.apply(Pair(x, y), y, weights={"scale": 2.0})
    assert_same(result["total"], ((x + table) * 2).sum(-1) + y[:, 0], "nested", floor=30)
    assert result["both"].second == [result["total"], "text", None, 3]
    assert (result["both"].first == y).all() and not np.shares_memory(result["both"].first, y)
alive = weakref.ref(layer)
del layer
assert alive() is None and not Layer.apply._compiled

# What the function finds elsewhere is compiled in whole, as it was.
frozen = ingot.jit(lambda a: a * table + ops.ReLU(table * 2))
before = frozen(x)
table += 1
assert_same(frozen(x), before, "captured", ulps=0)


def reused_constant(a):
    scale = np.ones(4, np.float32)
    product = a * scale
    scale *= 10
    return product + scale


def rank_zero(a, single):
    total = alias = np.zeros_like(a, shape=())
    alias += a.sum()
    alias += np.float64(1.5)
    old = single[()]
    single += 1
    return total, old


def sizes_and_floats(a, small, rate):
    n = small.shape[0]
    return (
        a * n**-1 + a * 2 ** -a.shape[0] + a * (a.shape[0] // (a.shape[1] - 6)),
        a * ((rate > 0) + (rate > 1)) * ((rate > 0) & (rate < 9)) * ((rate > 0) * 0.5),
        [(small < n).sum(), small == -1, np.clip(small, -1, n), small.clip(3, 300)],
        [isinstance(rate, float), isinstance(a, np.ndarray), np.isscalar(a.sum()), np.isscalar(n)],
    )


def differences(result, i):
    result += 1
    picked = result[i, -i] + result[i]
    for _ in range(12):
        result = result[1:] - result[:-1]
    return result, picked


agrees(reused_constant, [x], floor=9)
agrees(rank_zero, [x, np.array(2, np.float32)], floor=9)
agrees(sizes_and_floats, [x, np.arange(260).astype(np.uint8), 2.0])
agrees(
    differences,
    [np.arange(60).reshape(15, 4) ** 3, np.int64(1)],
    [np.ones((3, 4), int), np.int64(2)],
)
decayed, rate, rows = ingot.jit(lambda a, r: (a * r, r * 0.5, a.shape[0]))(x, 3.0)
assert (decayed.dtype, type(rate), rate, type(rows), rows) == (np.float32, float, 1.5, int, 3)


def momentum(weight, velocity, gradient, rate):
    velocity *= 0.9
    velocity += gradient
    weight -= rate * velocity
    return weight


def rebinding(a):
    total = a.sum()
    before = total
    total += 1
    alias = b = a + 1
    b *= 2
    a[...] = a[::-1]
    np.negative(a, out=a)
    a[:] += 1
    return before, total, alias


agrees(momentum, [x, y, x * y, 0.1], [x, y, x[0], 0.5], floor=1)
agrees(rebinding, [x], floor=9)
weight = x.copy()
assert ingot.jit(momentum)(weight, y.copy(), x, 0.1) is weight


def layer_norm(values, gamma):
    normal, mean, _ = ops.LayerNorm(values, gamma, gamma, begin_norm_axis=-1, begin_params_axis=-1)
    return ops.Softmax(ops.ReLU(normal), axis=(1,)) * ops.Erf(mean) + ops.Max(values, 0)


normal = np.maximum((x - x.mean(-1, keepdims=True)) / x.std(-1, keepdims=True) * y[0] + y[0], 0)
erf = np.vectorize(math.erf)(x.mean(-1, keepdims=True)).astype(np.float32)
expected = np.exp(normal) / np.exp(normal).sum(1, keepdims=True) * erf + np.maximum(x, 0)
for target in "cpu", "cuda-sim":
    assert_same(ingot.jit(target=target)(layer_norm)(x, y[0]), expected, target, floor=4)


@ingot.jit
def residual_norm(values, bias, residual, mask):
    total = (values + bias + residual) * mask
    normal = total / np.sqrt((total * total).mean(-1, keepdims=True)) * bias
    return ops.LayerNorm(normal, bias, bias, begin_norm_axis=-1, begin_params_axis=-1)[0]


# Sizes that meet are taken to be one size, so broadcasting does not cut a kernel in two.
arguments = x, y[0], y, x[:, :1]
assert len(json.loads(residual_norm.explain(*arguments, format="json"))["kernels"]) == 1
shapes = [spec.shape for spec in residual_norm.compile(*arguments).inputs]
rows, columns = shapes[0]
assert shapes == [(rows, columns), (columns,), (rows, columns), (rows, 1)]

# All of it is compiled at the first call.
os.environ |= {"INGOT_CACHE_DIR": "cache", "INGOT_CACHE_BYTES": ""}
residual_norm(*arguments)
entries = os.listdir("cache")
residual_norm(x[:1], y[0], y, x)
assert os.listdir("cache") == entries

halves = ingot.jit(lambda a: a.astype("bfloat16") * 2)(x)
assert (halves.dtype, ingot.jit(lambda a: a / 2)(halves).dtype) == ("bfloat16", "bfloat16")
np.testing.assert_allclose(np.asarray(halves), x * 2, rtol=2**-8)


def stale_view(a):
    view = a.T
    a += 1
    return view * 2


def write_part(a):
    a[0] = 1


def write_view(a):
    view = a.reshape(-1)
    view += 1


def replace_item(items):
    items[0] = items[0] + 1
    return items[0]


def write_row(a, i):
    row = a[i]
    row += 1


def store(a, holder):
    holder.state = [a + 1]
    return a


def growing_size(a):
    for _ in range(40):
        a = a[a.shape[0] // 3 : a.shape[0] - 2]
    return a


def narrow(a):
    a += 0.5


for kind, words, function, arguments in [
    (TypeError, "numpy.where", lambda a: a if a.sum() > 0 else -a, [x]),
    (TypeError, "no value yet", lambda a: a if a.shape[0] == 3 else -a, [x]),
    (TypeError, "no value yet", lambda a: a / math.sqrt(a.shape[0]), [x]),
    (TypeError, "no value yet", lambda a: sum(a), [x]),
    (TypeError, "no value yet", lambda a: np.asarray(a), [x]),
    (TypeError, "does not support numpy.median", lambda a: np.median(a), [x]),
    (TypeError, "numpy.add.reduce", lambda a: np.add.reduce(a), [x]),
    (TypeError, "keyword argument 'where'", lambda a: np.sum(a, where=a > 0), [x]),
    (TypeError, "indices must be integers", lambda a: a[a + 1], [x]),
    (TypeError, "give squeeze an axis", lambda a: a.squeeze(), [x]),
    (TypeError, "since been written", stale_view, [x]),
    (TypeError, "only to a whole array", write_part, [x]),
    (TypeError, "only to a whole array", write_view, [x]),
    (TypeError, "only to a whole array", write_row, [x, np.int64(1)]),
    (TypeError, "no value yet", lambda a: a * (a.shape[0] in {3, 4}), [x]),
    (TypeError, "cannot store what it computes", store, [x, Layer()]),
    (TypeError, "returns an array or writes to one", lambda a: None, [x]),
    (TypeError, "MaskedArray", lambda a: a + np.ma.masked_less(y, 0), [x]),
    (ValueError, "negative integer powers", lambda a: a**-1, [np.arange(3)]),
    (ValueError, "past the limit", growing_size, [x]),
    (ValueError, "overlaps", lambda a, b: np.add(a, b, out=a), [x, x[::-1]]),
    (TypeError, "cannot replace an item", replace_item, [[x]]),
    (TypeError, "cannot store the float64 of add in int64", narrow, [np.arange(3)]),
    (TypeError, "unhashable", lambda a, b: a, [x, {1}]),
    (TypeError, "does not support the type", lambda a: a, [np.array(["text"])]),
    (TypeError, "not object", lambda a: (a, object()), [x]),
    (AttributeError, "ndarray.tolist", lambda a: a.tolist(), [x]),
    (OverflowError, "300", lambda a: a + 300, [np.ones(2, np.uint8)]),
    (ValueError, "no primitive or composite", lambda a: ops.Softmin(a), [x]),
    (ValueError, "has no attribute 'dim'", lambda a: ops.Softmax(a, dim=0), [x]),
    (ValueError, "b.shape[1] = 3", lambda a, b: a + b, [x, y[:, :3]]),
    (ValueError, "MatMul", lambda a, b: a @ b, [x, y]),
    (ValueError, "Slice", lambda a: a[3], [x]),
    (ValueError, "Slice", lambda a: a[-4], [x]),
    (ValueError, "Reshape", lambda a: np.split(a, 2), [x]),
    (ValueError, "overlaps", lambda a, b: np.add(a, b.T.T, out=a), [x, x]),
    (IndexError, "index out of range", lambda a, i: a[i], [x, np.array([-4])]),
]:
    before = x.copy()
    with raises(kind, words):
        ingot.jit(function)(*arguments)
    assert (x == before).all()


@ingot.jit(dynamic=False)
def first_half(values):
    traces.append(values.shape)
    return values[: len(values) // 2] * 2 if len(values) > 1 else -values


traces.clear()
for values in x, y, x[:1], x[:2], x[:1]:
    assert_same(first_half(values), values[:1] * (2 if len(values) > 1 else -1), values.shape)
assert traces == [(3, 4), (1, 4), (2, 4)]
assert first_half.compile(x).inputs[0].shape == (3, 4)

assert_same(
    ingot.jit(lambda a: (a + a).sum(0), dynamic=False, tune=True)(x[:2]), 2 * x[:2].sum(0), "tuned"
)
with raises(ValueError, "tuning needs fixed sizes"):
    ingot.jit(lambda a: a + a, tune=True)(x)
