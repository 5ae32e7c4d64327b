"""PyTorch's view of the library's vectors."""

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
