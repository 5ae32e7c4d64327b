"""The first call of each fused workload, beside PyTorch eager, torch.compile, cupy.fuse and jax.jit.

usage: first_call.py [WORKLOAD...]
"""

import os
import sys
import tempfile
from collections.abc import Callable
from typing import Any

# No peer may find its kernels on the disk from an earlier run.
CACHES = tempfile.TemporaryDirectory()
os.environ |= dict.fromkeys(["TORCHINDUCTOR_CACHE_DIR", "TRITON_CACHE_DIR", "CUPY_CACHE_DIR"], CACHES.name)

# ruff: noqa: E402
import cupy
import cupyx.scipy.special
import jax
import torch
from array_libraries import functions_of, jax_copy, torch_step, updated
from binding import Vector, expression, report, time_loop
from torch_memory import tensor_of
from workloads import WORKLOADS, Workload

Run = Callable[[], Any]

TORCH = functions_of(torch, erf=torch.erf, widen=lambda x: x.float(), narrow=lambda x: x.bfloat16())
CUPY = functions_of(cupy, erf=cupyx.scipy.special.erf)
JAX = functions_of(
    jax.numpy, erf=jax.lax.erf, widen=lambda x: x.astype("float32"), narrow=lambda x: x.astype("bfloat16")
)


def with_torch(work: Workload, inputs: list[Any], compiled: bool) -> Run:
    own, step = [tensor.clone() for tensor in inputs], torch_step(work, TORCH)
    torch.compiler.reset()
    chosen = torch.compile(step, dynamic=False, fullgraph=True) if compiled else step
    return lambda: chosen(*own)


def with_cupy(work: Workload, inputs: list[Any]) -> Run:
    own = [cupy.asarray(tensor) for tensor in inputs]
    several = len(work.outputs) > 1

    @cupy.fuse(kernel_name=work.name)  # type: ignore[misc,untyped-decorator,unused-ignore]
    def fused(*arrays: Any) -> Any:
        results = work.function(CUPY, *arrays)
        return results if several else results[0]

    return (lambda: fused(*own)) if several else (lambda: (fused(*own),))


def with_jax(work: Workload, inputs: list[Any]) -> Run:
    own, targets = list(map(jax_copy, inputs)), updated(work)
    jitted = jax.jit(lambda *arrays: work.function(JAX, *arrays), donate_argnums=targets)

    def step() -> Any:
        latest[:] = jitted(*own)
        for at, result in zip(targets, latest, strict=False):
            own[at] = result
        return latest

    return step


latest: list[Any] = []  # JAX queues its work from a thread of its own, so it is waited for by its results


def wait() -> None:
    jax.block_until_ready(latest)
    torch.cuda.synchronize()


def first_call(work: Workload, who: str, run: Run, truth: list[Any]) -> float:
    """Times it, and checks its answer."""
    results: list[Any] = []
    seconds = time_loop(lambda _: results.extend(run()), wait, 1)
    for result, want in zip(results, truth, strict=True):
        got = (result if torch.is_tensor(result) else torch.from_dlpack(result)).reshape(-1)[::257]
        tolerance = 1e-2 if got.dtype == torch.bfloat16 else 1e-3
        if not torch.allclose(got.double(), want, tolerance, 1e-5 * want.abs().max().item()):
            sys.exit(f"{who} gave a wrong answer for {work.name}")
    return seconds


def race_workload(work: Workload, log2: int) -> None:
    n = 1 << log2
    vectors = {name: Vector(dtype, n) for name, dtype in work.inputs.items()}
    inputs = [tensor_of(vector).uniform_(0.5, 1.5) for vector in vectors.values()]
    vectors |= {name: Vector("f32", 1 if name == "total" else n) for name in work.outputs if name not in vectors}
    truth = [result.reshape(-1)[::257].double() for result in work.function(TORCH, *inputs)]
    outputs = [tensor_of(vectors[name]) for name in work.outputs]
    contenders = {
        "eager": with_torch(work, inputs, False),
        "torch.compile": with_torch(work, inputs, True),
        "jax.jit": with_jax(work, inputs),
    }
    if work.name not in ("softmax", "adamw"):  # it has no bf16, and fuses nothing after a reduction
        contenders["cupy.fuse"] = with_cupy(work, inputs)
    ours = expression("eval", work.source, vectors)
    first = {who: first_call(work, who, run, truth) for who, run in contenders.items()}
    first["gpuvec"] = first_call(work, "gpuvec", lambda: (ours(), outputs)[1], truth)
    for who, seconds in first.items() if work in WORKLOADS else []:
        report(work.name, "f32", log2, 0, who, seconds)


def main() -> None:
    chosen = [work for work in WORKLOADS if work.name in sys.argv[1:] or len(sys.argv) == 1]
    # First calls are timed on a device that each contender has already used, for an elementwise op and a sum.
    for source, output, function in (
        ("y = x*x - x", "y", lambda xp, x: (x * x - x,)),
        ("total = sum(x)", "total", lambda xp, x: (xp.sum(x),)),
    ):
        race_workload(Workload("warm_up", source, {"x": "f32"}, [output], function), 12)
    for work in chosen:
        race_workload(work, 20)


if __name__ == "__main__":
    main()
