"""A row's work in each Python library, as a function of the input arrays that gives the outputs."""

import os
from collections.abc import Callable
from functools import partial
from types import SimpleNamespace
from typing import Any

os.environ["XLA_PYTHON_CLIENT_PREALLOCATE"] = "false"  # no peer may take the whole card

import cupy
import cupyx.scipy.special
import jax
import torch
from grid_works import Work

Step = Callable[..., Any]

jax.config.update("jax_enable_x64", True)
torch._dynamo.config.recompile_limit = 64
JAX_DTYPES = {"f32": "float32", "f64": "float64", "bf16": "bfloat16"}


def functions_of(module: Any, erf: Any, **more: Any) -> SimpleNamespace:
    usual = {name: getattr(module, name) for name in ("tanh", "exp", "sqrt", "log", "sum", "max")}
    return SimpleNamespace(**usual, module=module, erf=erf, widen=lambda x: x, narrow=lambda x: x, **more)


def updated(work: Work) -> list[int]:
    return [work.inputs.index(name) for name in work.outputs if name in list(work.inputs)]


def torch_steps(work: Work) -> dict[str, Step]:
    xp = functions_of(torch, torch.erf, late_step=torch.full((), 1e9, device="cuda"))
    targets, function = updated(work), work.function

    def step(*arrays: Any) -> Any:
        results = function(xp, *arrays)
        return [arrays[at].copy_(result) for at, result in zip(targets, results, strict=True)] if targets else results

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


def jax_copy(tensor: Any) -> Any:
    return jax.numpy.array(jax.dlpack.from_dlpack(tensor)).block_until_ready()
