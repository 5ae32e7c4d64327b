"""The installed Python module: on PyTorch's tensors beside torch.compile and a call from C, or on NumPy's arrays beside
numexpr, with one thread each.

usage: python_calls.py [cpu] [WORK...]
"""

import os
import sys
from functools import partial
from typing import Any

import gpuvec
import numpy
from binding import Vector
from library_loops import Expression
from timing import Contender, Loop, Race, looped
from workloads import CHAIN

SOURCES = {"chain": CHAIN.source, "softmax": "y = softmax(a, axis=1)"}
ROUNDS, ROW_LENGTH = 8, 1024


def race_on_cpu(log2: int) -> None:
    import numexpr

    numexpr.set_num_threads(1)
    a, b, c, y = numpy.random.default_rng().uniform(0.5, 1.5, (4, 1 << log2)).astype("f4")
    names = {"a": a, "b": b, "c": c, "k": numpy.float32(2.5)}  # a literal would be f64
    formula = CHAIN.source.removeprefix("y = ").replace("2.5", "k")
    (truth,) = CHAIN.function(numpy, a, b, c)

    def is_right(loop: Loop) -> bool:
        y[:] = numpy.nan
        loop(1)
        return bool(numpy.allclose(y, truth, 1e-5))

    race = Race(lambda: None, "chain", "f32", log2, 4 * y.nbytes, threads=1)
    race.enter(
        Contender("gpuvec"), lambda: looped(partial(gpuvec.evaluate, CHAIN.source, a=a, b=b, c=c, y=y)), is_right
    )
    race.enter(Contender("numexpr"), lambda: looped(partial(numexpr.evaluate, formula, names, out=y)), is_right)
    race.run(ROUNDS)


def race_on_gpu(work: str, log2: int) -> None:
    import torch
    from torch_memory import tensor_of

    def in_torch(y: Any, a: Any, b: Any = None, c: Any = None) -> None:
        y.copy_(CHAIN.function(torch, a, b, c)[0] if work == "chain" else torch.softmax(a, 1))

    shape = [1 << log2] if work == "chain" else [(1 << log2) // ROW_LENGTH, ROW_LENGTH]
    vectors = {name: Vector("f32", 1 << log2) for name in ("yabc" if work == "chain" else "ya")}
    tensors = {name: tensor_of(vector).view(shape).uniform_(0.5, 1.5) for name, vector in vectors.items()}
    y = tensors["y"]
    in_torch(**tensors)
    truth = y.flatten()[::257].clone()

    def is_right(loop: Loop) -> bool:
        y.fill_(torch.nan)
        torch.cuda.synchronize()
        loop(1)
        torch.cuda.synchronize()
        return bool(torch.allclose(y.flatten()[::257], truth, 1e-4, 0))

    steps = {
        "gpuvec": partial(gpuvec.evaluate, SOURCES[work], **tensors),
        "torch.compile": partial(torch.compile(in_torch, dynamic=False, fullgraph=True), *tensors.values()),
    }
    from_c = Expression(SOURCES[work], [{name: vector.reshaped(shape) for name, vector in vectors.items()}])
    race = Race(torch.cuda.synchronize, work, "f32", log2, len(vectors) * y.nbytes)
    for who, step in steps.items():
        race.enter(Contender(who), partial(looped, step), is_right)
    race.enter(Contender("A call from C"), from_c.compiled, is_right)
    race.run(ROUNDS)


def main() -> None:
    if "cpu" in sys.argv:
        os.environ["GV_CPU_THREADS"] = "1"
        for log2 in (10, 16, 20, 24):
            race_on_cpu(log2)
        return
    os.environ |= {"GV_DEVICE": "gpu:0", "GV_JIT": "always"}  # the steady state
    for work in sys.argv[1:] or SOURCES:
        for log2 in (10, 28):
            race_on_gpu(work, log2)


if __name__ == "__main__":
    main()
