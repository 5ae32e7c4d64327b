"""Shares tensors both ways with NumPy, PyTorch and CuPy through DLPack, with ctypes alone and no copy.

usage: share_tensors.py [PATH_TO_LIBGPUVEC]
"""

import ctypes
import gc
import importlib.util
import sys
from ctypes import POINTER, byref, c_char_p, c_double, c_size_t, c_ssize_t, c_uint32, c_void_p, py_object, pythonapi
from typing import Any

CPU, DL_CPU, DL_CUDA, F32, EXIT_SKIP = -1, 1, 2, 12, 77
FRESH, USED = b"dltensor_versioned", b"used_dltensor_versioned"

gv = ctypes.CDLL(sys.argv[1] if len(sys.argv) > 1 else "libgpuvec.so.0")
gv.gv_last_error.restype = c_char_p
gv.gv_stream_native.restype = c_void_p
pythonapi.PyCapsule_New.restype = py_object
pythonapi.PyCapsule_GetPointer.restype = c_void_p
Deleter = ctypes.CFUNCTYPE(None, c_void_p)


class TensorStart(ctypes.Structure):
    _fields_ = [("version", c_uint32 * 2), ("context", c_void_p), ("deleter", c_void_p)]


def must(status: int) -> None:
    if status != 0:
        raise RuntimeError(gv.gv_last_error().decode())


deletions: list[int] = []  # by tensor; a real program needs none of this counting
counters: list[object] = []


def count_deletions(tensor: c_void_p) -> None:
    start = ctypes.cast(tensor, POINTER(TensorStart)).contents
    real, number = ctypes.PYFUNCTYPE(None, c_void_p)(start.deleter), len(deletions)

    def delete(address: int) -> None:
        deletions[number] += 1
        real(address)

    counter = Deleter(delete)
    deletions.append(0)
    counters.append(counter)
    start.deleter = ctypes.cast(counter, c_void_p)


def take(array: Any, stream: c_void_p) -> c_void_p:
    """A gv_vec over the array's memory. The producer orders its own work before our stream."""
    capsule = array.__dlpack__(stream=gv.gv_stream_native(stream), max_version=(1, 0))
    tensor, vec = c_void_p(pythonapi.PyCapsule_GetPointer(py_object(capsule), FRESH)), c_void_p()
    count_deletions(tensor)
    must(gv.gv_vec_from_dlpack(byref(vec), stream, tensor))
    pythonapi.PyCapsule_SetName(py_object(capsule), USED)  # only now is it ours to delete
    return vec


class Offer:
    """What a consumer's from_dlpack needs of a gv_vec."""

    def __init__(self, vec: c_void_p, device: int) -> None:
        self.vec, self.device = vec, device

    def __dlpack_device__(self) -> tuple[int, int]:
        return (DL_CPU, 0) if self.device == CPU else (DL_CUDA, self.device)

    def __dlpack__(self, stream: int | None = None, **_: object) -> Any:
        tensor = c_void_p()
        must(gv.gv_vec_to_dlpack(byref(tensor), self.vec, c_ssize_t(stream or 0)))
        count_deletions(tensor)
        return pythonapi.PyCapsule_New(tensor, FRESH, None)


def exchange(peer: Any, device: int, n: int, /, **placement: str) -> None:
    stream, ours = c_void_p(), c_void_p()
    must(gv.gv_stream_create(byref(stream), device))
    array = peer.zeros(2 * n, dtype=peer.float32, **placement)
    for _ in range(50):  # long enough that missing order would show
        array += 1
    theirs = take(array[::2], stream)
    must(gv.gv_vec_create(byref(ours), stream, F32, c_size_t(n)))
    must(gv.gv_fill(ours, c_double(0)))
    for _ in range(50):
        must(gv.gv_add(ours, ours, theirs))
    must(gv.gv_scale(theirs, theirs, c_double(-1)))
    result = peer.from_dlpack(Offer(ours, device))
    gv.gv_vec_free(theirs)
    gv.gv_vec_free(ours)
    right = bool((result == 2500).all() and (array[::2] == -50).all() and (array[1::2] == 50).all())
    del result
    gc.collect()
    must(gv.gv_sync(stream))
    print(f"{peer.__name__}: {'right' if right else 'WRONG'}, deleters ran {deletions[-2:]} times")
    gv.gv_stream_free(stream)
    if not right or set(deletions) != {1}:
        sys.exit(1)


def find(name: str) -> Any:
    return importlib.import_module(name) if importlib.util.find_spec(name) else None


def main() -> None:
    gpus = ctypes.c_int()
    must(gv.gv_device_count(byref(gpus)))
    if (numpy := find("numpy")) and numpy.lib.NumpyVersion(numpy.__version__) >= "2.1.0":
        exchange(numpy, CPU, 1000)
    if gpus.value and (torch := find("torch")) and torch.cuda.is_available():
        with torch.cuda.stream(torch.cuda.Stream()):
            exchange(torch, 0, 1 << 24, device="cuda")
    if gpus.value and (cupy := find("cupy")):
        with cupy.cuda.Stream(non_blocking=True):
            exchange(cupy, 0, 1 << 24)
    if not deletions:
        print("SKIP: this needs NumPy 2.1 or later, or a GPU with PyTorch or CuPy")
        sys.exit(EXIT_SKIP)


if __name__ == "__main__":
    main()
