"""`chain` on the CPU backend, beside NumPy and numexpr."""

import os
import sys
from collections.abc import Callable

import numexpr
import numpy
from binding import Vector, expression, race, report
from workloads import CHAIN

LOG2 = 24


def main() -> None:
    os.environ["GV_DEVICE"] = "cpu"
    vectors = {name: Vector("f32", 1 << LOG2) for name in "abcy"}
    a, b, c, y = (numpy.asarray(vector).view("float32") for vector in vectors.values())
    for array in (a, b, c):
        array[:] = numpy.random.default_rng().uniform(0.5, 1.5, array.size)
    names = {"a": a, "b": b, "c": c, "k": numpy.float32(2.5)}  # as a literal it would make numexpr work in f64
    formula = CHAIN.source.removeprefix("y = ").replace("2.5", "k")
    truth = CHAIN.function(numpy, a, b, c)[0]
    contenders: dict[str, Callable[[], object]] = {
        "gpuvec": expression("eval", CHAIN.source, vectors),
        "numexpr": lambda: numexpr.evaluate(formula, names, out=y),
    }
    for who, run in contenders.items():
        y[:] = 0
        run()
        if not numpy.allclose(y, truth, 1e-5):
            sys.exit(f"{who} gave a wrong answer")
    for who, seconds in race({**contenders, "NumPy": lambda: CHAIN.function(numpy, a, b, c)}, lambda: None, 9).items():
        report("chain on the CPU", "f32", LOG2, CHAIN.bytes << LOG2, who, seconds)


if __name__ == "__main__":
    main()
