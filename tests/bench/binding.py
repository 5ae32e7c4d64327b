"""Just enough of libgpuvec, through ctypes."""

import ctypes
import functools
from collections.abc import Callable
from typing import Any

library = ctypes.CDLL("libgpuvec.so.0")
library.gv_vec_data.restype = ctypes.c_void_p
library.gv_dtype_size.restype = ctypes.c_size_t

DTYPES = ["", "bool", "i8", "i16", "i32", "i64", "u8", "u16", "u32", "u64", "f16", "bf16", "f32", "f64"]
DTYPES += ["c64", "c128"]


def must(status: int) -> None:
    if status != 0:
        why = ctypes.c_char_p()
        library.gv_take_error(ctypes.byref(why))
        raise RuntimeError((why.value or b"").decode())


def peer_must(error: int) -> None:
    if error:
        raise RuntimeError(f"it gave error {error}")


def new_stream() -> ctypes.c_void_p:
    """On GPU 0. The default stream cannot record a plan."""
    stream = ctypes.c_void_p()
    must(library.gv_stream_create(ctypes.byref(stream), 0))
    return stream


class Handle:
    def __init__(self) -> None:
        self._as_parameter_ = ctypes.c_void_p()

    def __del__(self) -> None:
        library.gv_vec_free(self)

    def reshaped(self, shape: list[int]) -> "Handle":
        view, lengths = Handle(), (ctypes.c_size_t * len(shape))(*shape)
        must(library.gv_vec_reshape(ctypes.byref(view._as_parameter_), self, len(shape), lengths))
        return view

    def slice_axis(self, axis: int, start: int, n: int) -> "Handle":
        view, where = Handle(), (ctypes.c_size_t(start), ctypes.c_size_t(n), ctypes.c_ssize_t(1))
        must(library.gv_vec_slice_axis(ctypes.byref(view._as_parameter_), self, axis, *where))
        return view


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
