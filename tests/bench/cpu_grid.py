"""The CPU backend beside NumPy, numexpr and OpenBLAS, which SciPy brings. All are called from Python.

usage: cpu_grid.py [--list | WORK...]
"""

import os
import sys
import time
from collections.abc import Callable
from typing import Any

import numexpr
import numpy
from binding import Vector, call, expression, race, report
from scipy.linalg import blas
from workloads import CHAIN

Run = Callable[[], Any]
WORKS = {
    "add": ("y = a + b", 3),
    "axpy": ("y = 0.5*a + y", 3),
    "dot": ("total = dot(a, b)", 2),
    "chain": (CHAIN.source, 4),
}


def peers_for(work: str, a: Any, b: Any, c: Any, y: Any) -> dict[str, Run]:
    axpy, dot = blas.get_blas_funcs(("axpy", "dot"), (a,))
    names = {"a": a, "b": b, "c": c, "y": y, "k": a.dtype.type(2.5), "h": a.dtype.type(0.5)}  # literals would be f64
    formula = WORKS[work][0].removeprefix("y = ").replace("2.5", "k").replace("0.5", "h")
    fused: dict[str, Run] = {"numexpr": lambda: numexpr.evaluate(formula, names, out=y)}
    peers: dict[str, dict[str, Run]] = {
        "add": {"NumPy": lambda: numpy.add(a, b, out=y), **fused},
        "axpy": {"NumPy": lambda: numpy.add(y, 0.5 * a, out=y), "OpenBLAS": lambda: axpy(a, y, a=0.5), **fused},
        "dot": {"NumPy": lambda: a @ b, "OpenBLAS": lambda: dot(a, b)},
        "chain": {"NumPy": lambda: CHAIN.function(numpy, a, b, c)[0], **fused},
    }
    return peers[work]


def race_size(dtype: str, log2: int) -> None:
    vectors = {name: Vector(dtype, 1 << log2) for name in "abcy"} | {"total": Vector(dtype, 1)}
    a, b, c, y, total = (numpy.asarray(vector).view(f"float{dtype[1:]}") for vector in vectors.values())
    for array in (a, b, c):
        array[:] = numpy.random.default_rng().uniform(0.5, 1.5, array.size)
    for work, (source, streams) in WORKS.items():
        if sys.argv[1:] and work not in sys.argv:
            continue
        used = {"add": "aby", "axpy": "ay", "dot": ["a", "b", "total"], "chain": "abcy"}[work]
        ours = expression("eval", source, {name: vectors[name] for name in used})
        ours = call("axpy", vectors["y"], 0.5, vectors["a"]) if work == "axpy" else ours
        y[:] = c
        ours()
        answer, peers = (total if work == "dot" else y).copy(), peers_for(work, a, b, c, y)
        for who, run in peers.items():
            y[:] = c
            if not numpy.allclose(run(), answer, 1e-3 if work == "dot" else 1e-5):
                sys.exit(f"{who} disagrees on {work}")
        # Each is timed by itself, since their idle threads spin for a while and would slow the next one's.
        for who, run in {"gpuvec": ours, **peers}.items():
            time.sleep(0.3)
            report(work, dtype, log2, streams * a.nbytes, who, race({who: run}, lambda: None)[who])


def main() -> None:
    if "--list" in sys.argv:
        print(*WORKS, sep="\n")
        return
    os.environ["GV_DEVICE"] = "cpu"
    for dtype in ("f32", "f64"):
        for log2 in (10, 16, 20, 24):
            race_size(dtype, log2)


if __name__ == "__main__":
    main()
