"""One call of gv_eval, described fully enough to print it and run it again."""

import ast
import json
import zlib
from dataclasses import asdict, dataclass, field

import numpy as np
from numpy.typing import NDArray

Array = NDArray[np.generic]

DTYPES = {
    "bool": np.bool_,
    "i8": np.int8,
    "i16": np.int16,
    "i32": np.int32,
    "i64": np.int64,
    "f16": np.float16,
    "f32": np.float32,
    "f64": np.float64,
}
GUARD = 32  # elements before and after each view


@dataclass
class Vector:
    dtype: str
    shape: list[int]
    steps: list[int]
    offset: int = 0  # from an aligned address
    is_on_host: bool = False

    @property
    def start(self) -> int:
        backwards = sum((length - 1) * -step for length, step in zip(self.shape, self.steps, strict=True) if step < 0)
        return GUARD + self.offset + max(backwards, 0)

    def storage(self, name: str) -> Array:
        """Small whole numbers, which depend only on the name."""
        span = sum(length * abs(step) for length, step in zip(self.shape, self.steps, strict=True))
        values = np.random.default_rng(zlib.crc32(name.encode())).integers(-9, 10, self.start + span + GUARD)
        return values > 0 if self.dtype == "bool" else values.astype(DTYPES[self.dtype])

    def view(self, storage: Array) -> Array:
        strides = [step * storage.itemsize for step in self.steps]
        return np.lib.stride_tricks.as_strided(storage[self.start :], self.shape, strides)


def packed(dtype: str, shape: list[int]) -> Vector:
    return Vector(dtype, shape, [int(np.prod([max(n, 1) for n in shape[axis + 1 :]])) for axis in range(len(shape))])


def names_in(source: str) -> set[str]:
    return {node.id for node in ast.walk(ast.parse(source)) if isinstance(node, ast.Name)}


@dataclass
class Case:
    """A name that starts with `new` is bound by gv_arg_new, and one that starts with `host` is an f64 result."""

    source: str
    vectors: dict[str, Vector]
    scalars: dict[str, int]
    aliases: dict[str, str] = field(default_factory=dict)  # further names for the same views
    is_planned: bool = False

    def __post_init__(self) -> None:
        """Leaves out what the source does not use, which the library would refuse."""
        used = names_in(self.source)
        self.aliases = {name: other for name, other in self.aliases.items() if name in used}
        needed = used | set(self.aliases.values())
        self.vectors = {name: vector for name, vector in self.vectors.items() if name in needed}
        self.scalars = {name: value for name, value in self.scalars.items() if name in used}

    def to_json(self) -> str:
        return json.dumps(asdict(self), separators=(",", ":"))

    @staticmethod
    def from_json(text: str) -> "Case":
        fields = json.loads(text)
        return Case(**fields | {"vectors": {name: Vector(**vector) for name, vector in fields["vectors"].items()}})


@dataclass
class Outcome:
    """`arrays` has each vector's whole storage, each new vector, and each host result."""

    status: str
    arrays: dict[str, Array]
    message: str = ""
    inexact: set[str] = field(default_factory=set)
