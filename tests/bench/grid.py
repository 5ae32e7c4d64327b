"""Each work, dtype and size beside every peer, on reused and on fresh buffers.

Each row has a process, or one for each dtype if there are cores for that. They all compile at once, and then
take turns alone on the card.

usage: grid.py [WORK_OR_DTYPE...]
"""

import contextlib
import itertools
import multiprocessing
import os
import sys
import tempfile
from collections.abc import Iterator
from typing import Any

from array_libraries import CACHE_VARIABLES
from grid_works import DTYPES, WORKS


class Allowance:
    """Memory on the card that the processes share. One that needs more than all of it runs alone."""

    def __init__(self, context: Any) -> None:
        self.changed, self.holders, self.held = context.Condition(), context.RawValue("i"), context.RawValue("d")

    @contextlib.contextmanager
    def holding(self, share: float) -> Iterator[None]:
        with self.changed:
            # The time limit is for a holder that has died.
            self.changed.wait_for(lambda: self.holders.value == 0 or self.held.value + share <= 1, 30)
            self.holders.value += 1
            self.held.value += share
        try:
            yield
        finally:
            with self.changed:
                self.holders.value -= 1
                self.held.value -= share
                self.changed.notify_all()


def run_row(number: int, dtypes: list[str], allowance: Allowance, pipe: Any) -> None:
    import grid_row  # here, since it takes seconds and the first process has no use for it

    grid_row.run(WORKS[number], dtypes, allowance, pipe)


def hears_from(pipe: Any) -> bool:
    try:
        return bool(pipe.recv())
    except EOFError:
        return False


def main() -> None:
    dtypes = [name for name in DTYPES if name in sys.argv] or DTYPES
    rows = [number for number, work in enumerate(WORKS) if work.name in sys.argv] or list(range(len(WORKS)))
    has_cores = len(rows) * len(dtypes) <= len(os.sched_getaffinity(0))
    shares = [[dtype] for dtype in dtypes] if has_cores else [dtypes]
    os.environ["PYTHONWARNINGS"] = "ignore:resource_tracker"  # rows exit without tidying up
    context = multiprocessing.get_context("spawn")
    allowance = Allowance(context)
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as caches:
        os.environ |= dict.fromkeys(CACHE_VARIABLES, caches)
        os.environ |= dict.fromkeys(["TORCHINDUCTOR_COMPILE_THREADS", "OMP_NUM_THREADS"], "1")
        processes = []
        for number, share in itertools.product(rows, shares):
            ours, theirs = context.Pipe()
            name, arguments = f"{WORKS[number].name} in {', '.join(share)}", (number, share, allowance, theirs)
            processes.append((context.Process(target=run_row, name=name, args=arguments, daemon=True), ours))
            processes[-1][0].start()
            theirs.close()
        ready = [(process, pipe) for process, pipe in processes if hears_from(pipe)]
        for process, pipe in ready:
            pipe.send("go")
            process.join()
    if failed := [process.name for process, _ in processes if process.exitcode != 0]:
        sys.exit(f"these rows did not finish: {'; '.join(failed)}")


if __name__ == "__main__":
    main()
