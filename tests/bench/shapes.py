"""Works with shapes beside PyTorch eager, torch.compile and JAX, or on one CPU thread beside NumPy.

The peers compile in many processes at once, which then take turns alone on the card.

usage: shapes.py [cpu] [alone] [small] [WORK_OR_PART_OR_DTYPE...]
"""

import contextlib
import gc
import multiprocessing
import os
import sys
import tempfile
import time
from collections.abc import Callable
from functools import partial
from typing import Any

import numpy
import selection
from array_libraries import CACHE_VARIABLES
from binding import library
from grid import hears_from
from shapes_cell import NUMPY, Cell, LongExpression, wait
from shapes_peers import Peers, compile_with_jax, returning
from shapes_works import CPU_ROWS, DTYPES, WORKS
from timing import Contender, Race

LOG2, SMALL_LOG2, FIRST_CALL_LOG2, ROUNDS = 28, 22, 20, 4
MAX_PROCESSES = 16  # each holds about 3 GiB of the card while it compiles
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


def finish(race: Race, first_call: float | None) -> None:
    race.seconds = {Contender("gpuvec", "first call"): first_call} if first_call else {}
    race.run(ROUNDS)
    times = [f"{mode if who == 'gpuvec' else who} {each * 1e6:.0f}" for (who, mode, _), each in race.seconds.items()]
    notes = [f"{race.cell.get('launches')} launches", *race.failures.values()]
    print(f"{race.cell['work']} {race.cell['dtype']}, in µs: {', '.join(times)}; {'; '.join(notes)}", file=sys.stderr)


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
        finish(race, None)


def fill_jax_cache(names: list[Name], log2: int) -> None:
    """In a process of its own, since JAX keeps the memory that it tunes in unless it allocates slowly."""
    os.environ["XLA_PYTHON_CLIENT_ALLOCATOR"] = "platform"
    for work, dtype in names:
        with contextlib.suppress(Exception):  # the race reports it
            compile_with_jax(WORKS[work], dtype, log2)


def one_at_a_time(function: Callable[..., Any], lock: Any) -> Callable[..., Any]:
    def locked(*arguments: Any, **named: Any) -> Any:
        with lock:
            return function(*arguments, **named)

    return locked


def compile_and_race(names: list[Name], log2: int, first_calls: dict[Name, float], tuning: Any, pipe: Any) -> None:
    import jax
    import torch
    from torch._inductor.runtime.triton_heuristics import CachingAutotuner

    torch._dynamo.config.recompile_limit = 256
    CachingAutotuner.benchmark_all_configs = one_at_a_time(CachingAutotuner.benchmark_all_configs, tuning)
    jax.devices()
    gc.freeze()  # or each collection would walk all that has been imported
    peers = [Peers(WORKS[work], dtype, log2) for work, dtype in names]
    for each in peers:
        with contextlib.suppress(Exception):  # the race reports it
            each.compile_with_torch()
        gc.collect()  # compiling leaves cycles that hold its example arrays
        torch.cuda.empty_cache()
        with contextlib.suppress(RuntimeError):
            LongExpression(each.work.source, [Cell(each.work, each.dtype, log2).views]).prepare()
        library.gv_pool_trim(0)
    pipe.send("ready")
    pipe.recv()
    for name, each in zip(names, peers, strict=True):
        cell = Cell(each.work, each.dtype, log2)
        race = cell.race(torch.cuda.synchronize)
        each.enter(race, cell)
        finish(race, first_calls.get(name))
    os._exit(0)  # at once, since the next process is waiting for the card


def race_with_peers(names: list[Name], log2: int, first_calls: dict[Name, float]) -> None:
    context, start = multiprocessing.get_context("spawn"), time.monotonic()
    cores, tuning = min(len(os.sched_getaffinity(0)), MAX_PROCESSES), context.Lock()
    for_jax, for_torch = (min(max(count, 1), len(names)) for count in (cores // 5, cores - cores // 5))
    compilers = [context.Process(target=fill_jax_cache, args=(names[at::for_jax], log2)) for at in range(for_jax)]
    racers = []
    for process in compilers:
        process.start()
    for at in range(for_torch):
        ours, theirs = context.Pipe()
        arguments = names[at::for_torch], log2, first_calls, tuning, theirs
        racers.append((context.Process(target=compile_and_race, args=arguments, daemon=True), ours))
        racers[-1][0].start()
        theirs.close()
    ready = [(process, pipe) for process, pipe in racers if hears_from(pipe)]
    for process in compilers:
        process.join()
    print(f"shapes: {time.monotonic() - start:.0f} s to compile", file=sys.stderr)
    for process, pipe in ready:
        pipe.send("go")
        process.join()
    if any(process.exitcode != 0 for process, _ in racers):
        sys.exit("some cells did not finish")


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
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as caches:
        os.environ |= dict.fromkeys([*CACHE_VARIABLES, "JAX_COMPILATION_CACHE_DIR"], caches)
        os.environ |= dict.fromkeys(["TORCHINDUCTOR_COMPILE_THREADS", "OMP_NUM_THREADS"], "1")
        os.environ["JAX_PERSISTENT_CACHE_MIN_COMPILE_TIME_SECS"] = "0"
        os.environ["PYTHONWARNINGS"] = "ignore:resource_tracker"  # processes exit without tidying up
        return race_with_peers(names, log2, first_calls)


if __name__ == "__main__":
    main()
