"""Works with shapes beside PyTorch eager, torch.compile and JAX, or on one CPU thread beside NumPy.

usage: shapes.py [cpu] [alone] [small] [WORK_OR_PART_OR_DTYPE...]
"""

import contextlib
import os
import sys
from functools import cached_property, partial

import numpy
import selection
from peer_processes import race_with_peers
from shapes_cell import NUMPY, Cell, LongExpression, finish, wait
from shapes_peers import Peers, compile_with_jax, returning
from shapes_works import CPU_ROWS, DTYPES, WORKS
from timing import Contender

LOG2, SMALL_LOG2, FIRST_CALL_LOG2 = 28, 22, 20
Name = tuple[str, str]  # of a work, and its dtype


def time_first_calls(names: list[Name]) -> dict[Name, float]:
    """Before any kernel has been compiled, and after one other call with shapes."""
    warm_up = Cell(WORKS["bias"], "f32", FIRST_CALL_LOG2)
    LongExpression("y = x - b", [warm_up.views]).repeat(0, 1)
    seconds = {}
    for work, dtype in names:
        with contextlib.suppress(RuntimeError):  # the race reports it
            seconds[work, dtype] = Cell(WORKS[work], dtype, FIRST_CALL_LOG2).first_call()
    return seconds


def race_on_cpu(names: list[Name], log2: int) -> None:
    for work, dtype in names:
        cell = Cell(WORKS[work], dtype, log2)
        race = cell.race(wait, threads=1)
        inputs = [
            numpy.asarray(array.vector).view("u1" if array.dtype == "u8" else "f4").reshape(array.shape)
            for array in cell.inputs.values()
        ]
        in_numpy = partial(returning, partial(cell.work.function, NUMPY), inputs, tuple)
        race.enter(Contender("NumPy"), in_numpy, partial(cell.is_returned_by, lambda array, window: array[window]))
        finish(race)


class Row:
    def __init__(self, work: str, dtype: str, log2: int, first_call: float | None) -> None:
        self.work, self.dtype, self.log2, self.first_call = work, dtype, log2, first_call

    @cached_property
    def peers(self) -> Peers:
        return Peers(WORKS[self.work], self.dtype, self.log2)

    def compile_with_jax(self) -> object:
        return compile_with_jax(WORKS[self.work], self.dtype, self.log2)

    def compile(self) -> None:
        try:
            self.peers.compile_with_torch()
        finally:
            LongExpression(WORKS[self.work].source, [Cell(WORKS[self.work], self.dtype, self.log2).views]).prepare()

    def race(self) -> None:
        cell = Cell(WORKS[self.work], self.dtype, self.log2)
        race = cell.race(self.peers.torch.cuda.synchronize)
        self.peers.enter(race, cell)
        finish(race, self.first_call)


def main() -> None:
    is_cpu = "cpu" in sys.argv
    words = selection.rows_in("shapes", [word for word in sys.argv[1:] if word != "cpu"], list(WORKS))
    rows = [word for word in words if word in WORKS] or (CPU_ROWS if is_cpu else list(WORKS))
    dtypes = ["f32"] if is_cpu else [dtype for dtype in DTYPES if dtype in words] or DTYPES
    names = [(row, dtype) for row in rows for dtype in dtypes if dtype in WORKS[row].dtypes]
    log2 = SMALL_LOG2 if is_cpu or "small" in words else LOG2
    os.environ |= {"GV_DEVICE": "cpu", "GV_CPU_THREADS": "1"} if is_cpu else {"GV_DEVICE": "gpu:0"}
    if is_cpu:
        return race_on_cpu(names, log2)
    first_calls = time_first_calls(names)
    if "alone" in words:
        for work, dtype in names:
            finish(Cell(WORKS[work], dtype, log2).race(wait), first_calls.get((work, dtype)))
        return None
    return race_with_peers([Row(*name, log2, first_calls.get(name)) for name in names])


if __name__ == "__main__":
    main()
