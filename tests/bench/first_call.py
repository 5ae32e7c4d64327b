"""The first call of each fused workload, beside PyTorch eager, torch.compile, CuPy and JAX.

usage: first_call.py [WORKLOAD...]
"""

import os
import sys
import tempfile
from collections.abc import Callable
from functools import partial
from typing import Any

from array_libraries import CACHE_VARIABLES

CACHES = tempfile.TemporaryDirectory(ignore_cleanup_errors=True)
os.environ |= dict.fromkeys(CACHE_VARIABLES, CACHES.name)
# Its pool of compilers is for graphs of many kernels, and would be starting up during the others' turns.
os.environ["TORCHINDUCTOR_COMPILE_THREADS"] = "1"

# ruff: noqa: E402
import torch
from grid_arrays import Answer, Arrays
from grid_peers import Peers
from grid_works import FIRST_CALLS, WORKS, Work
from library_loops import JIT_ALWAYS, Expression
from timing import Contender, Loop, Race, time_loop, turn_order

# First calls are timed on a device that each contender has already used, for an elementwise op and a sum.
WARM_UPS = [
    Work("warm_up", "y = x*x - x", "x", ["y"], lambda xp, x: (x * x - x,), 2, (lambda xp, x, y: y.copy_(x * x - x),)),
    next(work for work in WORKS if work.name == "sum"),
]


def race_work(work: Work, log2: int, number: int) -> Race:
    arrays, race = Arrays(work, "f32", 1 << log2), Race(torch.cuda.synchronize, work.name, "f32", log2, 0)
    torch.compiler.reset()
    peers, answer, ours = Peers(work), Answer(work, arrays), Expression(work.source, [arrays.views])

    def warm_eager() -> Loop:
        """A program that is under way has already loaded the kernels of PyTorch's ops."""
        loop = peers.eager(0, [arrays])
        loop(1)
        return loop

    def first_call(contender: Contender, loop: Loop) -> bool:
        results: list[Any] = []
        answer.reset()
        seconds = time_loop(lambda calls: results.append(loop(calls)), torch.cuda.synchronize, 1)
        if is_right := answer.matches(contender.who, results[0]):
            race.seconds[contender] = seconds
        return is_right

    makers: list[dict[Contender, Callable[[], Loop]]] = [
        {Contender("PyTorch eager"): warm_eager},
        {Contender("torch.compile"): partial(peers.compiled, [arrays])},
        {Contender("CuPy"): partial(peers.with_cupy, [arrays])},
        {Contender("JAX"): partial(peers.with_jax, peers.jitted, [arrays])},
        {  # in this order, or the first would find its kernel compiled
            Contender("gpuvec"): lambda: partial(ours.repeat, 0),
            Contender("gpuvec", "compiling"): lambda: partial(ours.repeat_under, JIT_ALWAYS, 0),
        },
    ]
    for at in turn_order(number, len(makers)):
        for contender, make in makers[at].items():
            answer.reset()
            race.enter(contender, make, partial(first_call, contender))
    return race


def main() -> None:
    for work in WARM_UPS:
        race_work(work, 12, 0)
    chosen = [work for work in WORKS if work.name in (sys.argv[1:] or FIRST_CALLS)]
    for number, work in enumerate(chosen):
        race_work(work, 20, number).report()


if __name__ == "__main__":
    main()
