"""Checks sin, cos and tan against mpmath, at the floats of each exponent that are nearest to multiples of pi / 2.

usage: hard_angles.py SHARED_LIBRARY
"""

import math
import sys
from collections.abc import Iterator
from contextlib import ExitStack
from ctypes import byref, c_size_t, c_void_p

import numpy as np
from cases import ALL_DTYPES
from library import CODES, Library
from mpmath import mp

BOUND = 2  # ulps
mp.prec = 1400


def hard_angles(digits: int, greatest_exponent: int) -> Iterator[float]:
    """The significands that bring an angle nearest to whole quadrants are denominators of a continued fraction."""
    for exponent in range(1 - digits, greatest_exponent - digits + 1):
        rest, denominators = mp.ldexp(2 / mp.pi, exponent), [0, 1]
        while denominators[-1] < 2**digits:
            rest = 1 / mp.frac(rest)
            denominators.append(int(rest) * denominators[-1] + denominators[-2])
        yield from (math.ldexp(significand, exponent) for significand in denominators[:-1][-3:] if significand)


def worst_error(library: Library, stream: c_void_p, name: str, dtype: str) -> float:
    limits = np.finfo(np.float32) if dtype == "f32" else np.finfo(np.float64)
    angles = np.array(list(hard_angles(limits.nmant + 1, limits.maxexp)), ALL_DTYPES[dtype])
    with ExitStack() as held:
        vec, data = library.handle(held), (c_size_t(angles.size), c_void_p(angles.ctypes.data))
        library.must(library.gv.gv_vec_from_host(byref(vec), stream, CODES.index(dtype), *data))
        library.must(getattr(library.gv, f"gv_{name}")(vec, vec))
        results = library.download(vec)
    truths = [getattr(mp, name)(float(angle)) for angle in angles]
    ulps = np.spacing(np.abs(np.array(truths, angles.dtype)))
    errors = [abs(truth - float(got)) / float(ulp) for truth, got, ulp in zip(truths, results, ulps, strict=True)]
    return float(np.max(np.array(errors, float)))


def main() -> None:
    library = Library(sys.argv[1])
    for device, stream in library.streams.items():
        for name in "sin", "cos", "tan":
            for dtype in "f32", "f64":
                error = worst_error(library, stream, name, dtype)
                print(f"device {device}: {name} {dtype} is within {error:.2f} ulp")
                if not error <= BOUND:
                    sys.exit(f"The bound is {BOUND}")


if __name__ == "__main__":
    main()
