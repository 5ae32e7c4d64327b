"""Each named op that PyTorch has, beside PyTorch eager writing to the same output.

usage: torch_ops.py [--list | OP_OR_DTYPE...]
"""

import ctypes
import sys
from collections.abc import Callable
from typing import Any, NamedTuple

import torch
from binding import Vector, call, race, report
from torch_memory import TORCH_DTYPES, tensor_of

LOG2 = 28
N = 1 << LOG2
FLOATS, INTEGERS = ("f32", "f64", "f16", "bf16"), ("i32", "u8")
NUMBERS = FLOATS + INTEGERS
aten = torch.ops.aten


class Op(NamedTuple):
    """`inputs` has a letter for each vector: any, positive, within (-1, 1), small, or a condition."""

    name: str
    dtypes: tuple[str, ...]
    inputs: str
    peer: Callable[..., object] | None = None  # called as peer(*inputs, out=out); by default torch's op of that name
    scalars: tuple[Any, ...] = ()
    out: str | None = None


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
    *each("asin acos atanh", FLOATS, "u"),
    *each("div atan2 hypot logaddexp copysign nextafter", FLOATS, "aa"),
    *each("not_equal less less_equal greater greater_equal", NUMBERS, "aa", "bool"),
    *each("signbit", FLOATS, "a", "bool"),
    *each("bitwise_and bitwise_or bitwise_xor", INTEGERS, "aa"),
    *each("bitwise_left_shift bitwise_right_shift", INTEGERS, "as"),
    *each("logical_and logical_or logical_xor", ("bool",), "cc"),
    *each("logical_not", ("bool",), "c"),
    *each("where", NUMBERS, "caa"),
    *[
        Op(name, FLOATS, "a", lambda x, out, n=name: getattr(torch, n)(x), out="bool")
        for name in ("isnan", "isinf", "isfinite")
    ],
    Op("equal", NUMBERS, "aa", torch.eq, out="bool"),
    Op("bitwise_invert", INTEGERS, "a", torch.bitwise_not),
    Op("relu", NUMBERS, "a", lambda x, out: torch.relu(x)),
    Op("normcdf", FLOATS, "a", lambda x, out: torch.special.ndtr(x)),
    Op("softplus", FLOATS, "a", aten.softplus.out),
    Op("silu", FLOATS, "a", aten.silu.out),
    Op("gelu", FLOATS, "a", aten.gelu.out),
    Op("gelu_tanh", FLOATS, "a", lambda x, out: aten.gelu.out(x, approximate="tanh", out=out)),
    Op("fma", FLOATS, "aaa", lambda a, b, c, out: torch.addcmul(c, a, b, out=out)),
    Op("lerp", FLOATS, "aa", lambda a, b, out: torch.lerp(a, b, 0.25, out=out), (0.25,)),
    Op("clip", NUMBERS, "a", lambda x, out: torch.clamp(x, 0, 1, out=out), (0.0, 1.0)),
    Op("scale", NUMBERS, "a", lambda x, out: torch.mul(x, 3, out=out), (3.0,)),
    Op("copy", NUMBERS, "a", lambda x, out: out.copy_(x)),
    Op("copy", ("f16", "bf16", "f64", "i32", "u8"), "a", lambda x, out: out.copy_(x), out="f32"),
    *[Op("copy", ("f32",), "a", lambda x, out: out.copy_(x), out=to) for to in ("f16", "bf16", "f64", "i32")],
    Op("fill", NUMBERS, "", lambda out: out.fill_(3), (3.0,)),
    Op("arange", ("f32", "f64", "i32"), "", lambda out: torch.arange(0, N, 1, out=out), (0.0, 1.0)),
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
        tensor.random_(*{"a": (0, 256) if dtype == "u8" else (-(2**31), 2**31), "p": (1, 100), "s": (0, 8)}[kind])
    elif kind == "a":
        tensor.normal_()
    else:
        tensor.uniform_(*{"p": (1.01, 8), "u": (-0.99, 0.99), "s": (-3, 3)}[kind])
    return vector


def check_agreement(op: Op, dtype: str, ours: Any, theirs: Any) -> None:
    """PyTorch rounds some halves at each step, so a few elements may differ by more than the tolerance."""
    ours, theirs = ours.double(), theirs.double()
    if op.scalars is SEED:
        agrees = abs(ours.mean() - theirs.mean()) < 0.01 and abs(ours.std() - theirs.std()) < 0.01
    else:
        tolerance = 8 * torch.finfo(TORCH_DTYPES[dtype]).eps if dtype in FLOATS else 0
        agrees = torch.isclose(ours, theirs, tolerance, tolerance, equal_nan=True).double().mean() > 0.99
    if not agrees:
        sys.exit(f"PyTorch disagrees on {op.name} in {dtype}")


def race_op(op: Op, dtype: str, pool: dict[str, Vector]) -> None:
    keys = [f"{kind}{op.inputs[:at].count(kind)}" for at, kind in enumerate(op.inputs)]
    pool |= {key: random_input(key[0], dtype) for key in keys if key not in pool}
    out_dtype = op.out or dtype
    if out_dtype not in pool:
        pool[out_dtype] = Vector(out_dtype, N)
    vectors = [pool[out_dtype], *(pool[key] for key in keys)]
    out, *inputs = map(tensor_of, vectors)
    peer = op.peer or getattr(torch, op.name)
    ours = call(op.name, *vectors, *op.scalars)
    sample = slice(None, None, 257)
    theirs = peer(*inputs, out=out)[sample].clone()  # type: ignore[index]
    out.zero_()
    torch.cuda.synchronize()
    ours()
    torch.cuda.synchronize()
    check_agreement(op, dtype, out[sample], theirs)
    work = f"copy to {op.out}" if op.name == "copy" and op.out else op.name
    for who, seconds in race(
        {"gpuvec": ours, "PyTorch": lambda: peer(*inputs, out=out)}, torch.cuda.synchronize, 3
    ).items():
        report(work, dtype, LOG2, sum(vector.bytes for vector in vectors), who, seconds)


def main() -> None:
    if "--list" in sys.argv:
        print(*(op.name for op in OPS), sep="\n")
        return
    dtypes = [name for name in sys.argv[1:] if name in TORCH_DTYPES] or list(TORCH_DTYPES)
    names = set(sys.argv[1:]) - set(TORCH_DTYPES)
    for dtype in dtypes:
        pool: dict[str, Vector] = {}
        for op in OPS:
            if dtype in op.dtypes and (not names or op.name in names):
                race_op(op, dtype, pool)


if __name__ == "__main__":
    main()
