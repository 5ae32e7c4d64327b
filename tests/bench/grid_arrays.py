"""A work's arrays, filled with random values, and the check of each contender's answer on them."""

import ctypes
from typing import Any

import torch
from array_libraries import functions_of
from binding import Vector
from grid_works import Work, lengths_of, updated, views_of
from timing import Loop
from torch_memory import TORCH_DTYPES, tensor_of

TOLERANCES = {"bf16": 0.04, "f32": 2e-4, "f64": 1e-7}  # peers round bf16 at each step, and add f32 in f32


class Arrays:
    """One set of a work's vectors, which every contender but JAX shares."""

    def __init__(self, work: Work, dtype: str, n: int, stream: ctypes.c_void_p | None = None) -> None:
        self.dtype, self.n = dtype, n
        lengths = zip(work.inputs, lengths_of(work, n), strict=True)
        self.vectors = {name: Vector(dtype, length, stream) for name, length in lengths}
        self.inputs = [tensor_of(vector).uniform_(0.5, 1.5) for vector in self.vectors.values()]
        self.views = {
            name: self.vectors[name].slice(first if step > 0 else n - 1, n, step)
            for name, (first, step) in zip(work.inputs, views_of(work), strict=True)
        }
        self.outs = []  # the outputs that are not inputs, as the peers' out= takes them
        for name in (name for name in work.outputs if name not in list(work.inputs)):
            if name == "total":  # a peer that gives a bf16 total writes it to the start of our f32 one
                self.vectors[name] = Vector(dtype.replace("bf16", "f32"), 1, stream)
                self.outs.append(tensor_of(self.vectors[name]).view(TORCH_DTYPES[dtype])[0].detach())
            else:
                self.vectors[name] = Vector(dtype, n, stream)
                self.outs.append(tensor_of(self.vectors[name]))
            self.views[name] = self.vectors[name]
        self.outputs = [tensor_of(self.vectors[name]) for name in work.outputs]


def sample(array: Any) -> Any:
    flat = (array if torch.is_tensor(array) else torch.from_dlpack(array)).reshape(-1)
    return flat[:: len(flat) >> 16 | 1].to(torch.float64, copy=True)


class Answer:
    """What the work should make of these arrays as they are now."""

    def __init__(self, work: Work, arrays: Arrays) -> None:
        self.work, self.arrays = work, arrays
        self.pristine = {at: arrays.inputs[at].clone() for at in updated(work)}
        inputs = (x.float() if arrays.dtype == "bf16" else x for x in arrays.inputs)
        self.truth = [sample(result) for result in work.function(functions_of(torch, torch.erf), *inputs)]

    def reset(self) -> None:
        torch.cuda.synchronize()
        for output in self.arrays.outputs:
            output.fill_(float("nan"))
        for at, values in self.pristine.items():
            self.arrays.inputs[at].copy_(values)
        torch.cuda.synchronize()

    def matches(self, who: str, results: Any) -> bool:
        """`results` is None from a contender that writes to the arrays."""
        torch.cuda.synchronize()
        has_narrow_total = self.work.outputs == ["total"] and who not in ("gpuvec", "CUB")
        results = results or (self.arrays.outs if has_narrow_total else self.arrays.outputs)
        tolerance = TOLERANCES[self.arrays.dtype]
        return all(
            torch.allclose(sample(result), want, tolerance, tolerance * want.abs().max().item())
            for result, want in zip(results, self.truth, strict=True)
        )

    def is_given_by(self, who: str, loop: Loop) -> bool:
        self.reset()
        return self.matches(who, loop(1))
