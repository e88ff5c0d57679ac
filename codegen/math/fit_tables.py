#!/usr/bin/env python3
"""Fits the tables of lane_tables.cc and prints tables.h.

Needs only Python 3.11 and its standard library, and runs for about half a minute:

    python3 codegen/math/fit_tables.py | clang-format-22 > codegen/math/tables.h
"""

from collections.abc import Sequence
from decimal import Decimal, getcontext

from fit_coefficients import LN2, WORKING_DIGITS, Fit, Function, erf, erfc, literals, round_to

ENTRIES = 16
TERMS = 6


def print_rows(name: str, comment: str, entries: Sequence[Sequence[float]]) -> None:
    """Prints one table for each position in the entries."""
    rows = [f"{{{literals(row)}}}" for row in zip(*entries, strict=True)]
    print("\n" + "\n".join(f"/// {line}" for line in comment.splitlines()))
    print(f"inline constexpr std::array<LaneTable, {len(rows)}> {name} =")
    print(f"{{{{{', '.join(rows)}}}}};")


def print_polynomial(name: str, comment: str, fit: Fit, terms: int) -> None:
    """Prints one polynomial for float32."""
    coefficients, error = fit.run(32, terms)
    print(f"\n/// {comment} Error of the fit: {error:.1e}.")
    print(f"inline constexpr std::array {name} = {{{literals(coefficients)}}};")


def print_pieces(name: str, comment: str, pieces: Sequence[tuple[list[float], float]]) -> None:
    """Prints a polynomial for each entry."""
    error = max(error for _, error in pieces)
    print_rows(name, f"{comment}\nError of the fits: {error:.1e}.", [piece for piece, _ in pieces])


def around(function: Function, origin: float) -> Function:
    """The function of the distance from an origin."""
    return lambda d: function(d + Decimal(origin))


def print_exponential() -> None:
    """Prints the tables of exp."""
    roots = [[round_to(32, 2 ** (Decimal(i) / ENTRIES))] for i in range(ENTRIES)]
    print_rows("kRootsOfTwo", "2^(i / 16).", roots)
    fit = Fit(lambda r: (r.exp() - 1) / r, -0.02167, 0.02167, (1,), scale=lambda r: r)
    print_polynomial("kShortExpm1", "expm1(r) / r for |r| <= ln 2 / 32.", fit, 3)
    high = Decimal(round(LN2 * 2**12)) / 2**12
    parts = literals([float(high), round_to(32, LN2 - high)])
    print("\n/// ln 2 as a sum whose first part, times any exponent in sixteenths, is exact.")
    print(f"inline constexpr std::array kShorterLn2 = {{{parts}}};")


def reciprocal_and_logarithm(m: Decimal) -> list[float]:
    """A float c near 1 / m whose logarithm is nearly a float too, and -log(c)."""

    def rounding_error(c: float) -> Decimal:
        return abs(Decimal(round_to(32, Decimal(c).ln())) - Decimal(c).ln())

    nearby = (round_to(32, 1 / m + Decimal(step) / 2**23) for step in range(-64, 65))
    c = min(nearby, key=rounding_error)
    return [c, round_to(32, -Decimal(c).ln()) + 0.0]


def print_logarithm() -> None:
    """Prints the tables of log."""
    steps = [i + ENTRIES if i < 12 else i for i in range(ENTRIES)]
    entries = [reciprocal_and_logarithm(Decimal(step) / ENTRIES) for step in steps]
    print_rows("kLogPieces", "For m near i / 16 (mod 1): c near 1 / m, and -log(c).", entries)
    fit = Fit(lambda r: (1 + r).ln() / r, -0.042, 0.042, (1,))
    print_polynomial("kShortLog", "log(1 + r) / r for |r| <= 0.042.", fit, 5)


def print_error_functions() -> None:
    """Prints the tables of erf and erfc."""
    pieces = [Fit(erf, 0, 1 / 8, (0,)).run(32, TERMS)]
    pieces += [Fit(around(erf, i / 4), -1 / 8, 1 / 8).run(32, TERMS) for i in range(1, ENTRIES - 1)]
    # The last piece is fitted half an ulp high, so that it ends in exactly 1.
    raised = around(lambda x: erf(x) + Decimal(2) ** -25, (ENTRIES - 1) / 4)
    pieces.append(Fit(raised, -1 / 8, 1 / 8).run(32, TERMS))
    print_pieces("kErfPieces", "erf(i / 4 + d) for |d| <= 1/8.", pieces)

    def scaled(a: Decimal) -> Decimal:
        return erfc(a) * (a * a).exp()

    pieces = []
    for i in range(ENTRIES):
        # The pieces start at 3/4, whose bits give entry 10, and wrap around.
        quarter = (i - 10) % ENTRIES + 2
        width = 2 ** (quarter // 4) / 8
        start = (4 + quarter % 4) * width - 0.75
        pieces.append(Fit(around(scaled, start), 0, width, () if start else (1,)).run(32, TERMS))
    comment = "erfc(s + d) exp((s + d)^2), where i is bits 21 to 24 of the float s + 3/4."
    print_pieces("kErfcPieces", comment, pieces)


def main() -> None:
    """Prints the header."""
    getcontext().prec = WORKING_DIGITS
    print(
        "/*!\n * \\file tables.h\n"
        " * \\brief Tables and short polynomials, lowest power first. Written by fit_tables.py.\n"
        ' */\n#pragma once\n\n#include "codegen/math/avx512.h"\n\nnamespace ingot::codegen::math {'
    )
    print_exponential()
    print_logarithm()
    print_error_functions()
    print("\n}  // namespace ingot::codegen::math")


if __name__ == "__main__":
    main()
