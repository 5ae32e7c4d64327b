"""Works with loops beside hand-written kernels, plans of calls, PyTorch and JAX, or on one CPU thread beside plain C.

usage: loop_rows.py [cpu] [alone] [WORK...]
"""

import os
import sys
from functools import cached_property

import selection
from loop_cell import Cell
from loop_peers import Peers, compile_with_jax
from loop_works import CPU_WORKS, GPU_WORKS, JAX
from peer_processes import has_raced, race_with_peers
from shapes_cell import finish


class Row:
    """With the peers that need no PyTorch or JAX."""

    def __init__(self, name: str, is_cpu: bool) -> None:
        self.work = next(work for work in (CPU_WORKS if is_cpu else GPU_WORKS) if work.name == name)
        self.is_cpu = is_cpu

    @cached_property
    def cell(self) -> Cell:
        return Cell(self.work, self.is_cpu)

    def compile_with_jax(self) -> object:
        return JAX in self.work.peers and compile_with_jax(self.work)

    def compile(self) -> None:
        self.cell.prepare()

    def race(self) -> None:
        finish(self.cell.race())


class RowWithPeers(Row):
    @cached_property
    def peers(self) -> Peers:
        return Peers(self.cell)

    def compile(self) -> None:
        try:
            self.peers.compile_with_torch()
        finally:
            super().compile()

    def race(self) -> None:
        race = self.cell.race()
        self.peers.enter(race)
        finish(race)


def main() -> None:
    is_cpu = "cpu" in sys.argv
    known = [work.name for work in (CPU_WORKS if is_cpu else GPU_WORKS)]
    words = selection.rows_in("loops", [word for word in sys.argv[1:] if word != "cpu"], known)
    names = [word for word in words if word in known] or known
    os.environ |= {"GV_DEVICE": "cpu", "GV_CPU_THREADS": "1"} if is_cpu else {"GV_DEVICE": "gpu:0"}
    if not is_cpu and "alone" not in words:
        return race_with_peers([RowWithPeers(name, is_cpu) for name in names])
    if sum(not has_raced(Row(name, is_cpu)) for name in names):
        sys.exit("some cells did not finish")
    return None


if __name__ == "__main__":
    main()
