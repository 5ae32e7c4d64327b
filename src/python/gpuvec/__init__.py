"""Fused elementwise math on NumPy, PyTorch, CuPy and JAX arrays, with the same bits on every device."""

import functools
import importlib
import os
import sys
from pathlib import Path
from typing import Any, NamedTuple

from . import _native

__all__ = ["evaluate", "synchronize"]
__version__: str = _native.version

_DLPACK_CPU, _DLPACK_CUDA, _DLPACK_MANAGED = 1, 2, 13
_ON_GPU = (_DLPACK_CUDA, _DLPACK_MANAGED)


class _Stream(NamedTuple):
    handle: object
    native: int  # as __dlpack__ takes it
    is_borrowed: bool  # from PyTorch or CuPy
    cupy_stream: object  # kept alive, since it must outlive the handle; PyTorch never frees its streams


_streams: dict[tuple[int, int | None], _Stream] = {}
_outputs_of = functools.lru_cache(2048)(_native.list_outputs)


class _Result(NamedTuple):
    """A new vector, for an array library's from_dlpack."""

    vector: object
    device: int

    def __dlpack_device__(self) -> tuple[int, int]:
        return (_DLPACK_CPU, 0) if self.device == _native.CPU else (_DLPACK_CUDA, self.device)

    def __dlpack__(self, stream: int | None = None, max_version: tuple[int, int] | None = None, **_: object) -> object:
        return _native.export(self.vector, stream or 0, max_version is not None and max_version[0] >= 1)


@functools.cache
def _package_of(kind: type) -> str:
    """The package that first gives this type its __dlpack__, or "" if it has none."""
    packages = [base.__module__.partition(".")[0] for base in kind.__mro__ if "__dlpack__" in vars(base)]
    if packages[-1:] == ["numpy"] and hasattr(kind, "mask"):
        return "numpy.ma"
    return "jax" if packages[-1:] == ["jaxlib"] else packages[-1] if packages else ""


@functools.cache
def _offer_nvrtc_wheel() -> None:
    for path in (Path(folder, "nvidia/cu13/lib/libnvrtc.so.13") for folder in sys.path):
        if path.is_absolute() and path.exists():
            os.environ.setdefault("GV_NVRTC", str(path))


def _stream_for(device: int, package: str) -> _Stream:
    """PyTorch's or CuPy's current stream, or else one that this module creates."""
    cupy_stream: Any = None
    native = None
    if package == "torch" and device != _native.CPU:
        native = sys.modules["torch"]._C._cuda_getCurrentRawStream(device)
    elif package == "cupy" and device != _native.CPU:
        cupy_stream = sys.modules["cupy"].cuda.get_current_stream(device)
        native = cupy_stream.ptr
    if known := _streams.get((device, native)):
        return known
    if device != _native.CPU:
        _offer_nvrtc_wheel()
    opened = _Stream(*_native.open_stream(device, native), is_borrowed=native is not None, cupy_stream=cupy_stream)
    return _streams.setdefault((device, native), opened)


def _capsule_of(name: str, array: Any, stream: int | None = None) -> object:
    try:
        try:
            return array.__dlpack__(stream=stream, max_version=(1, 1))
        except TypeError:  # as DLPack prescribes for producers from before 1.0
            return array.__dlpack__(stream=stream)
    except BufferError as error:
        raise TypeError(f"{name}: {error}") from error


def _is_plain_on_gpu(tensor: Any) -> bool:
    """Whether to_dlpack can take it, which is many times quicker than __dlpack__ but checks nothing."""
    is_lazy = tensor.requires_grad or tensor.is_conj() or tensor.is_neg()
    return bool(tensor.is_cuda and not is_lazy and tensor.layout is sys.modules["torch"].strided)


def _scalar_of(value: Any) -> object:
    """Python's own number for one of NumPy's. A value with no NumPy dtype is returned as it is."""
    kind = getattr(getattr(value, "dtype", None), "kind", None)
    if kind is None:
        return value
    if kind in ("m", "M"):  # item() could turn a duration or a date into an integer
        return value
    return float(value) if kind == "f" else value.item()


def _array_of(name: str, result: _Result, package: str) -> Any:
    """An array of that package, or NumPy's if it makes none."""
    library = sys.modules.get("jax.numpy" if package == "jax" else package)
    from_dlpack = getattr(library, "from_dlpack", None) or importlib.import_module("numpy").from_dlpack
    try:
        return from_dlpack(result)
    except (BufferError, RuntimeError) as error:
        raise TypeError(f"{from_dlpack.__module__} cannot take '{name}'; try converting it to f32: {error}") from error


def evaluate(source: str, /, **values: Any) -> Any:
    """Runs statements such as "y = softmax(x, axis=1)", or an expression alone, on arrays and scalars.

    Arrays are used in place, and those that the source assigns are written. It returns a new array for each other
    name whose last value nothing reads, and for each name that is given as None: one by itself, or several as a
    tuple, with those given as None first. They are of the first array's library.
    """
    device, leader, stream, waits = _native.CPU, "", None, False
    read_only = set()
    for name, value in values.items():
        package = _package_of(value.__class__)
        if not package:
            values[name] = value if isinstance(value, (int, float)) else _scalar_of(value)
            continue
        if package == "torch" and type(value) is sys.modules["torch"].Tensor and _is_plain_on_gpu(value):
            if stream is None:
                device, leader = value.get_device(), package
                stream = _stream_for(device, leader)
            if leader == package:  # its work is on that stream already
                values[name] = sys.modules["torch"].to_dlpack(value)
                continue
        kind, number = value.__dlpack_device__()
        if kind in _ON_GPU:
            if stream is None:
                device, leader, stream = number, package, _stream_for(number, package)
            # Only the stream's own library keeps its arrays until the work on them is done.
            waits |= not stream.is_borrowed or package != leader
            values[name] = _capsule_of(name, value, stream.native)
        else:
            leader = leader or package
            if package == "numpy.ma":
                raise TypeError(f"{name} is a masked array, whose mask would be ignored; pass {name}.filled(value)")
            values[name] = _capsule_of(name, value)
        if package == "jax":  # its arrays are immutable, but its capsules lack the read-only flag
            read_only.add(name)
    for name in _outputs_of(source):
        values.setdefault(name, None)
    handle = (stream or _stream_for(device, leader)).handle
    vectors = _native.evaluate(handle, source, values, read_only)
    if waits:
        _native.synchronize(handle)
    if not vectors:
        return None
    names = [name for name, value in values.items() if value is None]
    arrays = tuple(_array_of(name, _Result(made, device), leader) for name, made in zip(names, vectors, strict=True))
    return arrays[0] if len(arrays) == 1 else arrays


def synchronize() -> None:
    """Waits for all that evaluate has queued, and raises IndexError if an index in that was out of range."""
    for stream in list(_streams.values()):
        _native.synchronize(stream.handle)
