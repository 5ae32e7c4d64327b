"""One plan of AdamW over 200 tensors of mixed sizes, beside torch.optim.AdamW."""

import ctypes
import random
import sys
from collections.abc import Callable
from typing import Any

import torch
from binding import Vector, call, expression, race, report
from torch_memory import tensor_of

TENSORS = 200
COUNT = "step += 1; rate = 0.001 / (1 - 0.9**step); root = sqrt(1 - 0.999**step)"
UPDATE = "m = 0.9*m + 0.1*g; v = 0.999*v + 0.001*g*g; w = w * (1 - 0.001*0.01) - rate * m / (sqrt(v) / root + 1e-8)"


def with_torch(tensors: list[dict[str, Vector]], **options: bool) -> tuple[Callable[[], object], list[Any]]:
    weights = [torch.nn.Parameter(tensor_of(tensor["w"]).clone()) for tensor in tensors]
    for weight, tensor in zip(weights, tensors, strict=True):
        weight.grad = tensor_of(tensor["g"])
    return torch.optim.AdamW(weights, lr=0.001, weight_decay=0.01, **options).step, weights


def main() -> None:
    stream, plan, sizes = ctypes.c_void_p(), ctypes.c_void_p(), random.Random(1)
    call("stream_create", ctypes.byref(stream), 0)()
    lengths = [int(2 ** sizes.uniform(8, 22)) for _ in range(TENSORS)]
    tensors = [{name: Vector("f32", n, stream) for name in "wgmv"} for n in lengths]
    step, factors = Vector("f64", 1, stream), {name: Vector("f32", 1, stream) for name in ("rate", "root")}
    tensor_of(step).zero_()
    for tensor in tensors:
        for name, vector in tensor.items():
            tensor_of(vector).normal_().mul_(name in "wg")
    peers = {f"{kind}=True": with_torch(tensors, **{kind: True}) for kind in ("foreach", "fused")}
    torch.cuda.synchronize()

    calls = [(COUNT, {"step": step, **factors}), *((UPDATE, tensor | factors) for tensor in tensors)]
    call("record_begin", stream)()
    for source, vectors in calls:
        expression("prepare", source, vectors)()
        expression("eval", source, vectors)()
    call("record_end", stream, ctypes.byref(plan))()

    contenders = {"gpuvec": call("plan_run", plan), **{who: run for who, (run, _) in peers.items()}}
    for run in [*contenders.values()] * 3:
        run()
    torch.cuda.synchronize()
    for who, (_, weights) in peers.items():
        if not all(torch.allclose(tensor_of(t["w"]), w, 1e-5, 1e-6) for t, w in zip(tensors, weights, strict=True)):
            sys.exit(f"{who} disagrees")
    for who, seconds in race(contenders, torch.cuda.synchronize).items():
        report("AdamW over 200 tensors", "f32", sum(lengths).bit_length() - 1, 28 * sum(lengths), who, seconds)


if __name__ == "__main__":
    main()
