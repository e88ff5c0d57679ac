"""The shortcuts of the CPU's code give NumPy's results on each side of where they are taken."""

# RUN: %python %s

import itertools
import json

import ingot
import ml_dtypes
import numpy as np
from expectations import raises

random = np.random.default_rng(0)
FORMS = [
    {"dynamic": dynamic, "cpu": cpu} for dynamic in (False, True) for cpu in (None, "x86-64-v3")
]


def exact(function, *arrays):
    expected = function(*arrays)
    for form in FORMS:
        np.testing.assert_array_equal(ingot.jit(function, **form)(*arrays), expected, str(form))


def launches(function, *arrays, **options):
    return json.loads(ingot.jit(function, **options).explain(*arrays, format="json"))["kernels"]


# Rounding to bfloat16: every upper half, with the lower halves around a tie. The processor's own
# instruction would flush the subnormals.
upper, lower = np.arange(1 << 16, dtype=np.uint32) << 16, np.uint32([0, 0x7FFF, 0x8000, 0x8001])
floats = random.permutation((upper[:, None] | lower).ravel()).view(np.float32)
with np.errstate(invalid="ignore"):
    rounded = floats.astype(ml_dtypes.bfloat16).astype(np.float32)
for form in FORMS:
    actual = np.asarray(ingot.jit(lambda x: x.astype("bfloat16"), **form)(floats))
    np.testing.assert_array_equal(actual, rounded)
    assert (np.signbit(actual) == np.signbit(rounded)).all()


def rotate(x, scale):
    first, second = np.split(x, 2, axis=-1)
    return np.concatenate([-second, first], axis=-1) * scale


# Parts of a concatenation that end on a vector's edge, inside one, or in the first.
for half, dtype in itertools.product((1, 7, 16, 64, 70), (np.float32, np.float16)):
    exact(rotate, *random.integers(-9, 9, (2, 5, 2 * half)).astype(dtype))

# Equal parts of a dynamic size keep one kernel, for every size that has them.
x = np.ones((3, 8), np.float32)
assert len(launches(lambda x, scale: rotate(x, scale) + x, x, x)) == 1
model = ingot.jit(rotate).compile(x, x)
wide = random.standard_normal((2, 50), np.float32)
np.testing.assert_array_equal(model(wide, wide)[0], rotate(wide, wide))
with raises(ValueError, "[2, 49]"):
    model(wide[:, 1:], wide[:, 1:])
halve = ingot.jit(lambda x: x[: x.shape[0] // 2, None]).compile(wide[0])
np.testing.assert_array_equal(halve(wide[0, :7])[0], wide[0, :3, None])

# Columns whose stride is known only to the call, or is small enough to shuffle.
for width, dtype in itertools.product((1, 2, 3, 4), (np.float32, np.int16)):
    exact(lambda x: x[:, 0] - x[::-1, -1], random.integers(-99, 99, (150, width)).astype(dtype))

# Positions are compared in 32 bits, but with numbers that may not fit.
labels = np.int64([5, 2**32 + 5, -(2**32) + 5, 2**31, -(2**31) - 1, -1, 99, 2**63 - 1])
for compare in np.equal, np.not_equal, np.less, np.greater_equal:
    exact(lambda labels, op=compare: op(np.arange(100, like=labels), labels[:, None]), labels)

# Rows that are fetched ahead by their index: a bad one counts only where it is read.
table = random.standard_normal((3000, 128), np.float32)
rows = np.append(random.integers(3000, size=40), 10**9)
exact(lambda table, rows: table[rows[:-1]] * 2, table, rows)
with raises(IndexError, "out of range"):
    ingot.jit(lambda table, rows: table[rows] * 2)(table, rows)


def clip(*gradients):
    wide = [g.astype(np.float32) for g in gradients]
    scale = 1 / np.sqrt(sum((g * g).sum() for g in wide))
    for gradient, g in zip(gradients, wide, strict=True):
        gradient[...] = g * scale


# A widened copy of an input is not stored just because the input is overwritten.
gradients = [np.ones(100_000 + i, np.float16) for i in range(12)]
written = sum(kernel["bytes_written"] for kernel in launches(clip, *gradients, dynamic=False))
assert written < 1.01 * sum(gradient.nbytes for gradient in gradients)
