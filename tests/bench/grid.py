"""Each work, dtype and size beside every peer, on reused and on fresh buffers.

Each row has a process, or one for each dtype if there are cores for that. They all compile at once, and then
take turns alone on the card.

usage: grid.py LOOPS_LIBRARY [--native] [WORK_OR_DTYPE...]
"""

import contextlib
import ctypes
import gc
import itertools
import multiprocessing
import os
import sys
import tempfile
from collections.abc import Callable, Iterator
from functools import partial
from types import SimpleNamespace
from typing import Any

import binding
import torch
from binding import Argument, Loop, Vector, must, race_loops, report
from grid_works import WORKS, Work
from torch_memory import TORCH_DTYPES, tensor_of

SIZES, FRESH_SIZES = (10, 16, 20, 22, 24, 28), (20, 22, 24)  # smaller ones are the host's time; 2^28 fits no cache
FRESH_BYTES = 256 << 20
NO_IDIOM = -1


def views_of(work: Work) -> tuple[tuple[int, int], ...]:
    return work.views or ((0, 1),) * len(work.inputs)


def lengths_of(work: Work, n: int) -> list[int]:
    return [first + n * abs(step) for first, step in views_of(work)]


class Arrays:
    """One set of a work's vectors, which every contender but JAX shares."""

    def __init__(self, work: Work, dtype: str, n: int) -> None:
        self.vectors = {
            name: Vector(dtype, length) for name, length in zip(work.inputs, lengths_of(work, n), strict=True)
        }
        self.inputs = [tensor_of(vector).uniform_(0.5, 1.5) for vector in self.vectors.values()]
        self.views = {
            name: self.vectors[name].slice(first if step > 0 else n - 1, n, step)
            for name, (first, step) in zip(work.inputs, views_of(work), strict=True)
        }
        for name in (name for name in work.outputs if name not in self.vectors):
            is_total = name == "total"
            self.views[name] = self.vectors[name] = Vector(
                dtype.replace("bf16", "f32") if is_total else dtype, 1 if is_total else n
            )
        self.outputs = [tensor_of(self.vectors[name]) for name in work.outputs]


def native_loops(work: Work, dtype: str, n: int, sets: list[Arrays]) -> dict[str, Loop]:
    loops, width = ctypes.CDLL(sys.argv[1]), len(sets[0].vectors)
    bound = [binding.bind(name, view) for arrays in sets for name, view in arrays.views.items()]
    arguments, source, code = (Argument * len(bound))(*bound), work.source.encode(), binding.DTYPES.index(dtype)
    addresses = [vector.address for arrays in sets for vector in arrays.vectors.values()]
    pointers = (ctypes.c_void_p * (len(addresses) + 1))(*addresses)
    must(binding.library.gv_prepare(source, arguments, ctypes.c_size_t(width)))

    def peer(who: str, calls: int) -> int:
        error: int = loops.repeat_peer(who.encode(), work.name.encode(), code, n, pointers, width, len(sets), calls)
        if error > 0:
            sys.exit(f"{who} failed with {error} on {work.name}")
        return error

    found = {who: partial(peer, who) for who in ("CUB", "cuBLAS") if peer(who, 1) != NO_IDIOM}

    return {"gpuvec": lambda calls: must(loops.repeat_gpuvec(source, arguments, width, len(sets), calls)), **found}


def python_loop(
    step: Callable[..., Any], sets: list[list[Any]], donated: list[int], wait: Callable[[Any], Any]
) -> Loop:
    turns = itertools.cycle(sets)

    def loop(calls: int) -> Any:
        for arrays in itertools.islice(turns, calls):
            results = step(*arrays)
            for at, result in zip(donated, results, strict=False) if donated else ():
                arrays[at] = result
        wait(results)
        return results

    return loop


def python_loops(work: Work, dtype: str, n: int, sets: list[Arrays], steps: dict[Any, Any]) -> dict[str, Loop]:
    import grid_peers as peers
    from array_libraries import jax_copy, updated

    loops = {who: python_loop(step, [arrays.inputs for arrays in sets], [], id) for who, step in steps["torch"].items()}
    if dtype != "bf16":
        loops["CuPy"] = python_loop(
            steps["cupy"], [list(map(peers.cupy_view, arrays.inputs)) for arrays in sets], [], id
        )
    torch.cuda.synchronize()
    copies = [list(map(jax_copy, arrays.inputs)) for arrays in sets]
    step = steps[dtype, n] if (dtype, n) in steps else peers.jax_step(work, dtype, lengths_of(work, n))
    return loops | {"JAX": python_loop(step, copies, updated(work), peers.jax_wait)}


def sample(array: Any) -> Any:
    flat = (array if torch.is_tensor(array) else torch.from_dlpack(array)).reshape(-1)
    return flat[:: len(flat) >> 16 | 1].double()


def check_answers(work: Work, dtype: str, arrays: Arrays, loops: dict[str, Loop], pristine: list[Any]) -> None:
    """Peers round bf16 at each step, and add f32 in f32."""
    xp = SimpleNamespace(**vars(torch) | {"module": torch, "widen": lambda x: x, "narrow": lambda x: x})
    truth = [sample(result) for result in work.function(xp, *(x.float() if dtype == "bf16" else x for x in pristine))]
    tolerance = {"bf16": 0.04, "f32": 2e-4, "f64": 1e-7}[dtype]
    for who, loop in loops.items():
        for output in arrays.outputs:
            output.fill_(float("nan"))
        for tensor, values in zip(arrays.inputs, pristine, strict=True):
            tensor.copy_(values)
        torch.cuda.synchronize()
        results = loop(1) or arrays.outputs
        torch.cuda.synchronize()
        if (who, dtype, work.outputs) == ("cuBLAS", "bf16", ["total"]):
            results = [results[0].view(torch.bfloat16)[:1]]
        for result, want in zip(results, truth, strict=True):
            if not torch.allclose(sample(result), want, tolerance, tolerance * want.abs().max().item()):
                sys.exit(f"{who} gave a wrong answer for {work.name} in {dtype}")


def race_cell(work: Work, dtype: str, log2: int, is_fresh: bool, steps: dict[Any, Any]) -> None:
    n = 1 << log2
    moved = work.streams * n * TORCH_DTYPES[dtype].itemsize
    sets = [Arrays(work, dtype, n) for _ in range(2 + FRESH_BYTES // moved if is_fresh else 1)]
    pristine = [tensor.clone() for tensor in sets[0].inputs]
    loops = python_loops(work, dtype, n, sets, steps) if steps else {}
    torch.cuda.synchronize()
    loops |= native_loops(work, dtype, n, sets)
    torch.cuda.synchronize()
    if not is_fresh:
        check_answers(work, dtype, sets[0], loops, pristine)
    fastest: dict[str, float] = {}
    for idiom, seconds in race_loops(loops, torch.cuda.synchronize).items():
        who = idiom.partition("/")[0]
        fastest[who] = min(seconds, fastest.get(who, seconds))
    for who, seconds in fastest.items():
        report(work.name, dtype, log2, moved, who, seconds, "fresh" if is_fresh else "reused")


def hand_memory_back() -> None:
    gc.collect()  # compiling leaves cycles that hold its example arrays
    torch.cuda.empty_cache()
    if "cupy" in sys.modules:
        sys.modules["cupy"].get_default_memory_pool().free_all_blocks()
    must(binding.library.gv_pool_trim(0))


def compile_peers(work: Work, dtypes: list[str], room: Any) -> dict[Any, Any]:
    import grid_peers as peers

    steps: dict[Any, Any] = {"torch": peers.torch_steps(work), "cupy": peers.cupy_step(work)}
    for dtype, n in itertools.product(dtypes, (1 << log2 for log2 in SIZES)):
        is_largest = n == 1 << SIZES[-1]
        if not is_largest:  # JAX keeps the memory that it tunes in, so that one waits for the row's turn
            steps[dtype, n] = peers.jax_step(work, dtype, lengths_of(work, n))
        with room if is_largest else contextlib.nullcontext():
            steps["torch"]["torch.compile"](
                *(tensor_of(Vector(dtype, length)).fill_(1) for length in lengths_of(work, n))
            )
            torch.cuda.synchronize()
            if is_largest:
                hand_memory_back()
    return steps


def cells(dtypes: list[str]) -> Iterator[tuple[str, int, bool]]:
    for dtype, log2 in itertools.product(dtypes, SIZES):
        yield from ((dtype, log2, is_fresh) for is_fresh in (False, True) if not is_fresh or log2 in FRESH_SIZES)


def run_row(number: int, dtypes: list[str], room: Any, pipe: Any) -> None:
    steps = {} if "--native" in sys.argv else compile_peers(WORKS[number], dtypes, room)
    torch.zeros(1, device="cuda")
    pipe.send("ready")
    pipe.recv()
    for dtype, log2, is_fresh in cells(dtypes):
        race_cell(WORKS[number], dtype, log2, is_fresh, steps)
        if log2 == SIZES[-1]:
            hand_memory_back()
    sys.stdout.flush()
    os._exit(0)  # at once, since the next row is waiting for the card


def main() -> None:
    dtypes = [name for name in ("f32", "f64", "bf16") if name in sys.argv] or ["f32", "f64", "bf16"]
    rows = [number for number, work in enumerate(WORKS) if work.name in sys.argv] or list(range(len(WORKS)))
    has_cores = len(rows) * len(dtypes) <= len(os.sched_getaffinity(0))
    shares = [[dtype] for dtype in dtypes] if has_cores else [dtypes]
    context = multiprocessing.get_context("spawn")
    room = context.Semaphore(max(1, torch.cuda.mem_get_info()[1] // (32 << 30)))  # for the largest arrays
    with tempfile.TemporaryDirectory() as caches:
        os.environ |= dict.fromkeys(["TORCHINDUCTOR_CACHE_DIR", "TRITON_CACHE_DIR", "CUPY_CACHE_DIR"], caches)
        os.environ["TORCHINDUCTOR_COMPILE_THREADS"] = "1"
        processes = []
        for number, share in itertools.product(rows, shares):
            ours, theirs = context.Pipe()
            processes.append((context.Process(target=run_row, args=(number, share, room, theirs), daemon=True), ours))
            processes[-1][0].start()
            theirs.close()
        ready = [(process, pipe) for process, pipe in processes if hears_from(pipe)]
        for process, pipe in ready:
            pipe.send("go")
            process.join()
    sys.exit(any(process.exitcode != 0 for process, _ in processes))


def hears_from(pipe: Any) -> bool:
    try:
        return bool(pipe.recv())
    except EOFError:
        return False


if __name__ == "__main__":
    main()
