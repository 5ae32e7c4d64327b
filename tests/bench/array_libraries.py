"""What the benchmarks of fused work need from PyTorch, CuPy and JAX alike."""

import os
from collections.abc import Callable
from types import SimpleNamespace
from typing import Any

os.environ["XLA_PYTHON_CLIENT_PREALLOCATE"] = "false"  # no peer may take the whole card

import jax

Step = Callable[..., Any]


def functions_of(module: Any, erf: Any, **more: Any) -> SimpleNamespace:
    """The `xp` that a work's function takes."""
    usual = {name: getattr(module, name) for name in ("tanh", "exp", "sqrt", "log", "sum", "max")}
    return SimpleNamespace(**usual | {"widen": lambda x: x, "narrow": lambda x: x} | more, module=module, erf=erf)


def updated(work: Any) -> list[int]:
    """The positions of the inputs that are outputs too."""
    inputs = list(work.inputs)
    return [inputs.index(name) for name in work.outputs if name in inputs]


def torch_step(work: Any, xp: SimpleNamespace) -> Step:
    targets, function = updated(work), work.function

    def step(*arrays: Any) -> Any:
        results = function(xp, *arrays)
        return [arrays[at].copy_(result) for at, result in zip(targets, results, strict=True)] if targets else results

    return step


def jax_copy(tensor: Any) -> Any:
    return jax.numpy.array(jax.dlpack.from_dlpack(tensor)).block_until_ready()
