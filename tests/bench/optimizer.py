"""A step of AdamW over many tensors, plain and replayed, beside torch.optim.AdamW. usage: optimizer.py [ROW...]"""

import ctypes
import random
import sys
from functools import partial
from typing import Any, NamedTuple

import torch
from binding import Handle, Vector, library, must, new_stream
from library_loops import JIT_ALWAYS, Expression, Plan, replaying
from timing import Contender, Loop, Race, looped
from torch_graphs import captured
from torch_memory import tensor_of

CHECKED_STEPS = 4
COUNT = "step += 1; rate = 0.001 / (1 - 0.9**step); root = sqrt(1 - 0.999**step)"
UPDATE = "m = 0.9*m + 0.1*g; v = 0.999*v + 0.001*g*g; w = w * (1 - 0.001*0.01) - rate * m / (sqrt(v) / root + 1e-8)"
CLIP = "scale = min(1, 1 / (sqrt(sum(squares)) + 1e-6))"
CLIPPED_UPDATE = "c = g * scale; " + UPDATE.replace("*g", "*c")
Tensors = list[dict[str, Vector]]


class Work(NamedTuple):
    """With clipping, our plain calls are on a fusing stream."""

    title: str
    lengths: list[int]
    clips: bool


sizes = random.Random(1)
MIXED = [int(2 ** sizes.uniform(8, 22)) for _ in range(200)]
WORKS = {
    "adamw": Work("AdamW over 200 tensors", MIXED, False),
    "clipped": Work("Clipped AdamW over 200 tensors", MIXED, True),
    "small-tensors": Work("Clipped AdamW over 2000 tensors", [1000] * 2000, True),
}

# Each of these two takes the first step, updates the weights in place, and gives the loop of later steps.


def with_torch(tensors: Tensors, clips: bool, kind: str, is_replayed: bool) -> Loop:
    weights = [torch.nn.Parameter(tensor_of(tensor["w"])) for tensor in tensors]
    for weight, tensor in zip(weights, tensors, strict=True):
        weight.grad = tensor_of(tensor["g"])
    optimizer = torch.optim.AdamW(weights, lr=0.001, weight_decay=0.01, capturable=is_replayed, **{kind: True})

    def step() -> None:
        if clips:
            torch.nn.utils.clip_grad_norm_(weights, 1.0, foreach=True)
        optimizer.step()

    if is_replayed:
        return looped(captured(step))
    step()
    return looped(step)


def with_library(tensors: Tensors, clips: bool, stream: ctypes.c_void_p, is_replayed: bool) -> Loop:
    counter, squares = Vector("f64", 1, stream), Vector("f64", len(tensors), stream)
    factors: dict[str, Handle] = {name: Vector("f32", 1, stream) for name in ("rate", "root")}
    for vector in [counter, *(tensor[name] for tensor in tensors for name in "mv")]:
        tensor_of(vector).zero_()
    torch.cuda.synchronize()
    calls = [Expression(COUNT, [{"step": counter, **factors}])]
    if clips:
        factors["scale"] = Vector("f32", 1, stream)
        parts = [{"own": squares.slice(at, 1, 1), "g": tensor["g"]} for at, tensor in enumerate(tensors)]
        calls.insert(0, Expression("own = sum(g*g)", parts))
        calls.append(Expression(CLIP, [{"scale": factors["scale"], "squares": squares}]))
    calls.append(Expression(CLIPPED_UPDATE if clips else UPDATE, [{**tensor, **factors} for tensor in tensors]))

    def step() -> None:
        must(library.gv_stream_set_fusion(stream, clips))
        for call in calls:
            call.repeat(0, len(call.sets))
        must(library.gv_stream_set_fusion(stream, 0))

    step()
    return replaying([Plan(stream, step)]) if is_replayed else looped(step)


def after_steps(w: Any, g: Any) -> Any:
    """With a constant gradient, the corrected moments are g and g squared."""
    for _ in range(CHECKED_STEPS):
        w = w * (1 - 0.001 * 0.01) - 0.001 * g / (g.abs() + 1e-8)
    return w


def race_work(work: Work, stream: ctypes.c_void_p) -> None:
    tensors = [{name: Vector("f32", n, stream) for name in "wgmv"} for n in work.lengths]
    weights, gradients = ([tensor_of(tensor[name]).normal_() for tensor in tensors] for name in "wg")
    pristine = [x.clone() for x in weights + gradients]
    scale = 1 / torch.cat(gradients).double().norm().item() if work.clips else 1
    truth = after_steps(torch.cat(weights), torch.cat(gradients) * scale)

    def is_right(loop: Loop) -> bool:
        torch.cuda.synchronize()
        loop(CHECKED_STEPS - 1)
        torch.cuda.synchronize()
        return bool(torch.allclose(torch.cat(weights), truth, 1e-5, 1e-6))

    total = sum(work.lengths)
    race = Race(torch.cuda.synchronize, work.title, "f32", total.bit_length() - 1, (28 + 4 * work.clips) * total)
    for mode in ("plain", "replay"):
        makers = {f"{kind}=True": partial(with_torch, tensors, work.clips, kind) for kind in ("foreach", "fused")}
        for who, make in (makers | {"gpuvec": partial(with_library, tensors, work.clips, stream)}).items():
            torch._foreach_copy_(weights + gradients, pristine)
            race.enter(Contender(who, mode), partial(make, mode == "replay"), is_right)
    race.run(12)


def main() -> None:
    stream = new_stream()
    must(library.gv_set_jit(JIT_ALWAYS))  # the steady state
    for name in sys.argv[1:] or WORKS:
        race_work(WORKS[name], stream)


if __name__ == "__main__":
    main()
