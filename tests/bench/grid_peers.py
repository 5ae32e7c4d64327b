"""A row's work in each Python library, as a function of the input arrays that gives the outputs."""

from functools import partial
from typing import Any

import cupy
import cupyx.scipy.special
import jax
import torch
from array_libraries import Step, functions_of, torch_step, updated
from grid_works import Work

jax.config.update("jax_enable_x64", True)
torch._dynamo.config.recompile_limit = 64
JAX_DTYPES = {"f32": "float32", "f64": "float64", "bf16": "bfloat16"}


def torch_steps(work: Work) -> dict[str, Step]:
    xp = functions_of(torch, torch.erf, late_step=torch.full((), 1e9, device="cuda"))
    step = torch_step(work, xp)
    idioms = {f"PyTorch eager/{number}": partial(idiom, xp) for number, idiom in enumerate(work.torch)}
    return {"PyTorch eager": step, **idioms, "torch.compile": torch.compile(step, dynamic=False, fullgraph=True)}


def cupy_step(work: Work) -> Step:
    xp = functions_of(
        cupy, cupyx.scipy.special.erf, exp_of_gap=cupy.fuse(kernel_name="gap")(lambda x, top: cupy.exp(x - top))
    )
    if work.cupy:
        return partial(work.cupy, xp)
    targets = updated(work)

    def step(*arrays: Any) -> Any:
        results = work.function(xp, *arrays)
        for at, result in zip(targets, results, strict=False):
            arrays[at][...] = result
        return None if targets else results if len(results) > 1 else results[0]

    kernel = cupy.fuse(kernel_name=work.name)(step)
    if targets:
        return lambda *arrays: (kernel(*arrays), [arrays[at] for at in targets])[1]
    return kernel if len(work.outputs) > 1 else lambda *arrays: (kernel(*arrays),)


def jax_step(work: Work, dtype: str, lengths: list[int]) -> Step:
    """It is compiled here, with no data. Inputs that the work updates are donated."""
    xp = functions_of(jax.numpy, jax.lax.erf)
    jitted = jax.jit(lambda *arrays: work.function(xp, *arrays), donate_argnums=updated(work))
    return jitted.lower(*(jax.ShapeDtypeStruct((n,), JAX_DTYPES[dtype]) for n in lengths)).compile()  # type: ignore[no-any-return,unused-ignore]


cupy_view, jax_wait = cupy.asarray, jax.block_until_ready
