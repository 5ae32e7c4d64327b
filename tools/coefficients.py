"""Derives the constants and polynomials of lib/scalar/math, and writes them there. It needs mpmath.

usage: coefficients.py [--check]

Each polynomial is a near-minimax fit by Lawson's method: least squares, again and again, with more weight where the
error was large. Back substitution rounds each coefficient as it finds it, so the higher powers make up for that.
"""

import sys
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from textwrap import fill
from typing import Any

from mpmath import mp, mpf

Real = Any
Function = Callable[[Real], Real]

FOLDER = Path(__file__).resolve().parent.parent / "lib/scalar/math"
PRECISIONS = (24, 53)
ROUNDS = 10
mp.prec = 320


@dataclass
class Fit:
    """Each pair is for f32 and f64. An error of e in the polynomial is a relative one of e * weight in the op."""

    name: str
    meaning: str
    function: Function
    weight: Function
    ranges: tuple[tuple[Real, Real], tuple[Real, Real]]
    counts: tuple[int, int]


def both(low: Real, high: Real) -> tuple[tuple[Real, Real], tuple[Real, Real]]:
    return (low, high), (low, high)


def of_square(function: Function) -> Function:
    return lambda z: function(mp.sqrt(z))


def odd_fit(name: str, meaning: str, function: Function, end: Real, counts: tuple[int, int]) -> Fit:
    """For a function that starts as x."""
    rest = of_square(lambda x: (function(x) - x) / x**3)
    weight = of_square(lambda x: x**3 / function(x))
    return Fit(name, f"({meaning} - x) / x^3, of x^2", rest, weight, both(0, end**2), counts)


def even_fit(name: str, meaning: str, function: Function, end: Real, counts: tuple[int, int]) -> Fit:
    """For a function that starts as 1."""
    rest = of_square(lambda x: (function(x) - 1) / x**2)
    weight = of_square(lambda x: x**2 / function(x))
    return Fit(name, f"({meaning} - 1) / x^2, of x^2", rest, weight, both(0, end**2), counts)


def exp_rest(x: Real) -> Real:
    return (mp.expm1(x) - x) / x**2


def log1p_fit(name: str, meaning: str, low: Real, high: Real, counts: tuple[int, int]) -> Fit:
    return Fit(name, meaning, lambda x: (mp.log1p(x) - x) / x**2, lambda x: x**2 / mp.log1p(x), both(low, high), counts)


def inverse_erf_ratio(w: Real) -> Real:
    """erfinv(x) / x, where w = -log(1 - x^2)."""
    x = mp.sqrt(-mp.expm1(-w))
    complement = mp.exp(-w) / (1 + x)
    with mp.workprec(100):
        return mp.findroot(lambda y: mp.log(mp.erfc(y) / complement), mp.sqrt(w) * 0.9) / x


def normal_tail(x: Real) -> Real:
    a = 4 * (1 + x) / (1 - x)
    return 2 * (1 + a) * mp.exp(a * a / 2) * mp.ncdf(-a)


def stirling_rest(x: Real) -> Real:
    return mp.loggamma(x) - (x - 0.5) * mp.log(x) + x - mp.log(2 * mp.pi) / 2


def log_of_ratio(u: Real) -> Real:
    return 2 * mp.atanh(u / 2)


# The ranges allow for the rounding of the steps that reduce an argument.
HALF_LN2 = mp.ln2 / 2 + 0.0001
QUARTER_PI = mp.pi / 4 + 0.005
RATIO_END = 2 * (mp.sqrt(2) - 1) / (mp.sqrt(2) + 1) + 0.00001

FITS = [
    Fit(
        "exp",
        "(e^x - 1 - x) / x^2",
        exp_rest,
        lambda x: x**2 / mp.exp(x),
        both(-HALF_LN2, HALF_LN2),
        (5, 10),
    ),
    Fit(
        "expm1",
        "The same, with a small error beside e^x - 1",
        exp_rest,
        lambda x: x**2 / mp.expm1(x),
        both(-HALF_LN2, HALF_LN2),
        (5, 10),
    ),
    Fit("exp2", "(2^x - 1) / x", lambda x: (2**x - 1) / x, lambda x: x / 2**x, both(-0.5, 0.5), (6, 11)),
    odd_fit("sinh", "sinh x", mp.sinh, HALF_LN2, (3, 5)),
    even_fit("cosh", "cosh x", mp.cosh, HALF_LN2, (3, 5)),
    odd_fit("tanh", "tanh x", mp.tanh, mpf(0.625), (5, 11)),
    odd_fit("log", "log((2 + x) / (2 - x))", log_of_ratio, RATIO_END, (3, 7)),
    log1p_fit("log1p", "(log(1 + x) - x) / x^2", -mpf(1) / 3, mpf(1) / 3, (9, 0)),
    Fit(
        "pow",
        "(log((2 + x) / (2 - x)) - x - x^3 / 12) / x^5, of x^2",
        of_square(lambda x: (log_of_ratio(x) - x - x**3 / 12) / x**5),
        lambda z: z**2,
        both(0, RATIO_END**2),
        (3, 7),
    ),
    Fit(
        "cbrt",
        "1 / cbrt(1 + x)",
        lambda x: 1 / mp.cbrt(1 + x),
        lambda x: mp.cbrt(1 + x),
        both(mp.sqrt(0.5) - 1, mp.sqrt(2) - 1),
        (6, 6),
    ),
    odd_fit("sin", "sin x", mp.sin, QUARTER_PI, (3, 6)),
    even_fit("cos", "cos x", mp.cos, QUARTER_PI, (4, 7)),
    odd_fit("tan", "tan x", mp.tan, QUARTER_PI, (7, 15)),
    Fit(
        "sinpi",
        "(sin(pi x) - pi x) / x^3, of x^2",
        of_square(lambda x: (mp.sinpi(x) - mp.pi * x) / x**3),
        of_square(lambda x: x**3 / mp.sinpi(x)),
        both(0, 0.0625),
        (3, 6),
    ),
    even_fit("cospi", "cos(pi x)", mp.cospi, mpf(0.25), (4, 7)),
    odd_fit("asin", "asin x", mp.asin, mpf(0.5), (5, 12)),
    odd_fit("atan", "atan x", mp.atan, mpf(1), (9, 20)),
    Fit(
        "erf",
        "-log(erfc x) / x - 1",
        lambda x: -mp.log(mp.erfc(x)) / x - 1,
        lambda x: x * mp.erfc(x) / mp.erf(x),
        ((0, 4), (0, 6)),
        (9, 24),
    ),
    Fit(
        "normal_tail",
        "2 (1 + a) e^(a^2/2) normcdf(-a) - 1, of (a - 4) / (a + 4)",
        lambda x: normal_tail(x) - 1,
        lambda x: 1 / normal_tail(x),
        ((-1, mpf(11) / 19), (-1, mpf(35) / 43)),
        (11, 24),
    ),
    Fit(
        "erfinv",
        "erfinv(x) / x - 1, of w / 2 - 1/2, where w = -log(1 - x^2) is up to 6.25",
        lambda v: inverse_erf_ratio(2 * v + 1) - 1,
        lambda v: 1 / inverse_erf_ratio(2 * v + 1),
        both(-0.5, 2.625),
        (12, 27),
    ),
    Fit(
        "erfinv_tail",
        "erfinv(x) / (x s) - 1, of s - 4, where s = sqrt(w) is from 2.5 to 6",
        lambda v: inverse_erf_ratio((v + 4) ** 2) / (v + 4) - 1,
        lambda v: 1,
        both(-1.5, 2),
        (12, 30),
    ),
    Fit(
        "erfinv_far_tail",
        "The same, of 1 / sqrt(s) - 1/4, where s is over 6",
        lambda v: inverse_erf_ratio((v + 0.25) ** -4) * (v + 0.25) ** 2 - 1,
        lambda v: 1,
        ((mpf(102) ** -0.25 - 0.25, mpf(6) ** -0.5 - 0.25), (mpf(744) ** -0.25 - 0.25, mpf(6) ** -0.5 - 0.25)),
        (5, 15),
    ),
    Fit(
        "lgamma",
        "(lgamma(2 + x) - digamma(2) x) / x^2",
        lambda x: (mp.loggamma(2 + x) - mp.digamma(2) * x) / x**2,
        lambda x: x**2 / min(abs(mp.loggamma(2 + x)), abs(mp.loggamma(1 + x))),
        both(-0.5, 0.5),
        (8, 18),
    ),
    Fit(
        "stirling",
        "x (lgamma(x) - (x - 1/2) log x + x - log(2 pi) / 2), of 1 / x^2",
        of_square(lambda v: stirling_rest(1 / v) / v),
        of_square(lambda v: v / min(1, mp.loggamma(1 / v))),
        both(0, 0.16),
        (4, 12),
    ),
    log1p_fit("softplus", "(log(1 + x) - x) / x^2, from 0 to 1", 0, 1, (9, 20)),
]

# Each has a value, the number of words that it is split into, and any low bits that each word leaves as zeros.
CONSTANTS: dict[str, tuple[Any, ...]] = {
    "LN2": (mp.ln2, 2),
    "LOG2_E": (1 / mp.ln2, 2),
    "LOG10_E": (1 / mp.ln10, 2),
    "PI": (mp.pi, 3),
    "TWO_OVER_PI": (2 / mp.pi, 1),
    "SQRT2": (mp.sqrt(2), 2),
    "CBRT2": (mp.cbrt(2), 1),
    "TWELFTH": (mpf(1) / 12, 2),
    "DIGAMMA_OF_2": (mp.digamma(2), 2),
    "LOG_PI": (mp.log(mp.pi), 2),
    "STIRLING": (mp.log(2 * mp.pi) / 2 - 0.5, 2),
    "GELU_LINEAR": (mp.sqrt(8 / mp.pi), 2, 5),
    "GELU_CUBIC": (mp.sqrt(8 / mp.pi) * mpf("0.044715"), 2),
}


def rounded(value: Real, precision: int) -> Real:
    with mp.workprec(precision):
        return +value


def literal(value: Real) -> str:
    digits, exponent = float(value).hex().split("p")
    return f"{digits.rstrip('0').rstrip('.')}p{int(exponent)}"


def least_squares(points: list[Real], values: list[Real], shares: list[Real], count: int, precision: int) -> list[Real]:
    """Gives the coefficients from the highest power down."""
    powers = [shares]
    for _ in range(2 * count - 2):
        powers.append([power * x for power, x in zip(powers[-1], points, strict=True)])
    sums, orders = [mp.fsum(power) for power in powers], range(count - 1, -1, -1)
    rows = [[sums[i + j] for j in orders] + [mp.fdot(powers[i], values)] for i in orders]
    for i, pivot in enumerate(rows):
        for row in rows[i + 1 :]:
            factor = row[i] / pivot[i]
            row[i:] = [a - factor * b for a, b in zip(row[i:], pivot[i:], strict=True)]
    found: list[Real] = []
    for i in orders:
        found.insert(0, rounded((rows[i][-1] - mp.fdot(rows[i][i + 1 : -1], found)) / rows[i][i], precision))
    return found


def polynomial(fit: Fit, which: int) -> str:
    (low, high), count = fit.ranges[which], fit.counts[which]
    size = 8 * (count + 1)
    points = [(low + high) / mpf(2) - (high - low) * mp.cospi(mpf(2 * i + 1) / (2 * size)) / 2 for i in range(size)]
    values, weights = [fit.function(x) for x in points], [abs(fit.weight(x)) for x in points]
    shares, tries = [mpf(w) ** 2 for w in weights], []
    for _ in range(ROUNDS):
        found = least_squares(points, values, shares, count, PRECISIONS[which])
        errors = [w * abs(y - mp.polyval(found, x)) for x, y, w in zip(points, values, weights, strict=True)]
        tries.append((max(errors), found))
        shares = [share * mp.sqrt(error) for share, error in zip(shares, errors, strict=True)]
    worst, found = min(tries)
    text = f"POLYNOMIAL({fit.name}_fit, {', '.join(map(literal, found))})"
    lines = fill(text, 110, subsequent_indent="    ", break_on_hyphens=False)
    return f"/* {fit.meaning}. Error 2^{float(mp.log(worst, 2)):.1f} */\n{lines}\n"


def words(precision: int, value: Real, count: int, zeros: int = 0) -> list[str]:
    found: list[Real] = []
    for _ in range(count):
        found.append(rounded(value - sum(found), precision - zeros))
    return list(map(literal, found))


def constants() -> str:
    text = "#ifndef GVI_SCALAR_MATH_CONSTANTS_H\n#define GVI_SCALAR_MATH_CONSTANTS_H\n\n"
    text += "/* Each is rounded to the type in use. _LOW is what that leaves out, and _LOWER what both do. */\n"
    for name, constant in CONSTANTS.items():
        for suffix, *each in zip(("", "_LOW", "_LOWER"), *(words(p, *constant) for p in PRECISIONS), strict=False):
            text += f"#define GVI_{name}{suffix} PICK({', '.join(each)})\n"
    with mp.workprec(1400):
        digits = [f"0x{int(mp.ldexp(2 / mp.pi, 32 * i)) % 2**32:08x}" for i in range(-1, 38)]
    text += "\n/* 64 zeros, and then the bits of 2 / pi after its point. */\n#define GVI_BITS_OF_TWO_OVER_PI \\\n"
    text += fill(", ".join(digits), 106, initial_indent="    ", subsequent_indent="    ").replace("\n", " \\\n")
    return text + "\n\n#endif\n"


def polynomials() -> str:
    for_f32, for_f64 = ("".join(polynomial(fit, which) for fit in FITS if fit.counts[which]) for which in range(2))
    return f"#if IS_F32\n{for_f32}#else\n{for_f64}#endif\n"


def main() -> None:
    for name, make in {"constants.h": constants, "polynomials.inc": polynomials}.items():
        text = f"/* Written by tools/coefficients.py. */\n/* clang-format off */\n{make()}/* clang-format on */\n"
        if "--check" not in sys.argv:
            (FOLDER / name).write_text(text)
        elif (FOLDER / name).read_text() != text:
            sys.exit(f"{name} is not what {sys.argv[0]} writes")


if __name__ == "__main__":
    main()
