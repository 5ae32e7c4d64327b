"""Just enough of libgpuvec, through ctypes, and the timing that the Python benchmarks share."""

import ctypes
import functools
import json
import statistics
import sys
import time
from collections.abc import Callable
from typing import Any

library = ctypes.CDLL("libgpuvec.so.0")
library.gv_last_error.restype = ctypes.c_char_p
library.gv_vec_data.restype = ctypes.c_void_p
library.gv_dtype_size.restype = ctypes.c_size_t

Loop = Callable[[int], Any]  # makes that many calls
DTYPES = ["", "bool", "i8", "i16", "i32", "i64", "u8", "u16", "u32", "u64", "f16", "bf16", "f32", "f64"]


def must(status: int) -> None:
    if status != 0:
        sys.exit(library.gv_last_error().decode())


class Handle:
    def __init__(self) -> None:
        self._as_parameter_ = ctypes.c_void_p()

    def __del__(self) -> None:
        library.gv_vec_free(self)


class Vector(Handle):
    """Peers see its bytes through the array interfaces, so all contenders work on the same memory."""

    def __init__(self, dtype: str, n: int, stream: ctypes.c_void_p | None = None) -> None:
        super().__init__()
        code = DTYPES.index(dtype)
        must(library.gv_vec_create(ctypes.byref(self._as_parameter_), stream, code, ctypes.c_size_t(n)))
        must(library.gv_sync(stream))
        self.dtype = dtype
        self.bytes = n * int(library.gv_dtype_size(code))
        self.address = library.gv_vec_data(self)
        interface = {"shape": (self.bytes,), "typestr": "|u1", "data": (self.address, False), "version": 3}
        self.__cuda_array_interface__ = self.__array_interface__ = interface

    def slice(self, start: int, n: int, step: int) -> Handle:
        view, where = Handle(), (ctypes.c_size_t(start), ctypes.c_size_t(n), ctypes.c_ssize_t(step))
        must(library.gv_vec_slice(ctypes.byref(view._as_parameter_), self, *where))
        return view


def call(name: str, *arguments: Any) -> Callable[[], None]:
    function = getattr(library, f"gv_{name}")
    converted = [ctypes.c_double(value) if isinstance(value, float) else value for value in arguments]
    return lambda: must(function(*converted))


def looped(run: Callable[[], object]) -> Loop:
    def loop(calls: int) -> None:
        for _ in range(calls):
            run()

    return loop


def time_loop(loop: Loop, wait: Callable[[], object], calls: int) -> float:
    wait()
    start = time.perf_counter()
    loop(calls)
    wait()
    return (time.perf_counter() - start) / calls


def time_after_warming_up(loop: Loop, wait: Callable[[], object], calls: int) -> float:
    """The last contender leaves its code and data in the caches, and may have threads still at work."""
    if calls > 1:
        time_loop(loop, wait, calls // 4)
    return time_loop(loop, wait, calls)


def report(work: str, dtype: str, log2: int, moved: int, who: str, seconds: float, buffers: str = "reused") -> None:
    cell = {"work": work, "dtype": dtype, "log2": log2, "buffers": buffers, "bytes": moved}
    print(json.dumps({**cell, "who": who, "seconds": float(f"{seconds:.6g}")}))


def race_loops(loops: dict[str, Loop], wait: Callable[[], object], rounds: int = 5) -> dict[str, float]:
    """Each contender's median time over interleaved rounds of at least 2 ms."""
    calls = {}
    for who, loop in loops.items():
        # One stalled call would make every round so short that its wait outweighed its calls.
        once = min(time_loop(loop, wait, 1) for _ in range(2))
        if once < 2e-4:
            once = min(once, time_loop(loop, wait, 20))
        calls[who] = 1 if once > 0.004 else (8 if once < 0.002 else 4) + int(0.002 / once)
    if min(calls.values()) > 12:  # the host's time, which is the noisiest
        rounds += 4
    times = [{who: time_after_warming_up(loop, wait, calls[who]) for who, loop in loops.items()} for _ in range(rounds)]
    return {who: statistics.median(each[who] for each in times) for who in loops}


def race(contenders: dict[str, Callable[[], object]], wait: Callable[[], object], rounds: int = 5) -> dict[str, float]:
    return race_loops({who: looped(run) for who, run in contenders.items()}, wait, rounds)


class Argument(ctypes.Structure):
    _fields_ = [
        ("name", ctypes.c_char_p),
        ("kind", ctypes.c_int),
        ("dtype", ctypes.c_int),
        ("value", ctypes.c_uint64 * 2),
    ]


library.gv_arg_vec.restype = Argument


@functools.cache
def lasting(name: str) -> bytes:
    """An argument only borrows its name."""
    return name.encode()


def bind(name: str, vector: Handle) -> Any:
    return library.gv_arg_vec(lasting(name), vector)


def expression(function: str, source: str, vectors: dict[str, Vector]) -> Callable[[], None]:
    """gv_eval or gv_prepare, with its arguments made once."""
    arguments = (Argument * len(vectors))(*(bind(name, vector) for name, vector in vectors.items()))
    return call(function, source.encode(), arguments, ctypes.c_size_t(len(vectors)))
