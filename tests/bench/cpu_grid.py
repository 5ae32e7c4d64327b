"""The CPU backend and OpenBLAS, both called from C, beside NumPy and numexpr.

The environment sets each one's threads, and $GV_CPU_THREADS is reported for all.

usage: cpu_grid.py [--list | WORK...]
"""

import contextlib
import ctypes
import os
import sys
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

import numexpr
import numpy
from binding import Vector
from library_loops import Expression, host_loops
from scipy.linalg import cython_blas
from timing import Contender, Loop, Race, looped
from workloads import CHAIN, chain_terms

# Each with its vectors, of which the last is the output, and how many are read or written.
WORKS = {
    "add": ("y = a + b", ["a", "b", "y"], 3),
    "axpy": ("y = 0.5*a + y", ["a", "y"], 3),
    "dot": ("total = dot(a, b)", ["a", "b", "total"], 2),
    "chain": (CHAIN.source, ["a", "b", "c", "y"], 4),
}
# No contender shares 2^10 among threads, and one thread takes seconds over 2^24.
SIZES_FOR_ONE_THREAD, SIZES_FOR_MANY = (10, 16, 20), (16, 20, 24)
ROUNDS, WAKING_SECONDS = 4, 0.015


def blas_function(name: str) -> ctypes.c_void_p:
    capsule, python = ctypes.py_object(cython_blas.__pyx_capi__[name]), ctypes.pythonapi
    python.PyCapsule_GetName.restype, python.PyCapsule_GetPointer.restype = ctypes.c_char_p, ctypes.c_void_p
    return ctypes.c_void_p(python.PyCapsule_GetPointer(capsule, python.PyCapsule_GetName(capsule)))


def peers_for(work: str, a: Any, b: Any, c: Any, y: Any, total: Any) -> dict[str, Loop]:
    letter, half, scalar = "s" if a.itemsize == 4 else "d", numpy.array(0.5, a.dtype), total.reshape(())
    axpy = partial(host_loops().repeat_axpy, blas_function(f"{letter}axpy"), a.size, half.ctypes, a.ctypes, y.ctypes)
    repeat_dot = getattr(host_loops(), f"repeat_{letter}dot")
    dot = partial(repeat_dot, blas_function(f"{letter}dot"), a.size, a.ctypes, b.ctypes, total.ctypes)
    names = {"a": a, "b": b, "c": c, "y": y, "k": a.dtype.type(2.5), "h": a.dtype.type(0.5)}  # literals would be f64
    formula = WORKS[work][0].removeprefix("y = ").replace("2.5", "k").replace("0.5", "h")
    fused = {"numexpr": looped(lambda: numexpr.evaluate(formula, names, out=y))}
    peers: dict[str, dict[str, Loop]] = {
        "add": {"NumPy": looped(lambda: numpy.add(a, b, out=y)), **fused},
        "axpy": {"NumPy": looped(lambda: numpy.add(y, 0.5 * a, out=y)), "OpenBLAS": axpy, **fused},
        "dot": {"NumPy": looped(lambda: numpy.dot(a, b, out=scalar)), "OpenBLAS": dot},
        "chain": {"NumPy": looped(lambda: numpy.add(*chain_terms(numpy, a, b, c), out=y)), **fused},
    }
    return peers[work]


def running_threads() -> int:
    count = 0
    for task in Path("/proc/self/task").iterdir():
        with contextlib.suppress(OSError):  # it has ended
            count += (task / "stat").read_text().rpartition(") ")[2].startswith("R")
    return count


def change_threads(loop: Loop, once: float) -> None:
    """The last contender's threads spin for a while, and would take this one's cores. Its own are slow to wake."""
    end = time.monotonic() + 0.5
    while running_threads() > 1 and time.monotonic() < end:
        time.sleep(0.002)
    end = time.monotonic() + WAKING_SECONDS
    while once < 5 * WAKING_SECONDS and time.monotonic() < end:
        loop(1)


def race_work(work: str, vectors: dict[str, Vector], log2: int, threads: int) -> None:
    (source, names, streams), dtype = WORKS[work], vectors["a"].dtype
    a, b, c, y, total = (numpy.asarray(vector).view(f"float{dtype[1:]}") for vector in vectors.values())
    sample = slice(None, None, a.size >> 16 | 1)
    p, q, r = (array[sample].astype("float64") for array in (a, b, c))
    truths: dict[str, Callable[[], Any]] = {
        "add": lambda: p + q,
        "axpy": lambda: 0.5 * p + r,
        "dot": lambda: numpy.einsum("i,i", a, b, dtype="float64"),
        "chain": lambda: CHAIN.function(numpy, p, q, r)[0],
    }
    truth = truths[work]()

    def is_right(loop: Loop) -> bool:
        y[:], total[:] = c, numpy.nan
        loop(1)
        return bool(numpy.allclose(total, truth, 1e-3) if work == "dot" else numpy.allclose(y[sample], truth, 1e-5))

    race = Race(lambda: None, work, dtype, log2, streams * a.nbytes, threads=threads)
    race.enter(Contender("gpuvec"), Expression(source, [{name: vectors[name] for name in names}]).compiled, is_right)
    for who, loop in peers_for(work, a, b, c, y, total).items():
        race.enter(Contender(who), partial(lambda made: made, loop), is_right)
    race.run(ROUNDS, change_threads if threads > 1 else lambda loop, once: None)


def main() -> None:
    if "--list" in sys.argv:
        print(*WORKS, sep="\n")
        return
    os.environ["GV_DEVICE"] = "cpu"
    threads = int(os.environ["GV_CPU_THREADS"])
    for dtype in ("f32", "f64"):
        for log2 in SIZES_FOR_ONE_THREAD if threads == 1 else SIZES_FOR_MANY:
            vectors = {name: Vector(dtype, 1 << log2) for name in "abcy"} | {"total": Vector(dtype, 1)}
            for name in "abc":
                array = numpy.asarray(vectors[name]).view(f"float{dtype[1:]}")
                array[:] = numpy.random.default_rng().uniform(0.5, 1.5, array.size)
            for work in sys.argv[1:] or WORKS:
                race_work(work, vectors, log2, threads)


if __name__ == "__main__":
    main()
