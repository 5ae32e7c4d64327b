"""One row of the grid, in a process of its own: it compiles while the other rows do, and is timed alone."""

import contextlib
import ctypes
import gc
import itertools
import os
import sys
import time
from collections.abc import Callable
from functools import partial
from typing import Any

import cupy
import grid_native
import torch
from binding import library, must, new_stream
from grid_arrays import Answer, Arrays
from grid_peers import Peers
from grid_works import Work, lengths_of
from library_loops import Expression
from timing import Contender, Loop, Race
from torch_memory import TORCH_DTYPES

REPLAYED_SIZES, LONG_SIZES = (10, 16, 20, 22), (24, 28)  # a long call hides the cost of its launch
FRESH_SIZES = (20, 22, 24)  # smaller ones are the host's time; 2^28 fits no cache
FRESH_BYTES = 256 << 20
SHARE_FOR_TUNING = 0.5  # of the card, for all rows' long arrays while they compile


def make_race(peers: Peers, stream: ctypes.c_void_p, dtype: str, log2: int, buffers: str) -> Race:
    work, n = peers.work, 1 << log2
    moved = work.streams * n * TORCH_DTYPES[dtype].itemsize
    sets = [Arrays(work, dtype, n, stream) for _ in range(2 + FRESH_BYTES // moved if buffers == "fresh" else 1)]
    answer, replays = Answer(work, sets[0]), log2 in REPLAYED_SIZES
    ours = Expression(work.source, [arrays.views for arrays in sets])
    makers: dict[Contender, Callable[[], Loop | None]] = dict(peers.plain(sets))
    makers |= {Contender("gpuvec"): ours.compiled, Contender("gpuvec", "interpreter"): ours.interpreted}
    makers |= grid_native.contenders(work, sets, replays)
    if replays:
        makers[Contender("gpuvec", "replay")] = partial(ours.replayed, stream)
    if replays and buffers == "reused":
        makers |= peers.replayed(sets[0])

    def is_right(who: str, loop: Loop) -> bool:
        verdict = answer.is_given_by(who, loop)
        if len(sets) > 1:
            loop(len(sets))  # so that no round has a set's first use
        torch.cuda.synchronize()
        return verdict

    race = Race(torch.cuda.synchronize, work.name, dtype, log2, moved, buffers)
    for contender, make in makers.items():
        race.enter(contender, make, partial(is_right, contender.who))
    return race


def hand_memory_back() -> None:
    gc.collect()  # compiling leaves cycles that hold its example arrays
    torch.cuda.empty_cache()
    cupy.get_default_memory_pool().free_all_blocks()
    must(library.gv_pool_trim(0))


def compile_for_long_arrays(peers: Peers, dtype: str, log2: int, allowance: Any) -> None:
    """A failure here happens again in the race, which reports it."""
    work, n = peers.work, 1 << log2
    size = TORCH_DTYPES[dtype].itemsize * (sum(lengths_of(work, n)) + 2 * n * len(work.outputs))  # tuning clones them
    if log2 < LONG_SIZES[-1]:  # JAX keeps the memory that it tunes in, so the longest waits for the row's turn
        with contextlib.suppress(Exception):
            peers.jax_step(dtype, n)
    with allowance.holding(size / torch.cuda.mem_get_info()[1] / SHARE_FOR_TUNING):
        arrays = None
        with contextlib.suppress(Exception):
            arrays = Arrays(work, dtype, n)
            peers.compiled([arrays])(1)
        torch.cuda.synchronize()
        del arrays  # only now, since a free does not wait for PyTorch's stream
        hand_memory_back()


def run(work: Work, dtypes: list[str], allowance: Any, pipe: Any) -> None:
    start, peers, stream = time.monotonic(), Peers(work), new_stream()
    gc.freeze()  # or each collection would walk all that has been imported
    short = {cell: make_race(peers, stream, *cell, "reused") for cell in itertools.product(dtypes, REPLAYED_SIZES)}
    gc.freeze()
    for dtype, log2 in itertools.product(dtypes, LONG_SIZES):
        compile_for_long_arrays(peers, dtype, log2, allowance)
    gc.freeze()
    pipe.send("ready")
    compiling = time.monotonic() - start
    pipe.recv()
    start = time.monotonic()
    for dtype in dtypes:
        for log2 in REPLAYED_SIZES:
            short[dtype, log2].run(6)
        for log2 in FRESH_SIZES:
            make_race(peers, stream, dtype, log2, "fresh").run(5)
        for log2 in LONG_SIZES:
            make_race(peers, stream, dtype, log2, "reused").run(5)
        hand_memory_back()
    print(f"grid:{work.name}: {compiling:.0f} s to compile, {time.monotonic() - start:.1f} s alone", file=sys.stderr)
    os._exit(0)  # at once, since the next row is waiting for the card
