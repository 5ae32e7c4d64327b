"""What the benchmarks of fused work need from PyTorch, CuPy, JAX and NumPy alike."""

from types import SimpleNamespace
from typing import Any

# The variables that name the folders where compiled kernels are kept. No peer may find one from an earlier run.
CACHE_VARIABLES = ["TORCHINDUCTOR_CACHE_DIR", "TRITON_CACHE_DIR", "CUPY_CACHE_DIR", "CUDA_CACHE_PATH"]


def functions_of(module: Any, erf: Any, **more: Any) -> SimpleNamespace:
    """The `xp` that a work's function takes."""
    names = ("add", "subtract", "divide", "tanh", "exp", "sqrt", "log", "sum", "max", "dot")
    return SimpleNamespace(**{name: getattr(module, name) for name in names}, **more, module=module, erf=erf)


def reducing_functions_of(module: Any, **more: Any) -> SimpleNamespace:
    """The `xp` that a work with shapes takes."""
    return SimpleNamespace(**{name: getattr(module, name) for name in ("exp", "amax", "sum", "mean", "var")}, **more)


def indexing_functions_of(module: Any, **more: Any) -> SimpleNamespace:
    """The `xp` that a work with indices takes."""
    return reducing_functions_of(module, log=module.log, cumsum=module.cumsum, **more)
