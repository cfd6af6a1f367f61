#!/usr/bin/env python3
"""Computes the constants, polynomials and table of tally::math. Needs mpmath.

Prints include/tally/detail/math/coefficients.hpp. With --check FILE, it fails unless FILE is that.
"""

import argparse
import struct
import sys
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, TypeAlias

from mpmath import mp

Real: TypeAlias = Any  # mpmath has no types
Function: TypeAlias = Callable[[Real], Real]

FIT_BITS = 320  # the normal equations square a condition number of up to 2^80
TABLE_BITS = 1400  # 1024 for the largest argument, and 210 for a row
NODES = 96
TABLE_ROWS = 32
BINADES_IN_A_ROW = 32


@dataclass(frozen=True)
class Polynomial:
    """`target` on an interval. An error counts `weight` times in the function that it serves."""

    name: str
    meaning: str
    target: Function
    weight: Function
    interval: tuple[float, float]
    terms: int
    # Terms from this one on form two chains, of even and of odd powers, which halves the latency.
    split_from: int | None = None


def in_square(f: Function) -> Function:
    return lambda z: f(mp.sqrt(z))


def log_tail(u: Real) -> Real:
    return (2 * mp.atanh(u / 2) - u) / u**3


def erfc_tail(t: Real) -> Real:
    x = 4 * (1 + t) / (1 - t)
    return (1 + 2 * x) * mp.exp(x * x) * mp.erfc(x) - 1


def polynomials() -> list[Polynomial]:
    # A little over log(2)/2, 2(sqrt(2) - 1)/(sqrt(2) + 1) and pi/4, since reductions round.
    exp_end, log_end, sin_end = 0.3466, 0.3432, 0.7855
    return [
        Polynomial(
            "exp_tail",
            "exp r = 1 + r + r^2 p(r)",
            lambda r: (mp.expm1(r) - r) / r**2,
            lambda r: r**2 / mp.exp(r),
            (-exp_end, exp_end),
            10,
            split_from=1,
        ),
        Polynomial(
            "sinh_tail",
            "sinh r = r + r^3 p(r^2)",
            in_square(lambda r: (mp.sinh(r) - r) / r**3),
            lambda z: z,
            (0, exp_end**2),
            5,
        ),
        Polynomial(
            "cosh_tail",
            "cosh r = 1 + r^2 p(r^2)",
            in_square(lambda r: (mp.cosh(r) - 1) / r**2),
            lambda z: z,
            (0, exp_end**2),
            6,
        ),
        Polynomial(
            "log_tail",
            "2 atanh(u/2) = u + u^3 p(u^2)",
            in_square(log_tail),
            lambda z: z,
            (0, log_end**2),
            7,
            split_from=1,
        ),
        Polynomial(
            "long_log_tail",
            "2 atanh(u/2) = u + u^3/12 + u^5 p(u^2)",
            in_square(lambda u: (log_tail(u) - mp.mpf(1) / 12) / u**2),
            lambda z: z**2,
            (0, log_end**2),
            8,
            split_from=1,
        ),
        Polynomial(
            "sin_tail",
            "sin r = r + r^3 p(r^2)",
            in_square(lambda r: (mp.sin(r) - r) / r**3),
            lambda z: z,
            (0, sin_end**2),
            6,
        ),
        Polynomial(
            "cos_tail",
            "cos r = 1 - r^2/2 + r^4 p(r^2)",
            in_square(lambda r: (mp.cos(r) - 1 + r**2 / 2) / r**4),
            lambda z: z**2,
            (0, sin_end**2),
            6,
        ),
        Polynomial(
            "asin_tail",
            "asin t = t + t^3 p(t^2)",
            in_square(lambda t: (mp.asin(t) - t) / t**3),
            lambda z: z,
            (0, 0.25),
            13,
            split_from=1,
        ),
        Polynomial(
            "atan_tail",
            "atan t = t + t^3 p(t^2)",
            in_square(lambda t: (mp.atan(t) - t) / t**3),
            lambda z: z,
            (0, 0.25),
            13,
            split_from=1,
        ),
        Polynomial(
            "erf_tail",
            "erf x = x + x p(x^2)",
            in_square(lambda x: mp.erf(x) / x - 1),
            lambda z: 1,
            (0, 1),
            13,
            split_from=3,
        ),
        Polynomial(
            "erfc_tail",
            "(1 + 2x) exp(x^2) erfc x = 1 + p((x - 4) / (x + 4))",
            erfc_tail,
            lambda t: 1,
            (-0.778, 0.75),
            22,
            split_from=4,
        ),
    ]


def fit(p: Polynomial) -> tuple[list[float], float]:
    """The coefficients, and log2 of their largest weighted error at the nodes.

    Least squares at Chebyshev's nodes comes close to the least maximum. Coefficients are rounded
    from the lowest up, and the rest fitted again, so that they make up for each rounding.
    """
    low, high = (mp.mpf(end) for end in p.interval)
    nodes = [
        low + (high - low) * mp.sinpi(mp.mpf(2 * i + 1) / (4 * NODES)) ** 2 for i in range(NODES)
    ]
    columns = [[p.weight(x) * x**k for x in nodes] for k in range(p.terms)]
    gram = mp.matrix([[mp.fdot(a, b) for b in columns] for a in columns])
    residual = [p.weight(x) * p.target(x) for x in nodes]
    coefficients = []
    for k in range(p.terms):
        moments = [mp.fdot(column, residual) for column in columns[k:]]
        coefficient = float(mp.lu_solve(gram[k:, k:], moments)[0])
        coefficients.append(coefficient)
        residual = [r - coefficient * c for r, c in zip(residual, columns[k], strict=True)]
    return coefficients, float(mp.log(max(abs(r) for r in residual), 2))


def pieces(value: Real, *widths: int) -> list[float]:
    """Doubles of at most these many bits, each nearest to what those before leave of `value`."""
    result = []
    for width in widths:
        with mp.workprec(width):
            piece = float(+value)
        result.append(piece)
        value -= piece
    return result


def table_row(row: int) -> list[float]:
    """2^(32 row - 51) 2/pi modulo 4, with the two leading pieces in fixed binades."""
    value = mp.ldexp(2 / mp.pi, BINADES_IN_A_ROW * row - 51)
    step = mp.ldexp(1, -50)
    first = mp.floor(value / step) * step - step
    rest = value - first
    return [float(first % 4 + 4), *pieces(rest, 53, 53, 53)]


def listed(values: Sequence[float]) -> str:
    lines = (values[i : i + 3] for i in range(0, len(values), 3))
    return ",\n".join("      " + ", ".join(v.hex() for v in line) for line in lines)


def constants_text() -> str:
    groups = [
        ("Each is the nearest double.", {"log2_e": 1 / mp.ln2, "two_over_pi": 2 / mp.pi}),
    ]
    splits = [
        ("log 2.", "log_two", mp.ln2, (53, 53)),
        ("log 2, whose first piece times an exponent is exact.", "short_log_two", mp.ln2, (42, 53)),
        ("1/12.", "twelfth", mp.mpf(1) / 12, (53, 53)),
        ("pi/2.", "half_pi", mp.pi / 2, (53, 53)),
        (
            "What half_pi_high leaves of pi/2. The first piece times 20 bits is exact.",
            "half_pi_rest",
            mp.pi / 2 - float(mp.pi / 2),
            (33, 53),
        ),
    ]
    for comment, name, value, widths in splits:
        high, low = pieces(value, *widths)
        groups.append((comment, {f"{name}_high": high, f"{name}_low": low}))
    return "\n".join(
        f"// {comment}\n"
        + "".join(f"inline constexpr double {n} = {float(v).hex()};\n" for n, v in values.items())
        for comment, values in groups
    )


def polynomial_text(p: Polynomial) -> str:
    coefficients, error = fit(p)
    low, high = p.interval
    comment = f"// {p.meaning}, within 2^{error:.1f}, for p on [{low:.4g}, {high:.4g}].\n"
    if p.split_from is None:
        parameters = "double x"
        body = f"  return polynomial(x,\n{listed(coefficients)});\n"
    else:
        head, rest = coefficients[: p.split_from], coefficients[p.split_from :]
        parameters = "double x, double square"
        body = (
            f"  const double even = polynomial(square,\n{listed(rest[0::2])});\n"
            f"  const double odd = polynomial(square,\n{listed(rest[1::2])});\n"
            f"  return polynomial(x,\n{listed(head)}, fused(odd, x, even));\n"
        )
    return f"{comment}TALLY_DETAIL_INLINE double {p.name}({parameters}) {{\n{body}}}\n"


def table_text() -> str:
    with mp.workprec(TABLE_BITS):
        rows = [table_row(row) for row in range(TABLE_ROWS)]
    lines = (", ".join(f"w{{0x{struct.pack('>d', v).hex()}}}" for v in row) for row in rows)
    entries = "".join(f"    {line},\n" for line in lines)
    return (
        "// The four pieces from 4 r on sum to 2^(32 r - 51) 2/pi, modulo 4. They have a type of\n"
        "// their own, since Clang vectorizes only if it sees that no store can change them.\n"
        "TALLY_DETAIL_INLINE double piece_of_two_over_pi(std::uint64_t index) {\n"
        "  enum class w : std::uint64_t {};\n"
        f"  static constexpr w pieces[] = {{\n{entries}  }};\n"
        "  return bit_cast<double>(static_cast<std::uint64_t>(pieces[index]));\n"
        "}\n"
    )


def header() -> str:
    with mp.workprec(FIT_BITS):
        parts = [constants_text(), *map(polynomial_text, polynomials()), table_text()]
    return "\n".join(
        [
            "// The output of scripts/math_coefficients.py. Change that, and not this.\n"
            "#pragma once\n",
            "#include <tally/detail/core/polynomial.hpp>\n",
            "// clang-format off\n"
            "// NOLINTBEGIN(modernize-use-std-numbers): NVRTC has no <numbers>\n"
            "namespace tally::detail::elementary {\n",
            *parts,
            "}  // namespace tally::detail::elementary\n"
            "// NOLINTEND(modernize-use-std-numbers)\n"
            "// clang-format on\n",
        ]
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--check", type=Path, metavar="FILE")
    checked = parser.parse_args().check
    if checked is None:
        print(header(), end="")
    elif checked.read_text() != header():
        sys.exit(f"{checked} is not this script's output: write it again with {sys.argv[0]}")


if __name__ == "__main__":
    main()
