"""Runs a case with libgpuvec, through ctypes."""

import ctypes
from contextlib import ExitStack
from ctypes import byref, c_char_p, c_double, c_int64, c_size_t, c_ssize_t, c_void_p
from typing import Any

import numpy as np
from cases import ALL_DTYPES, Array, Case, Outcome, Vector, names_in

CODES = ["", "bool", "i8", "i16", "i32", "i64", "u8", "u16", "u32", "u64", "f16", "bf16", "f32", "f64"]
CPU, WRAP_HOST, JIT_ALWAYS, JIT_NEVER = -1, 1, 1, 2
KINDS = {"cpu": (CPU, JIT_NEVER), "interpreter": (0, JIT_NEVER), "generated": (0, JIT_ALWAYS)}


carry_on = ctypes.CFUNCTYPE(ctypes.c_int, c_size_t, c_size_t, c_void_p)(lambda done, total, _: done > total)


# Any warning fails a test: a kernel that does not compile is interpreted, so its results would not show that.
WARNING, logged = 1, list[str]()


def note_warning(level: int, message: bytes, _: int) -> None:
    if level == WARNING:
        logged.append(message.decode())


log_callback = ctypes.CFUNCTYPE(None, ctypes.c_int, c_char_p, c_void_p)(note_warning)


class Argument(ctypes.Structure):
    _fields_ = [("name", c_char_p), ("kind", ctypes.c_int), ("dtype", ctypes.c_int), ("value", ctypes.c_uint64 * 2)]


class Library:
    def __init__(self, path: str) -> None:
        self.gv = gv = ctypes.CDLL(path, ctypes.RTLD_GLOBAL)  # the emulator's generated kernels link to it
        gv.gv_last_error.restype = gv.gv_status_name.restype = c_char_p
        gv.gv_vec_shape.restype = ctypes.POINTER(c_size_t)
        for kind in "vec", "int", "out", "new", "range":
            getattr(gv, f"gv_arg_{kind}").restype = Argument
        gv.gv_set_log_callback(log_callback, None)
        self.streams: dict[int, c_void_p] = {}
        for device in CPU, 0:
            stream = c_void_p()
            if gv.gv_stream_create(byref(stream), device) == 0:
                self.streams[device] = stream

    def set_progress(self, reports: bool) -> None:
        for stream in self.streams.values():
            self.gv.gv_stream_set_progress(stream, carry_on if reports else None, None)

    def must(self, status: int) -> None:
        if status != 0:
            raise RuntimeError(self.gv.gv_last_error().decode())

    def handle(self, held: ExitStack) -> c_void_p:
        vec = c_void_p()
        held.callback(self.gv.gv_vec_free, vec)
        return vec

    def place(self, vector: Vector, storage: Array, stream: c_void_p, held: ExitStack) -> tuple[c_void_p, c_void_p]:
        whole, view, rank = self.handle(held), self.handle(held), len(vector.shape)
        data = byref(whole), stream, CODES.index(vector.dtype), c_size_t(storage.size), c_void_p(storage.ctypes.data)
        self.must(self.gv.gv_vec_wrap(*data, WRAP_HOST) if vector.is_on_host else self.gv.gv_vec_from_host(*data))
        layout = rank, (c_size_t * rank)(*vector.shape), (c_ssize_t * rank)(*vector.steps)
        self.must(self.gv.gv_vec_strided(byref(view), whole, c_size_t(vector.start), *layout))
        return whole, view

    def download(self, vec: c_void_p) -> Array:
        shape = [self.gv.gv_vec_shape(vec)[axis] for axis in range(self.gv.gv_vec_rank(vec))]
        array: Array = np.empty(shape, ALL_DTYPES[CODES[self.gv.gv_vec_dtype(vec)]])
        self.must(self.gv.gv_download(c_void_p(array.ctypes.data), vec, c_size_t(array.size)))
        return array

    def evaluate(self, case: Case, arguments: list[Any], stream: c_void_p) -> int:
        call = case.source.encode(), (Argument * len(arguments))(*arguments), c_size_t(len(arguments))
        if not case.is_planned:
            return int(self.gv.gv_eval(*call))
        plan = c_void_p()
        self.must(self.gv.gv_record_begin(stream))
        status = self.gv.gv_eval(*call)
        ended = self.gv.gv_record_end(stream, None if status else byref(plan))
        status = status or ended or self.gv.gv_plan_run(plan)
        self.gv.gv_plan_free(plan)
        return int(status)

    def run(self, case: Case, kind: str) -> Outcome:
        gv, (device, mode) = self.gv, KINDS[kind]
        stream, names = self.streams[device], {name: name.encode() for name in sorted(names_in(case.source))}
        storage = {name: vector.storage(name) for name, vector in case.vectors.items()}
        gv.gv_set_jit(mode)
        logged.clear()
        with ExitStack() as held:
            placed = {name: self.place(vector, storage[name], stream, held) for name, vector in case.vectors.items()}
            new = {name: self.handle(held) for name in names if name.startswith("new")}
            host = {name: c_double(np.pi) for name in names if name.startswith("host")}
            bound = {name: case.aliases.get(name, name) for name in names}
            arguments = [
                *(gv.gv_arg_vec(names[name], placed[own][1]) for name, own in bound.items() if own in placed),
                *(gv.gv_arg_int(names[name], c_int64(value)) for name, value in case.scalars.items()),
                *(gv.gv_arg_new(names[name], byref(vec)) for name, vec in new.items()),
                *(gv.gv_arg_out(names[name], CODES.index("f64"), byref(result)) for name, result in host.items()),
                *([] if placed else [gv.gv_arg_range(stream, c_size_t(1))]),
            ]
            status = self.evaluate(case, arguments, stream)
            status = status or gv.gv_sync(stream)  # a bad index is reported by now, and never by a download
            message = gv.gv_last_error().decode() if status else ""
            arrays = {name: self.download(whole) for name, (whole, _) in placed.items()}
            arrays |= {name: self.download(vec) for name, vec in new.items() if vec}
            arrays |= {name: np.array(result.value) for name, result in host.items() if result.value != np.pi}
        if logged:
            return Outcome("a warning", arrays, logged[0])
        return Outcome(gv.gv_status_name(status).decode(), arrays, message)
