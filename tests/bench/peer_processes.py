"""Compiles rows' peers in many processes at once, which then take turns alone on the card."""

import contextlib
import gc
import multiprocessing
import os
import sys
import tempfile
import time
import traceback
from collections.abc import Callable, Sequence
from typing import Any, Protocol

from array_libraries import CACHE_VARIABLES
from binding import library
from grid import hears_from

MAX_PROCESSES = 16  # each holds about 3 GiB of the card while it compiles
SECONDS_FOR_ROW = 20  # after which its process is taken to hang


class Row(Protocol):
    """It is pickled, before any of these is called."""

    def compile_with_jax(self) -> object: ...

    def compile(self) -> None: ...

    def race(self) -> None: ...


def has_raced(row: Row) -> bool:
    try:
        row.race()
    except Exception:
        traceback.print_exc()
        return False
    return True


def fill_jax_cache(rows: Sequence[Row]) -> None:
    """In a process of its own, since JAX keeps the memory that it tunes in unless it allocates slowly."""
    os.environ["XLA_PYTHON_CLIENT_ALLOCATOR"] = "platform"
    for row in rows:
        with contextlib.suppress(Exception):  # the race reports it
            row.compile_with_jax()


def one_at_a_time(function: Callable[..., Any], lock: Any) -> Callable[..., Any]:
    def locked(*arguments: Any, **named: Any) -> Any:
        with lock:
            return function(*arguments, **named)

    return locked


def compile_and_race(rows: Sequence[Row], tuning: Any, pipe: Any) -> None:
    import jax
    import torch
    from torch._inductor.runtime.triton_heuristics import CachingAutotuner

    torch._dynamo.config.recompile_limit = 256
    CachingAutotuner.benchmark_all_configs = one_at_a_time(CachingAutotuner.benchmark_all_configs, tuning)
    jax.devices()
    gc.freeze()  # or each collection would walk all that has been imported
    for row in rows:
        with contextlib.suppress(Exception):  # the race reports it
            row.compile()
        gc.collect()  # compiling leaves cycles that hold its example arrays
        torch.cuda.empty_cache()
        library.gv_pool_trim(0)
    pipe.send("ready")
    pipe.recv()
    failures = sum(not has_raced(row) for row in rows)
    os._exit(failures > 0)  # at once, since the next process is waiting for the card


def run_processes(rows: Sequence[Row]) -> None:
    context, start = multiprocessing.get_context("spawn"), time.monotonic()
    cores, tuning = min(len(os.sched_getaffinity(0)), MAX_PROCESSES), context.Lock()
    for_jax, for_torch = (min(max(count, 1), len(rows)) for count in (cores // 5, cores - cores // 5))
    compilers = [context.Process(target=fill_jax_cache, args=(rows[at::for_jax],)) for at in range(for_jax)]
    racers = []
    for process in compilers:
        process.start()
    for at in range(for_torch):
        ours, theirs = context.Pipe()
        arguments = rows[at::for_torch], tuning, theirs
        racers.append((context.Process(target=compile_and_race, args=arguments, daemon=True), ours))
        racers[-1][0].start()
        theirs.close()
    ready = [(process, pipe) for process, pipe in racers if hears_from(pipe)]
    for process in compilers:
        process.join()
    print(f"{time.monotonic() - start:.0f} s to compile", file=sys.stderr)
    for process, pipe in ready:
        pipe.send("go")
        process.join(SECONDS_FOR_ROW * len(rows[::for_torch]))
        process.kill()
        process.join()
    if any(process.exitcode != 0 for process, _ in racers):
        sys.exit("some cells did not finish")


def race_with_peers(rows: Sequence[Row]) -> None:
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as caches:
        os.environ |= dict.fromkeys([*CACHE_VARIABLES, "JAX_COMPILATION_CACHE_DIR"], caches)
        os.environ |= dict.fromkeys(["TORCHINDUCTOR_COMPILE_THREADS", "OMP_NUM_THREADS"], "1")
        os.environ["JAX_PERSISTENT_CACHE_MIN_COMPILE_TIME_SECS"] = "0"
        os.environ["PYTHONWARNINGS"] = "ignore:resource_tracker"  # processes exit without tidying up
        run_processes(rows)
