"""One call of gv_eval, described fully enough to print it and run it again."""

import json
import re
import zlib
from dataclasses import asdict, dataclass, field
from typing import Any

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
UNSIGNED = {"u8": np.uint8, "u16": np.uint16, "u32": np.uint32, "u64": np.uint64}  # these take no part in arithmetic
ALL_DTYPES = DTYPES | UNSIGNED
INTEGERS = [name for name in ALL_DTYPES if name[0] in "iu"]
REALS = ["real", "special", "tiny"]
GUARD = 32  # elements before and after each view


@dataclass
class Vector:
    dtype: str
    shape: list[int]
    steps: list[int]
    offset: int = 0  # from an aligned address
    is_on_host: bool = False
    # Small whole numbers. Or indices for the length `limit`: inside, signed, crowded, wild, or a permutation. Or one of
    # REALS, whose exponents are up to `limit` from 0, or if they are tiny, from the dtype's least.
    values: str = "small"
    limit: int = 0
    seed: int = 0

    @property
    def start(self) -> int:
        backwards = sum((length - 1) * -step for length, step in zip(self.shape, self.steps, strict=True) if step < 0)
        return GUARD + self.offset + max(backwards, 0)

    def indices(self, rng: np.random.Generator, size: int) -> Any:
        dtype = np.dtype(ALL_DTYPES[self.dtype]).str
        least, greatest = np.iinfo(dtype).min, np.iinfo(dtype).max
        low = max(-self.limit, least) if self.values == "signed" else 0
        values = rng.integers(low, min(max(self.limit - 1, 0), greatest), size, endpoint=True).astype(dtype)
        if self.values == "crowded":
            values[rng.random(size) < 0.9] = values[0]
        if self.values == "wild":  # 2^32 would be in range if it were cut short
            wild = [i for i in (least, greatest, self.limit, -1, -self.limit - 1, 2**32) if least <= i <= greatest]
            values = np.where(rng.random(size) < 0.2, rng.choice(np.array(wild, dtype), size), values)
        if self.values == "permutation":
            self.view(values)[...] = rng.permutation(self.shape[0])
        return values

    def reals(self, rng: np.random.Generator, size: int) -> Any:
        limits = np.finfo(np.dtype(DTYPES[self.dtype]).str)
        spread, middle = min(self.limit, limits.maxexp - 1), limits.minexp if self.values == "tiny" else 0
        exponents = middle + rng.integers(-spread, spread, size, endpoint=True)
        values = np.ldexp(rng.choice([-1, 1], size) * 2 ** rng.uniform(-0.5, 0.5, size), exponents)
        special = rng.choice(np.array([0.0, -0.0, -0.0, np.inf, -np.inf, np.nan, limits.max, -limits.max]), size)
        return np.where(rng.random(size) < (self.values == "special") * rng.choice([0.003, 0.1, 1]), special, values)

    def storage(self, name: str) -> Array:
        span = sum(length * abs(step) for length, step in zip(self.shape, self.steps, strict=True))
        rng, size = np.random.default_rng(zlib.crc32(name.encode()) + self.seed), self.start + span + GUARD
        if self.values == "small":
            values = rng.integers(-9, 10, size)
        else:
            values = self.reals(rng, size) if self.values in REALS else self.indices(rng, size)
        return values > 0 if self.dtype == "bool" else values.astype(ALL_DTYPES[self.dtype])

    def view(self, storage: Array) -> Array:
        strides = [step * storage.itemsize for step in self.steps]
        return np.lib.stride_tricks.as_strided(storage[self.start :], self.shape, strides)


def packed(dtype: str, shape: list[int]) -> Vector:
    return Vector(dtype, shape, [int(np.prod([max(n, 1) for n in shape[axis + 1 :]])) for axis in range(len(shape))])


def names_in(source: str) -> set[str]:
    return set(re.findall(r"\b[A-Za-z_]\w*", source))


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
    # Those that may be reported, each with the length that it is outside. One must be if the status says so.
    bad_indices: set[tuple[float, int]] = field(default_factory=set)
