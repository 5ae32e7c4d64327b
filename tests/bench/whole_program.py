"""What describes a whole program: its source, its arrays, and its forms for the peers."""

from collections.abc import Callable
from typing import NamedTuple

from shapes_works import Results

EAGER, COMPILED, JAX, CUPY = "PyTorch eager", "torch.compile", "JAX", "CuPy"
PEERS = (EAGER, COMPILED, JAX, CUPY)
COMPILERS = (COMPILED, JAX)
SIZES = ["small", "large"]


class Form(NamedTuple):
    """One way to write a program in array operations. Each peer's fastest form counts."""

    function: Callable[..., Results]  # of an `xp` from whole_libraries.py and the inputs
    peers: tuple[str, ...] = PEERS
    unrolled: int = 0  # where it calls xp.repeat: how many steps a compiler may fuse. It divides their number
    scatter: str = ""  # "deterministic" or "atomics", where it adds floats through indices
    cupy_can_capture: bool = True  # CuPy refuses to capture cuBLAS and cuRAND


class Program(NamedTuple):
    """Arrays are described as in shapes_works.py. An output that is also an input is updated in place."""

    name: str
    source: str
    inputs: dict[str, str]
    outputs: dict[str, str]
    small: dict[str, int]  # each letter's length
    large: dict[str, int]
    forms: tuple[Form, ...]  # the first, in f64, gives the right answer
    values: dict[str, str]  # a formula for each input that is not standard normal
    tolerance: float = 1e-4  # as a share of an element's magnitude plus its array's root mean square
    dtype: str = "f32"

    def lengths(self, size: str) -> dict[str, int]:
        return self.small if size == "small" else self.large
