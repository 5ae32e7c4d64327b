"""Works with indices and scans beside PyTorch, JAX, CUB and float atomics, or on one CPU thread beside plain C loops.

usage: indices.py [cpu] [alone] [small] [WORK_OR_PART...]
"""

import os
import sys
from concurrent.futures import ThreadPoolExecutor
from functools import cached_property

import selection
from indices_cell import CPU_PEERS, GPU_PEERS, Cell
from indices_peers import Peers, compile_with_jax
from indices_works import CPU_ROWS, JAX, WORKS
from peer_processes import has_raced, race_with_peers
from shapes_cell import finish, wait

LOG2, CPU_LOG2, SMALL_LOG2 = 28, 24, 22


class Row:
    """The library alone on a GPU."""

    def __init__(self, name: str, log2: int) -> None:
        self.name, self.log2 = name, log2
        self.made: Cell | None = None

    @property
    def cell(self) -> Cell:
        self.made = self.made or Cell(WORKS[self.name], self.log2)
        return self.made

    def compile_with_jax(self) -> object:
        return JAX in WORKS[self.name].peers and compile_with_jax(WORKS[self.name], self.log2)

    def compile(self) -> None:
        self.cell.ours.prepare()

    def race(self) -> None:
        finish(self.cell.race(wait))


class CpuRow(Row):
    def race(self) -> None:
        cell = Cell(WORKS[self.name], self.log2)
        race = cell.race(wait, threads=1)
        cell.enter_native(race, CPU_PEERS)
        finish(race)


class RowWithPeers(Row):
    @cached_property
    def peers(self) -> Peers:
        return Peers(self.cell, self.log2)

    def compile(self) -> None:
        try:
            self.peers.compile_with_torch()
        finally:
            super().compile()

    def race(self) -> None:
        race = self.cell.race(self.peers.torch.cuda.synchronize)
        self.cell.enter_native(race, GPU_PEERS)
        self.peers.enter(race)
        finish(race)


def main() -> None:
    is_cpu = "cpu" in sys.argv
    words = selection.rows_in("indices", [word for word in sys.argv[1:] if word != "cpu"], list(WORKS))
    names = [word for word in words if word in WORKS] or (CPU_ROWS if is_cpu else list(WORKS))
    log2 = SMALL_LOG2 if "small" in words else CPU_LOG2 if is_cpu else LOG2
    os.environ |= {"GV_DEVICE": "cpu", "GV_CPU_THREADS": "1"} if is_cpu else {"GV_DEVICE": "gpu:0"}
    if not is_cpu and "alone" not in words:
        return race_with_peers([RowWithPeers(name, log2) for name in names])
    rows = [(CpuRow if is_cpu else Row)(name, log2) for name in names]
    with ThreadPoolExecutor() as threads:  # NumPy takes seconds over each answer. The race reports what fails here.
        for row in [] if is_cpu else rows:
            threads.submit(row.compile)
    if sum(not has_raced(row) for row in rows):
        sys.exit("some cells did not finish")
    return None


if __name__ == "__main__":
    main()
