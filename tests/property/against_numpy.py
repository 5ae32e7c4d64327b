"""Runs random programs with shapes and indices.

The CPU must give NumPy's results, and each kernel kind on a GPU the CPU's bits. A failure is reduced to a small case,
and printed with the options that run it again.
"""

import argparse
import multiprocessing
import os
import random
import re
import shlex
import sys
import time
import warnings
from collections import Counter
from collections.abc import Callable, Iterator
from concurrent.futures import ProcessPoolExecutor
from concurrent.futures.process import BrokenProcessPool
from typing import Any, NamedTuple

import numpy as np
from cases import REALS, Case, Outcome
from library import Library
from oracle import expected
from real_cases import real_cases
from shrinking import shrunk
from statements import program_cases
from values import Unsuitable

SECONDS_TO_SHRINK = 60
# The library runs in a child process, and these tell which case crashed it.
current_seed, current_binding = multiprocessing.RawValue("q"), multiprocessing.RawValue("q")


class Failure(NamedTuple):
    kind: str  # a smaller case must fail in the same way
    details: str = ""


def cases_from(seed: int) -> Iterator[Case]:
    return (real_cases if seed % 8 == 7 else program_cases)(random.Random(seed))


def wrong_status(got: Outcome, want: Outcome) -> Failure | None:
    if got.status == "GV_ERR_INDEX" and want.bad_indices:
        named = re.search(r"index (-?\d+) is outside .* length (\d+)", got.message)
        if named and (float(named[1]), int(named[2])) in want.bad_indices:
            return None
        return Failure("named an index that is not out of range", got.message)
    if got.status == "GV_ERR_INDEX" or not got.status.startswith(want.status):
        return Failure(f"gave {got.status}, not {want.status}", f"{got.message}\n{want.message}")
    return None


def difference(got: Outcome, want: Outcome, same: Callable[[str, Any, Any], Any]) -> Failure | None:
    if got.arrays.keys() != want.arrays.keys():
        return Failure("gave the wrong results", f"{list(got.arrays)}, not {list(want.arrays)}")
    for name, wanted in want.arrays.items():
        array = got.arrays[name]
        if (array.dtype, array.shape) != (wanted.dtype, wanted.shape):
            details = f"{name} is {array.dtype}{array.shape}, not {wanted.dtype}{wanted.shape}"
            return Failure("gave the wrong dtype or shape", details)
        if (wrong := np.flatnonzero(~same(name, array, wanted))).size:
            details = f"{name}'s storage at {wrong[:8]}: {array.flat[wrong[:8]]}, not {wanted.flat[wrong[:8]]}"
            return Failure("gave wrong values", details)
    return None


def same_bits(_: str, a: Any, b: Any) -> Any:
    return (a.view(f"u{a.itemsize}") == b.view(f"u{b.itemsize}")) | ((a != a) & (b != b))


def check(library: Library, case: Case, want: Outcome, kinds: list[str]) -> Failure | None:
    # Only for these is the sign of a zero known.
    knows_bits = any(x.values in REALS for x in case.vectors.values()) and "max" not in case.source

    def as_numpy(name: str, a: Any, b: Any) -> Any:
        if name in want.inexact:
            return np.isclose(a, b, rtol=1e-5, atol=1e-5, equal_nan=True)
        return same_bits(name, a, b) | ((a == b) & (not knows_bits))

    previous = None
    for kind in kinds:
        got = library.run(case, kind)
        failure = wrong_status(got, want) or difference(got, want, as_numpy)
        if not failure and previous and (failure := difference(got, previous, same_bits)):
            failure = Failure("gave other bits than the kind before", failure.details)
        if failure:
            return Failure(f"{kind} {failure.kind}", failure.details)
        previous = got
    return None


def kinds_for(library: Library, compiles: bool) -> list[str]:
    return ["cpu", *(["interpreter", *(["generated"] if compiles else [])] if len(library.streams) > 1 else [])]


def check_programs(path: str, seeds: range, compiled: int) -> Failure | None:
    library, statuses = Library(path), Counter[str]()
    for current_seed.value in seeds:
        kinds = kinds_for(library, current_seed.value < seeds.start + compiled)
        for current_binding.value, case in enumerate(cases_from(current_seed.value)):
            try:
                want = expected(case)
            except Unsuitable:
                continue
            statuses[want.status] += 1
            if failure := check(library, case, want, kinds):
                return failure
    runs = statuses["GV_OK"] + statuses["GV_ERR_INDEX"]
    print(f"{runs} calls gave NumPy's results, {statuses['GV_ERR_INDEX']} of them with bad indices,", end=" ")
    print(f"and {statuses.total() - runs} were refused as in NumPy, on:", end=" ")
    print(", ".join(kinds_for(library, compiled > 0)), flush=True)
    if len(library.streams) == 1 and "gpu" in os.environ.get("GV_DEVICE", "").lower():
        sys.exit("there is no GPU")
    if len(seeds) >= 100 and runs < len(seeds):
        sys.exit("too few of the cases could be run")
    return None


def check_case(path: str, case: Case, compiles: bool) -> Failure | None:
    library = Library(path)
    return check(library, case, expected(case), kinds_for(library, compiles))


def in_a_child(function: Callable[..., Failure | None], *arguments: Any) -> Failure | None:
    with ProcessPoolExecutor(1, multiprocessing.get_context("fork")) as child:
        try:
            return child.submit(function, *arguments).result()
        except BrokenProcessPool:
            return Failure("the library crashed")


def report(path: str, case: Case, failure: Failure, compiles: bool) -> None:
    deadline = time.monotonic() + SECONDS_TO_SHRINK

    def fails_alike(other: Case) -> bool:
        try:
            expected(other)
        except (Unsuitable, AttributeError, KeyError, TypeError):  # a simplification may make nonsense
            return False
        found = time.monotonic() < deadline and in_a_child(check_case, path, other, compiles)
        return isinstance(found, Failure) and found.kind == failure.kind and "never" not in found.details

    if fails_alike(case):
        case = shrunk(case, fails_alike)
        failure = in_a_child(check_case, path, case, compiles) or failure
    else:
        print("It fails only after the calls before it.")
    print(f"{failure.kind}: {failure.details}".strip(), case.source, sep="\n")
    for name, value in (case.vectors | case.scalars | case.aliases).items():
        print(f"    {name}: {value}")
    print(f"Alone: --compiled {compiles:d} --case {shlex.quote(case.to_json())}\n", flush=True)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("library", help="libgpuvec.so, or the tests' libgpuvec-emulated.so")
    parser.add_argument("--seed", type=int, default=int(os.environ.get("GV_TEST_SEED", "20261225")))
    parser.add_argument("--programs", type=int, default=500, help="each has the next seed")
    parser.add_argument("--compiled", type=int, default=20, help="how many of them also run as generated kernels")
    parser.add_argument("--failures", type=int, default=1, help="how many to find before stopping")
    parser.add_argument("--case", type=Case.from_json, help="run only this one, as a failure printed it")
    options = parser.parse_args()
    warnings.simplefilter("ignore", RuntimeWarning)  # NumPy's, on overflow and on too few elements for a variance
    if options.case:
        failure = check_case(options.library, options.case, options.compiled > 0)
        print(*failure or ["passed"], sep=": ")
        return failure is not None
    print(f"--seed {options.seed}", flush=True)
    seeds, failures = range(options.seed, options.seed + options.programs), 0
    while failures < options.failures:
        compiled = options.seed + options.compiled - seeds.start
        if not (failure := in_a_child(check_programs, options.library, seeds, compiled)):
            break
        seed, failures = current_seed.value, failures + 1
        compiles = seed < seeds.start + compiled and not failure.kind.startswith(("cpu", "interpreter"))
        print(f"FAILED: --seed {seed} --programs 1 --compiled {compiles:d}")
        report(options.library, list(cases_from(seed))[current_binding.value], failure, compiles)
        seeds = range(seed + 1, seeds.stop)
    return failures > 0


if __name__ == "__main__":
    sys.exit(main())
