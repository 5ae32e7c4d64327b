"""A step of AdamW over 200 tensors of mixed sizes, plain and replayed, beside torch.optim.AdamW."""

import ctypes
import random
from functools import partial
from typing import Any

import torch
from binding import Vector, new_stream
from library_loops import Expression, Plan, replaying
from timing import Contender, Loop, Race, looped
from torch_graphs import captured
from torch_memory import tensor_of

TENSORS, CHECKED_STEPS = 200, 4
COUNT = "step += 1; rate = 0.001 / (1 - 0.9**step); root = sqrt(1 - 0.999**step)"
UPDATE = "m = 0.9*m + 0.1*g; v = 0.999*v + 0.001*g*g; w = w * (1 - 0.001*0.01) - rate * m / (sqrt(v) / root + 1e-8)"

# Each of these two takes the first step, updates the weights in place, and gives the loop of later steps.


def with_torch(tensors: list[dict[str, Vector]], kind: str, is_replayed: bool) -> Loop:
    weights = [torch.nn.Parameter(tensor_of(tensor["w"])) for tensor in tensors]
    for weight, tensor in zip(weights, tensors, strict=True):
        weight.grad = tensor_of(tensor["g"])
    step = torch.optim.AdamW(weights, lr=0.001, weight_decay=0.01, capturable=is_replayed, **{kind: True}).step
    if is_replayed:
        return looped(captured(step))
    step()
    return looped(step)


def with_library(tensors: list[dict[str, Vector]], stream: ctypes.c_void_p, is_replayed: bool) -> Loop:
    counter, factors = Vector("f64", 1, stream), {name: Vector("f32", 1, stream) for name in ("rate", "root")}
    for vector in [counter, *(tensor[name] for tensor in tensors for name in "mv")]:
        tensor_of(vector).zero_()
    torch.cuda.synchronize()
    count = Expression(COUNT, [{"step": counter, **factors}])
    update = Expression(UPDATE, [tensor | factors for tensor in tensors])
    count.prepare()
    update.prepare()

    def step() -> None:
        count.repeat(0, 1)
        update.repeat(0, len(tensors))

    step()
    return replaying([Plan(stream, step)]) if is_replayed else looped(step)


def after_steps(w: Any, g: Any) -> Any:
    """With a constant gradient, the corrected moments are g and g squared."""
    for _ in range(CHECKED_STEPS):
        w = w * (1 - 0.001 * 0.01) - 0.001 * g / (g.abs() + 1e-8)
    return w


def main() -> None:
    stream, sizes = new_stream(), random.Random(1)
    lengths = [int(2 ** sizes.uniform(8, 22)) for _ in range(TENSORS)]
    tensors = [{name: Vector("f32", n, stream) for name in "wgmv"} for n in lengths]
    weights, gradients = ([tensor_of(tensor[name]).normal_() for tensor in tensors] for name in "wg")
    pristine, truth = [w.clone() for w in weights], list(map(after_steps, weights, gradients))

    def is_right(loop: Loop) -> bool:
        torch.cuda.synchronize()
        loop(CHECKED_STEPS - 1)
        torch.cuda.synchronize()
        return all(torch.allclose(w, want, 1e-5, 1e-6) for w, want in zip(weights, truth, strict=True))

    total = sum(lengths)
    race = Race(torch.cuda.synchronize, "AdamW over 200 tensors", "f32", total.bit_length() - 1, 28 * total)
    for mode in ("plain", "replay"):
        makers = {f"{kind}=True": partial(with_torch, tensors, kind, mode == "replay") for kind in ("foreach", "fused")}
        for who, make in (makers | {"gpuvec": partial(with_library, tensors, stream, mode == "replay")}).items():
            for w, values in zip(weights, pristine, strict=True):
                w.copy_(values)
            race.enter(Contender(who, mode), make, is_right)
    race.run(12)


if __name__ == "__main__":
    main()
