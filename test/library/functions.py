# RUN: %python %s
# RUN: %on_gpu %python %s
"""Elementary, special and bitwise functions against NumPy and SciPy, within their stated bounds."""

import numpy as np
from graph_builder import run_tests
from ingot import ops
from properties import SPECIAL, TARGET, agrees, assert_same, awkward, jit, normal, random
from scipy import special

COUNT = 20000 if TARGET == "cpu" else 1000
# Each with its reference, and its bound in ulp.
FUNCTIONS = [
    (ops.Cbrt, np.cbrt, 4),
    (ops.Rcbrt, lambda x: 1 / np.cbrt(x), 4),
    (ops.Log2, np.log2, 4),
    (ops.Log10, np.log10, 4),
    (ops.Tan, np.tan, 4),
    (ops.Sinh, np.sinh, 4),
    (ops.Cosh, np.cosh, 4),
    (ops.Atanh, np.arctanh, 4),
    (ops.Degrees, np.degrees, 2),
    (ops.Radians, np.radians, 2),
    (ops.Ceil, np.ceil, 0),
    (ops.Trunc, np.trunc, 0),
    (ops.Rint, np.rint, 0),
]


def arguments(dtype):
    sizes = np.exp(random.uniform(np.log(np.finfo(dtype).tiny), np.log(np.finfo(dtype).max), COUNT))
    near_one = 1 - np.exp(random.uniform(-37, 0, COUNT))
    parts = [
        sizes,
        near_one,
        random.uniform(0, 180, COUNT),
        random.uniform(0, 3, COUNT),
        np.arange(0, 40, 0.5),
    ]
    return np.concatenate([*parts, *(-part for part in parts), SPECIAL]).astype(dtype)


def assert_within(label, x, actual, exact, bound):
    rounded = exact.astype(actual.dtype)
    is_plain = np.isfinite(rounded)
    assert_same(actual[~is_plain], rounded[~is_plain])
    excess = np.where(is_plain, abs(actual - exact) - bound, 0)
    assert not (worst := ~(excess <= 0)).any(), (
        label,
        x[worst][:3],
        actual[worst][:3],
        exact[worst][:3],
    )
    zeros = (x == 0) & (exact == 0)
    assert_same(np.signbit(actual[zeros]), np.signbit(exact[zeros]))


def ulp(exact, dtype):
    return np.spacing(abs(exact).astype(dtype)).astype(exact.dtype)


def test_elementary_functions():
    for dtype in np.float32, np.float64:
        x = arguments(dtype)
        results = jit(lambda x: [function(x) for function, *_ in FUNCTIONS])(x)
        for actual, (function, reference, bound) in zip(results, FUNCTIONS, strict=True):
            exact = reference(x.astype(np.longdouble))
            assert_within(function, x, actual, exact, bound * ulp(exact, dtype))


def test_special_functions():
    for dtype in np.float32, np.float64:
        x = arguments(dtype)
        gamma, lgamma, erfinv = jit(lambda x: (ops.Gamma(x), ops.Lgamma(x), ops.Erfinv(x)))(x)
        wide = x.astype(float)
        exact = special.gamma(wide)
        bound = (
            ulp(exact, dtype)
            if dtype is np.float32
            else np.maximum(2e-14 * abs(exact), np.finfo(float).tiny)
        )
        assert_within("Gamma", x, gamma, exact, bound)
        exact = np.where(np.isinf(x), np.inf, special.gammaln(wide))  # As C has it for -inf.
        assert_within(
            "Lgamma", x, lgamma, exact, 2e-14 * np.maximum(1, abs(exact)) + ulp(exact, dtype) / 2
        )
        exact = np.copysign(special.erfinv(wide), wide)
        assert_within(
            "Erfinv", x, erfinv, exact, ulp(exact, dtype) * (1 if dtype is np.float32 else 8)
        )
    agrees(special.gamma, np.arange(1.0, 17))
    agrees(
        lambda x: (special.erfinv(x), special.expit(x), special.gammaln(x)),
        normal(9),
        tolerance=1e-6,
    )


def test_formulas():
    a, b = awkward(4, 3, 50), awkward(3, 50)
    agrees(ops.Hypot, (a * 1e30, b * 1e30), reference=np.hypot, tolerance=1e-6)
    agrees(ops.HardSigmoid, a, reference=lambda x: np.clip(0.2 * x + 0.5, 0, 1), tolerance=1e-6)
    agrees(
        lambda x: ops.SmoothL1(x, sigma=2.0),
        a,
        reference=lambda x: np.where(abs(x) <= 0.25, 2 * x * x, abs(x) - 0.125),
        tolerance=1e-6,
    )
    agrees(
        ops.PReLU,
        (a, normal(3)),
        (a, normal(1)),
        reference=lambda x, s: np.where(x < 0, x * s[:, None], x),
    )


def test_bits():
    def ours(a, b, n):
        return (
            ops.BitwiseAnd(a, b),
            ops.BitwiseOr(a, b),
            ops.BitwiseXor(a, b),
            ops.LeftShift(a, n),
            ops.RightShift(a, n),
            ~a,
        )

    for dtype in np.int8, np.uint16, np.int32, np.int64, np.uint64:
        a, b = random.integers(0, 2**64, (2, 300), np.uint64).astype(dtype)
        agrees(
            ours,
            (a, b, random.integers(-2, 70, 300).astype(dtype)),
            reference=lambda a, b, n: (a & b, a | b, a ^ b, a << n, a >> n, ~a),
        )


def test_magnitudes_of_every_exponent():
    for dtype in np.float32, np.float64:
        info = np.finfo(dtype)
        exponents = np.repeat(np.arange(info.minexp - info.nmant, info.maxexp - 1), 8)
        a = np.ldexp(random.uniform(-2, 2, exponents.size), exponents).astype(dtype)
        b = np.ldexp(a, random.integers(-30, 1, a.size)) * dtype(0.7)
        found = jit(np.hypot)(a, b)
        np.testing.assert_array_max_ulp(found, np.hypot(a, b), 2)


run_tests(globals())
