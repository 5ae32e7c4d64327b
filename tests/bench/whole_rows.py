"""Whole programs beside PyTorch eager, torch.compile, JAX and CuPy, and beside their floors.

usage: whole_rows.py [alone] [small] [large] [PROGRAM_OR_PART...]
"""

import contextlib
import gc
import os
import sys

import selection
import torch
from binding import Vector, call, library
from peer_processes import has_raced, race_with_peers
from shapes_cell import ROUNDS, wait
from timing import Race, looped, time_loop
from whole_cell import Cell
from whole_peers import Peers, compile_with_jax, forms_for
from whole_program import JAX, SIZES
from whole_works import PROGRAMS

COPIED = 1 << 28  # elements of f32


def bandwidth_of_copy() -> float:
    """In bytes read and written a second."""
    to, source = Vector("f32", COPIED), Vector("f32", COPIED)
    call("fill", source, 1.0)()
    return 2 * to.bytes / min(time_loop(looped(call("copy", to, source)), wait, 10) for _ in range(ROUNDS))


def free_memory() -> None:
    """For the processes that share the card."""
    gc.collect()
    torch.cuda.empty_cache()
    library.gv_pool_trim(0)
    if cupy := sys.modules.get("cupy"):
        cupy.get_default_memory_pool().free_all_blocks()


def summary_of(race: Race) -> str:
    """Our plain call against the fastest peer, plain or replayed."""
    times = sorted((seconds * 1e6, who, mode) for (who, mode, _), seconds in race.seconds.items())
    ours = {mode: time for time, who, mode in times if who == "gpuvec"}
    parts = [", ".join(f"{mode} {time:.1f}" for mode, time in ours.items())]
    if peers := [each for each in times if each[1] != "gpuvec" and each[2] in ("plain", "replay")]:
        time, who, mode = peers[0]
        parts += [f"{who} {mode} {time:.1f}" + (f", ratio {time / ours['plain']:.2f}" if "plain" in ours else "")]
    return "; ".join(parts + [f"{who}, {mode}: {why}" for (who, mode, _), why in race.failures.items()])


class Row:
    """It has peers once it has been compiled."""

    def __init__(self, name: str, size: str, bytes_per_second: float) -> None:
        self.name, self.size, self.bytes_per_second = name, size, bytes_per_second
        self.peers: Peers | None = None

    def compile_with_jax(self) -> None:
        for form, count in forms_for(JAX, PROGRAMS[self.name]):
            with contextlib.suppress(Exception):  # the race reports it
                compile_with_jax(PROGRAMS[self.name], self.size, form, count)

    def compile(self) -> None:
        self.peers = Peers(PROGRAMS[self.name], torch.device("cuda", 0))
        cell = Cell(PROGRAMS[self.name], self.size)
        self.peers.compile(cell)
        free_memory()
        cell.ours.prepare()

    def race(self) -> None:
        free_memory()
        cell = Cell(PROGRAMS[self.name], self.size)
        race = cell.race(self.bytes_per_second)
        if self.peers:
            self.peers.enter(race, cell)
        race.run(ROUNDS)
        print(f"{self.name} {self.size}, in µs: {summary_of(race)}", file=sys.stderr)


def main() -> None:
    words = selection.rows_in("programs", sys.argv[1:], list(PROGRAMS))
    names = [word for word in words if word in PROGRAMS] or list(PROGRAMS)
    sizes = [size for size in SIZES if size in words] or SIZES
    os.environ["GV_DEVICE"] = "gpu:0"
    bandwidth = bandwidth_of_copy()
    library.gv_pool_trim(0)
    rows = [Row(name, size, bandwidth) for name in names for size in sizes]
    if "alone" not in words:
        return race_with_peers(rows)
    if sum(not has_raced(row) for row in rows):
        sys.exit("some cells did not finish")
    return None


if __name__ == "__main__":
    main()
