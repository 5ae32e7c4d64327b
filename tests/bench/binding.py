"""Just enough of libgpuvec, through ctypes, and the timing that the Python benchmarks share."""

import ctypes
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

DTYPES = ["", "bool", "i8", "i16", "i32", "i64", "u8", "u16", "u32", "u64", "f16", "bf16", "f32", "f64"]


def must(status: int) -> None:
    if status != 0:
        sys.exit(library.gv_last_error().decode())


class Vector:
    """Peers see its bytes through the array interfaces, so all contenders work on the same memory."""

    def __init__(self, dtype: str, n: int, stream: ctypes.c_void_p | None = None) -> None:
        self._as_parameter_ = ctypes.c_void_p()
        code = DTYPES.index(dtype)
        must(library.gv_vec_create(ctypes.byref(self._as_parameter_), stream, code, ctypes.c_size_t(n)))
        must(library.gv_sync(stream))
        self.dtype = dtype
        self.bytes = n * int(library.gv_dtype_size(code))
        interface = {"shape": (self.bytes,), "typestr": "|u1", "data": (library.gv_vec_data(self), False), "version": 3}
        self.__cuda_array_interface__ = self.__array_interface__ = interface

    def __del__(self) -> None:
        library.gv_vec_free(self)


def call(name: str, *arguments: Any) -> Callable[[], None]:
    function = getattr(library, f"gv_{name}")
    converted = [ctypes.c_double(value) if isinstance(value, float) else value for value in arguments]
    return lambda: must(function(*converted))


def seconds_per_call(run: Callable[[], object], wait: Callable[[], object], calls: int) -> float:
    wait()
    start = time.perf_counter()
    for _ in range(calls):
        run()
    wait()
    return (time.perf_counter() - start) / calls


def report(work: str, dtype: str, log2: int, moved: int, who: str, seconds: float) -> None:
    print(json.dumps({"work": work, "dtype": dtype, "log2": log2, "bytes": moved, "who": who, "seconds": seconds}))


def race(contenders: dict[str, Callable[[], object]], wait: Callable[[], object], rounds: int = 5) -> dict[str, float]:
    """Each contender's median time over interleaved rounds of at least 4 ms."""
    calls = {}
    for who, run in contenders.items():
        once = seconds_per_call(run, wait, 1)
        if once < 1e-4:
            once = seconds_per_call(run, wait, 50)
        calls[who] = 1 if once > 0.04 else 4 + int(0.004 / once)
    times = [{who: seconds_per_call(run, wait, calls[who]) for who, run in contenders.items()} for _ in range(rounds)]
    return {who: statistics.median(each[who] for each in times) for who in contenders}


class Argument(ctypes.Structure):
    _fields_ = [
        ("name", ctypes.c_char_p),
        ("kind", ctypes.c_int),
        ("dtype", ctypes.c_int),
        ("value", ctypes.c_uint64 * 2),
    ]


library.gv_arg_vec.restype = Argument


def expression(function: str, source: str, vectors: dict[str, Vector]) -> Callable[[], None]:
    """gv_eval or gv_prepare, with its arguments made once."""
    names = [name.encode() for name in vectors]
    bound = [library.gv_arg_vec(name, vector) for name, vector in zip(names, vectors.values(), strict=True)]
    arguments = (Argument * len(bound))(*bound)
    arguments.names = names  # type: ignore[attr-defined]  # they are only borrowed
    return call(function, source.encode(), arguments, ctypes.c_size_t(len(bound)))
