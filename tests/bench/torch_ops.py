"""Each named op that PyTorch has, beside PyTorch eager writing to the same output.

usage: torch_ops.py [--list | OP_OR_DTYPE...]
"""

import ctypes
import math
import sys
from collections.abc import Callable
from functools import partial
from typing import Any, NamedTuple

import torch
from binding import Vector, call, library, must
from library_loops import JIT_ALWAYS
from timing import Contender, Loop, Race, looped
from torch_memory import TORCH_DTYPES, tensor_of

LOG2 = 28
N = 1 << LOG2
SIGNED = ("i8", "i16", "i32", "i64")
FLOATS, INTEGERS = ("f32", "f64", "f16", "bf16"), (*SIGNED, "u8")
NUMBERS = FLOATS + INTEGERS
COMPLEX_PARTS = {"c64": "f32", "c128": "f64"}
aten = torch.ops.aten


class Op(NamedTuple):
    """`inputs` has a letter for each vector: any, positive, within (-1, 1), a fraction, small, or a condition."""

    name: str
    dtypes: tuple[str, ...]
    inputs: str
    peer: Callable[..., object] | None = None  # called as peer(*inputs, out=out); by default torch's op of that name
    scalars: tuple[Any, ...] = ()
    out: str | None = None
    without_out: Callable[..., object] | None = None  # also timed, where out= costs PyTorch a copy


def each(names: str, dtypes: tuple[str, ...], inputs: str, out: str | None = None) -> list[Op]:
    return [Op(name, dtypes, inputs, out=out) for name in names.split()]


SEED = (ctypes.c_uint64(1),)
OPS = [
    *each("negative abs sign square ceil floor trunc round", NUMBERS, "a"),
    *each("add sub mul minimum maximum", NUMBERS, "aa"),
    *each("floor_divide remainder fmod", NUMBERS, "ap"),
    *each("pow", NUMBERS, "ps"),
    *each("reciprocal exp exp2 expm1 sin cos tan atan sinh cosh tanh asinh erf erfc sigmoid", FLOATS, "a"),
    *each("sqrt rsqrt log log2 log10 log1p acosh lgamma", FLOATS, "p"),
    *each("asin acos atanh erfinv", FLOATS, "u"),
    *each("negative square reciprocal sqrt exp log sin cos tanh", (*COMPLEX_PARTS,), "a"),
    *each("add sub mul div pow", (*COMPLEX_PARTS,), "aa"),
    *[op for dtype, part in COMPLEX_PARTS.items() for op in each("abs angle", (dtype,), "a", part)],
    Op("conj", (*COMPLEX_PARTS,), "a", torch.conj_physical),
    Op("normcdfinv", ("f32", "f64"), "f", torch.special.ndtri),
    *each("div atan2 hypot logaddexp copysign nextafter", FLOATS, "aa"),
    *each("not_equal less less_equal greater greater_equal", NUMBERS, "aa", "bool"),
    *each("signbit", FLOATS, "a", "bool"),
    *each("bitwise_and bitwise_or bitwise_xor", INTEGERS, "aa"),
    *each("bitwise_left_shift bitwise_right_shift", INTEGERS, "as"),
    *each("logical_and logical_or logical_xor", ("bool",), "cc"),
    *each("logical_not", ("bool",), "c"),
    *each("where", NUMBERS, "caa"),
    # These three, and relu, take no out=. PyTorch makes them of other ops, which do.
    Op("isnan", FLOATS, "a", lambda x, out: torch.ne(x, x, out=out), out="bool"),
    Op("isinf", FLOATS, "a", lambda x, out: torch.eq(x.abs(), math.inf, out=out), out="bool"),
    Op("isfinite", FLOATS, "a", lambda x, out: torch.lt(x.abs(), math.inf, out=out), out="bool"),
    Op("equal", NUMBERS, "aa", torch.eq, out="bool"),
    Op("bitwise_invert", INTEGERS, "a", torch.bitwise_not),
    Op("relu", NUMBERS, "a", lambda x, out: torch.clamp_min(x, 0, out=out)),
    Op("normcdf", FLOATS, "a", torch.special.ndtr, without_out=torch.special.ndtr),
    Op("softplus", FLOATS, "a", aten.softplus.out),
    Op("silu", FLOATS, "a", aten.silu.out),
    Op("gelu", FLOATS, "a", aten.gelu.out),
    Op("gelu_tanh", FLOATS, "a", lambda x, out: aten.gelu.out(x, approximate="tanh", out=out)),
    Op("fma", FLOATS, "aaa", lambda a, b, c, out: torch.addcmul(c, a, b, out=out)),
    Op("lerp", FLOATS, "aa", lambda a, b, out: torch.lerp(a, b, 0.25, out=out), (0.25,)),
    Op("clip", NUMBERS, "a", lambda x, out: torch.clamp(x, 0, 1, out=out), (0.0, 1.0)),
    Op("scale", NUMBERS, "a", lambda x, out: torch.mul(x, 3, out=out), (3.0,)),
    Op("copy", NUMBERS, "a", lambda x, out: out.copy_(x)),
    Op("copy", ("f16", "bf16", "f64", *INTEGERS), "a", lambda x, out: out.copy_(x), out="f32"),
    *[Op("copy", ("f32",), "a", lambda x, out: out.copy_(x), out=to) for to in ("f16", "bf16", "f64", *SIGNED)],
    Op("fill", NUMBERS, "", lambda out: out.fill_(3), (3.0,)),
    Op("arange", ("f32", "f64", "i32", "i64"), "", lambda out: torch.arange(0, N, 1, out=out), (0.0, 1.0)),
    Op("linspace", ("f32", "f64"), "", lambda out: torch.linspace(0, 1, N, out=out), (0.0, 1.0)),
    Op("uniform", FLOATS, "", lambda out: out.uniform_(), SEED),
    Op("normal", FLOATS, "", lambda out: out.normal_(), SEED),
]


def random_input(kind: str, dtype: str) -> Vector:
    vector = Vector("bool" if kind == "c" else dtype, N)
    tensor = tensor_of(vector)
    if kind == "c":
        tensor.random_()
    elif dtype in INTEGERS:
        tensor.random_(*{"a": (torch.iinfo(tensor.dtype).min, None), "p": (1, 100), "s": (0, 8)}[kind])
    elif kind == "a":
        tensor.normal_()
    else:
        tensor.uniform_(*{"p": (1.01, 8), "u": (-0.99, 0.99), "f": (0, 1), "s": (-3, 3)}[kind])
    return vector


def agree(op: Op, dtype: str, ours: Any, theirs: Any) -> bool:
    """PyTorch rounds some halves at each step, so a few elements may differ by more than the tolerance."""
    if dtype not in (*FLOATS, *COMPLEX_PARTS):
        return bool(torch.equal(ours, theirs))
    ours, theirs = (each.cdouble() if each.is_complex() else each.double() for each in (ours, theirs))
    if op.scalars is SEED:
        return bool(abs(ours.mean() - theirs.mean()) < 0.01 and abs(ours.std() - theirs.std()) < 0.01)
    tolerance = 8 * torch.finfo(TORCH_DTYPES[dtype]).eps
    return bool(torch.isclose(ours, theirs, tolerance, tolerance, equal_nan=True).double().mean() > 0.99)


def race_op(op: Op, dtype: str, pool: dict[str, Vector]) -> None:
    keys = [f"{kind}{op.inputs[:at].count(kind)}" for at, kind in enumerate(op.inputs)]
    pool |= {key: random_input(key[0], dtype) for key in keys if key not in pool}
    out_dtype = op.out or dtype
    if out_dtype not in pool:
        pool[out_dtype] = Vector(out_dtype, N)
    vectors = [pool[out_dtype], *(pool[key] for key in keys)]
    out, *inputs = map(tensor_of, vectors)
    peer = partial(op.peer or getattr(torch, op.name), *inputs, out=out)
    work = f"copy to {op.out}" if op.name == "copy" and op.out else op.name
    race = Race(torch.cuda.synchronize, work, dtype, LOG2, sum(vector.bytes for vector in vectors))
    samples = []

    def agrees_with_the_first(loop: Loop) -> bool:
        out.view(torch.uint8).fill_(0x55)
        torch.cuda.synchronize()
        loop(1)
        torch.cuda.synchronize()
        samples.append(out[::257].clone())
        return agree(op, dtype, samples[-1], samples[0])

    race.enter(Contender("PyTorch eager"), lambda: looped(peer), agrees_with_the_first)
    race.enter(Contender("gpuvec"), lambda: looped(call(op.name, *vectors, *op.scalars)), agrees_with_the_first)
    if op.without_out:
        allocating = partial(op.without_out, *inputs)
        race.enter(
            Contender("PyTorch eager", idiom=1),
            lambda: looped(allocating),
            lambda _: agree(op, dtype, torch.as_tensor(allocating())[::257], samples[0]),
        )
    race.run(4)


def main() -> None:
    if "--list" in sys.argv:
        print(*(op.name for op in OPS), sep="\n")
        return
    must(library.gv_set_jit(JIT_ALWAYS))  # complex ops have no built-in kernels, and are timed once compiled
    dtypes = [name for name in sys.argv[1:] if name in TORCH_DTYPES] or list(TORCH_DTYPES)
    names = set(sys.argv[1:]) - set(TORCH_DTYPES)
    for dtype in dtypes:
        pool: dict[str, Vector] = {}
        for op in OPS:
            if dtype in op.dtypes and (not names or op.name in names):
                race_op(op, dtype, pool)


if __name__ == "__main__":
    main()
