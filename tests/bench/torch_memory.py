"""PyTorch's view of the library's vectors, and where it keeps arrays while it tunes a kernel."""

from typing import Any

import torch
from binding import Vector

TORCH_DTYPES = {
    "f32": torch.float32,
    "f64": torch.float64,
    "f16": torch.float16,
    "bf16": torch.bfloat16,
    "i8": torch.int8,
    "i16": torch.int16,
    "i32": torch.int32,
    "i64": torch.int64,
    "u8": torch.uint8,
    "bool": torch.bool,
    "c64": torch.complex64,
    "c128": torch.complex128,
}


def tensor_of(vector: Vector) -> Any:
    return torch.as_tensor(vector, device="cuda").view(TORCH_DTYPES[vector.dtype])


def tune_without_host_copies() -> None:
    """To save memory, torch.compile would copy each updated array to the host, which takes minutes at 2^28."""
    from torch._inductor.runtime.triton_heuristics import CachingAutotuner

    CachingAutotuner.copy_args_to_cpu_if_needed = lambda *_, **__: {}
