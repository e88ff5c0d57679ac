#!/usr/bin/env python3
"""Fits the polynomials of Ingot's math functions and prints coefficients.h.

Needs only Python 3.11 and its standard library, and runs for some seconds:

    python3 codegen/math/fit_coefficients.py | clang-format-22 > codegen/math/coefficients.h
"""

import math
import struct
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from decimal import Decimal, getcontext, localcontext

Function = Callable[[Decimal], Decimal]

WORKING_DIGITS = 70
# Enough for 1,200 bits of 2/pi, and for erfc(27.5) as 1 - erf(27.5).
REFERENCE_DIGITS = 380
NODES = 240
LAWSON_STEPS = 40
CHUNK_BITS = 52
ONE = Decimal(1)


def series(first: Decimal, ratio: Callable[[int], Decimal]) -> Decimal:
    """Sums the series whose term k is ratio(k) times term k - 1."""
    total, term, k = first, first, 1
    while total + (term := term * ratio(k)) != total:
        total += term
        k += 1
    return total


def atan_ratio(z: Decimal) -> Decimal:
    """atan(x) / x at z = x^2, by Euler's series."""
    return series(1 / (1 + z), lambda k: 2 * k * z / ((2 * k + 1) * (1 + z)))


def asin_ratio(z: Decimal) -> Decimal:
    """asin(x) / x at z = x^2."""
    return series(ONE, lambda k: z * (2 * k - 1) ** 2 / (2 * k * (2 * k + 1)))


def sin_ratio(z: Decimal) -> Decimal:
    """sin(x) / x at z = x^2."""
    return series(ONE, lambda k: -z / (2 * k * (2 * k + 1)))


def cos_of_root(z: Decimal) -> Decimal:
    """cos(x) at z = x^2."""
    return series(ONE, lambda k: -z / (2 * k * (2 * k - 1)))


def atanh_ratio(z: Decimal) -> Decimal:
    """atanh(x) / x at z = x^2."""
    return series(ONE, lambda k: z * (2 * k - 1) / (2 * k + 1))


with localcontext(prec=REFERENCE_DIGITS):
    PI = 4 * atan_ratio(ONE)
    ROOT_PI = PI.sqrt()
    LN2 = Decimal(2).ln()


def erfc(x: Decimal) -> Decimal:
    """1 - erf(x), with enough extra digits to survive the cancellation."""
    with localcontext(prec=40 + int(x * x * 4 / 9)):
        z = x * x
        total = series(x, lambda k: 2 * z / (2 * k + 1))
        return 1 - 2 * total * (-z).exp() / ROOT_PI


def erf(x: Decimal) -> Decimal:
    """The error function."""
    return 1 - erfc(x)


def erfc_exponent(q: Decimal) -> Decimal:
    """G in erfc(x) = exp(G(q) - x^2) / (x + 2), where q = x / (x + 2) - 1/2."""
    x = (2 + 4 * q) / (1 - 2 * q)
    return (erfc(x) * (x + 2)).ln() + x * x


def round_to(bits: int, value: Decimal) -> float:
    """The nearest float32 or float64."""
    if bits == 64:
        return float(value)
    return float(struct.unpack("f", struct.pack("f", float(value)))[0])


def evaluate(coefficients: Sequence[Decimal], x: Decimal) -> Decimal:
    """Horner's rule, lowest power first."""
    total = Decimal(0)
    for coefficient in reversed(coefficients):
        total = total * x + coefficient
    return total


def solve(rows: list[list[Decimal]]) -> list[Decimal]:
    """Solves a positive definite system, given with its right-hand side as the last column."""
    for i in range(len(rows)):
        pivot = [entry / rows[i][i] for entry in rows[i]]
        rows = [[a - row[i] * p for a, p in zip(row, pivot, strict=True)] for row in rows]
        rows[i] = pivot
    return [row[-1] for row in rows]


@dataclass
class Sample:
    """A node of a fit: `scale` turns a residual into an error, and `weight` is Lawson's."""

    x: Decimal
    y: Decimal
    scale: Decimal
    weight: Decimal = ONE

    def error(self, coefficients: Sequence[Decimal]) -> Decimal:
        """The scaled error of a polynomial at this node."""
        return abs((evaluate(coefficients, self.x) - self.y) * self.scale)


def least_squares(samples: list[Sample], fixed: list[Decimal], terms: int) -> list[Decimal]:
    """The best `terms` coefficients that begin with `fixed`."""
    moments = [Decimal(0)] * (2 * terms)
    targets = [Decimal(0)] * (2 * terms)
    for sample in samples:
        power = sample.weight * sample.scale**2
        residual = sample.y - evaluate(fixed, sample.x)
        for k in range(2 * terms):
            moments[k] += power
            targets[k] += power * residual
            power *= sample.x
    free = range(len(fixed), terms)
    return fixed + solve([[moments[i + j] for j in free] + [targets[i]] for i in free])


@dataclass(frozen=True)
class Fit:
    """A polynomial for `function` on [low, high].

    It minimises the largest residual times `scale`; without one, the largest relative error.
    """

    function: Function
    low: float
    high: float
    fixed: tuple[float, ...] = ()
    scale: Function | None = None

    def sample(self) -> list[Sample]:
        """The function at Chebyshev nodes."""
        samples = []
        for i in range(NODES):
            position = (1 - math.cos(math.pi * (i + 0.5) / NODES)) / 2
            x = Decimal(self.low + (self.high - self.low) * position)
            y = self.function(x)
            samples.append(Sample(x, y, self.scale(x) if self.scale else 1 / y))
        return samples

    def run(self, bits: int, terms: int) -> tuple[list[float], float]:
        """Returns the rounded coefficients and their largest error."""
        samples = self.sample()
        fixed = [Decimal(value) for value in self.fixed]
        # Lawson's iteration: reweighting by the error turns least squares into minimax.
        for _ in range(LAWSON_STEPS):
            coefficients = least_squares(samples, fixed, terms)
            for sample in samples:
                sample.weight *= sample.error(coefficients)
        # Rounding one coefficient at a time lets the later ones make up for it.
        while len(fixed) < terms:
            best = least_squares(samples, fixed, terms)[len(fixed)]
            fixed.append(Decimal(round_to(bits, best)))
        return [float(c) for c in fixed], float(max(s.error(fixed) for s in samples))


def literals(values: Sequence[float]) -> str:
    """Exact C++ literals, between commas."""
    parts = (value.hex().split("p") for value in values)
    return ", ".join(f"{digits.rstrip('0').rstrip('.')}p{power}" for digits, power in parts)


def print_table(name: str, comment: str, f32: list[float], f64: list[float]) -> None:
    """Prints one C++ definition."""
    print("\n" + "\n".join(f"/// {line}" for line in comment.splitlines()))
    print(f"inline constexpr Table {name} = {{{{{literals(f32)}}}, {{{literals(f64)}}}}};")


def print_fit(name: str, comment: str, f32: tuple[Fit, int], f64: tuple[Fit, int]) -> None:
    """Prints the float32 and float64 polynomials, each given as a fit and its number of terms."""
    narrow, narrow_error = f32[0].run(32, f32[1])
    wide, wide_error = f64[0].run(64, f64[1])
    errors = f"Error of the fit: {narrow_error:.1e} and {wide_error:.1e}."
    print_table(name, f"{comment}\n{errors}", narrow, wide)


def split(value: Decimal, bits: int, parts: int) -> list[float]:
    """Floats of falling size that add up to `value`."""
    result = []
    for _ in range(parts):
        result.append(round_to(bits, value))
        value -= Decimal(result[-1])
    return result


def print_constants() -> None:
    """Prints the constants that need more than one float."""
    print_table("kLn2", "ln 2 as a sum.", split(LN2, 32, 2), split(LN2, 64, 2))
    narrow, wide = (Decimal(round(LN2 * 2**kept)) / 2**kept for kept in (16, 42))
    print_table(
        "kShortLn2",
        "ln 2 as a sum whose first part, times any exponent, is exact.",
        [float(narrow), round_to(32, LN2 - narrow)],
        [float(wide), round_to(64, LN2 - wide)],
    )
    print_table("kHalfPi", "pi / 2 as a sum.", split(PI / 2, 32, 3), split(PI / 2, 64, 3))
    with localcontext(prec=REFERENCE_DIGITS):
        chunks = [float(int(2 / PI * 2 ** (CHUNK_BITS * k)) % 2**CHUNK_BITS) for k in range(1, 23)]
    print_table(
        "kTwoOverPiDigits",
        f"The digits of 2 / pi in base 2^{CHUNK_BITS}, as many as the largest argument needs.",
        chunks[:4],
        chunks,
    )


def print_exponentials() -> None:
    """Prints the tables of exponential.cc."""
    fit = Fit(Decimal.exp, -0.6932, 0.6932, (1, 1))
    print_fit("kExp", "exp(r) for |r| <= ln 2.", (fit, 8), (fit, 14))
    fit = Fit(lambda r: (r.exp() - 1) / r, -0.3466, 0.3466, (1,))
    print_fit("kExpm1", "expm1(r) / r for |r| <= ln 2 / 2.", (fit, 6), (fit, 12))
    fit = Fit(lambda r: ((2 * r).exp() - 1) / r, -0.1733, 0.1733, (2,))
    print_fit("kExpm1OfTwice", "expm1(2 r) / r for |r| <= ln 2 / 4.", (fit, 6), (fit, 12))


def print_logarithms() -> None:
    """Prints the tables of logarithm.cc and power.cc."""
    direct = Fit(
        lambda f: ((1 + f).ln() - f) / f**2, -0.2929, 0.4143, scale=lambda f: f**2 / (1 + f).ln()
    )
    by_atanh = Fit(lambda z: 2 * (atanh_ratio(z) - 1) / z, 0, 0.02944, scale=lambda z: z / 2)
    print_fit(
        "kLog",
        "For 1 + f in [sqrt(1/2), sqrt(2)]. float32: (log(1 + f) - f) / f^2.\n"
        "float64: (log(1 + f) - 2 s) / s^3 in s^2, where s = f / (2 + f).",
        (direct, 8),
        (by_atanh, 7),
    )
    # The leading coefficient is 1/12 to twice the precision, so it is kept out of the fit.
    print_table("kTwelfth", "1 / 12 as a sum.", split(ONE / 12, 32, 2), split(ONE / 12, 64, 2))
    fit = Fit(lambda z: (atanh_ratio(z / 4) - 1 - z / 12) / z**2, 0, 0.1178, scale=lambda z: z**2)
    print_fit("kPreciseLog", "(2 atanh(u / 2) - u - u^3 / 12) / u^5 in u^2.", (fit, 3), (fit, 8))


def odd_tail(ratio: Function, high: float) -> Fit:
    """P in f(x) = x + x^3 P(x^2), given f(x) / x as a function of x^2."""
    return Fit(lambda z: (ratio(z) - 1) / z, 0, high, scale=lambda z: z / ratio(z))


def print_trigonometry() -> None:
    """Prints the tables of trigonometric.cc and inverse_trigonometric.cc."""
    fit = odd_tail(sin_ratio, 0.64)
    print_fit("kSin", "(sin(r) - r) / r^3 in r^2, for |r| <= 0.8.", (fit, 3), (fit, 6))
    fit = Fit(cos_of_root, 0, 0.64, (1,))
    print_fit("kCos", "cos(r) in r^2, for |r| <= 0.8.", (fit, 5), (fit, 8))
    fit = odd_tail(asin_ratio, 0.25)
    print_fit("kAsin", "(asin(x) - x) / x^3 in x^2, for |x| <= 1/2.", (fit, 5), (fit, 12))
    fit = odd_tail(atan_ratio, 1)
    print_fit("kAtan", "(atan(x) - x) / x^3 in x^2, for |x| <= 1.", (fit, 8), (fit, 20))


def print_error_functions() -> None:
    """Prints the tables of error_function.cc."""
    exponent = Fit(lambda x: -erfc(x).ln() / x - 1, 0, 4, scale=lambda x: x * erfc(x) / erf(x))
    direct = Fit(
        lambda z: erf(z.sqrt()) / z.sqrt() - 1, 0, 1, scale=lambda z: z.sqrt() / erf(z.sqrt())
    )
    print_fit(
        "kErf",
        "float32: -log(erfc(x)) / x - 1 for x in [0, 4].\n"
        "float64: erf(x) / x - 1 in x^2, for |x| <= 1.",
        (exponent, 8),
        (direct, 12),
    )
    print_fit(
        "kErfc",
        "log(erfc(x) (x + 2)) + x^2 in x / (x + 2) - 1/2, from x = 0 until erfc underflows.",
        (Fit(erfc_exponent, -0.5, 0.335, scale=lambda _: ONE), 10),
        (Fit(erfc_exponent, -0.5, 0.4318, scale=lambda _: ONE), 26),
    )


def main() -> None:
    """Prints the header."""
    getcontext().prec = WORKING_DIGITS
    print(
        "/*!\n * \\file coefficients.h\n"
        " * \\brief Minimax polynomials, lowest power first. Written by fit_coefficients.py.\n"
        ' */\n#pragma once\n\n#include "codegen/math/real.h"\n\nnamespace ingot::codegen::math {'
    )
    print_constants()
    print_exponentials()
    print_logarithms()
    print_trigonometry()
    print_error_functions()
    print("\n}  // namespace ingot::codegen::math")


if __name__ == "__main__":
    main()
