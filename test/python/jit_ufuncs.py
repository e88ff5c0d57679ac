"""Every ufunc that `ingot.jit` knows gives NumPy's types and values."""

# RUN: %python %s

import itertools

import ingot
import numpy as np
from expectations import agrees
from ingot._tracing.ufuncs import FORMULAS

special = [0, -0.0, np.inf, -np.inf, np.nan, 0.5, 1, -1, 1.5, -2.5, 8, 1000, 1e-4, -0.3, 89.2, 11]
floats = np.concatenate([special, np.random.default_rng(0).normal(0, 3, 16)])
integers = np.array([0, 1, 2, 3, 7, 100, -1, -7, -128])
bitwise = [np.bitwise_and, np.bitwise_or, np.bitwise_xor, np.invert]
shifts = [np.left_shift, np.right_shift]
on_bools = [*bitwise, np.add, np.multiply, np.absolute, np.maximum, np.less, np.logical_xor]


def check(ufuncs, a, b):
    """Many in one graph, on every pair of elements."""
    for first in range(0, len(ufuncs), 16):
        group = ufuncs[first : first + 16]
        label = f"{a.dtype} and {b.dtype}: {list(enumerate(f.__name__ for f in group))}"
        agrees(
            lambda *xs, fs=group: [f(*xs[: f.nin]) for f in fs], [a[:, None], b[None]], label=label
        )


general = [ufunc for ufunc in FORMULAS if ufunc not in [*bitwise, *shifts, np.matmul]]
for dtype in "float16", "float32", "float64":
    check(general, floats.astype(dtype), floats.astype(dtype))
# NumPy refuses a negative power of an integer, and warns of the reciprocal of 0.
for_integers = [ufunc for ufunc in general if ufunc not in (np.power, np.reciprocal, np.fmod)]
for dtype in "int8", "uint16":
    check(for_integers + bitwise + shifts, integers.astype(dtype), integers.astype(dtype))
check([np.power, np.fmod], integers, integers[1:5])
check(on_bools, np.array([False, True]), np.array([False, True]))
numbers = (floats[5:] + 1j * floats[:4:-1]).astype(np.complex64)
check(
    [np.add, np.multiply, np.divide, np.absolute, np.conjugate, np.equal, np.isfinite],
    numbers,
    numbers,
)

powers = [np.exp2(np.arange(-20.0, 20)), 10.0 ** np.arange(9)]
for dtype in "float32", "float64":
    twos, tens = ingot.jit(lambda a, b: (np.log2(a), np.log10(b)))(
        *(x.astype(dtype) for x in powers)
    )
    assert twos.tolist() == list(range(-20, 20)) and tens.tolist() == list(range(9))
agrees(
    lambda x: [1 / f(x) for f in (np.rint, np.ceil, np.trunc, np.sinh)], [floats]
)  # Signed zeros.

# Promotion, where Python's numbers adapt and NumPy's do not.
samples = [
    np.arange(1, 4).astype(name)
    for name in ["bool", "uint8", "int16", "int64", "float16", "float32"]
]
agrees(lambda *xs: [a * b for a, b in itertools.combinations(xs, 2)], samples)
for other in 2, 2.5, True, np.float32(3), np.int64(3), 1j:
    agrees(lambda *xs, n=other: [x + n for x in xs] + [np.where(x > 1, x, n) for x in xs], samples)
agrees(lambda r, *xs: [x * (1 - r) ** 2 for x in xs] + [xs[-1] * np.sqrt(r)], [0.25, *samples])
agrees(lambda x: (x / x.shape[0], x * x.size**-0.5, x / np.sqrt(x.shape[0])), samples[-1:])
