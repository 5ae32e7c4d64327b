"""The works with shapes: each as a source, and as a function for the peers."""

import math
from collections.abc import Callable
from typing import Any, NamedTuple

ROW_LENGTHS = [64, 256, 768, 1000, 1024, 4096, 8192, 32768, 50257, 131072]
ROW = "axis=-1, keepdims=true"
Results = tuple[Any, ...]
Lengths = Callable[[int], dict[str, int]]  # of each letter, for about that many elements


class Work(NamedTuple):
    """An array's shape has a letter for each axis, and its dtype may follow a colon. Outputs come last."""

    name: str
    source: str
    inputs: dict[str, str]
    outputs: dict[str, str]
    lengths: Lengths
    function: Callable[..., Results]  # of an array library and the inputs
    fused: Callable[..., Results] | None = None  # of PyTorch and the inputs, where it has one op for the work
    dtypes: tuple[str, ...] = ("f32",)
    # Answers are checked at both ends of an axis along which the work falls apart. This has its letter for each output.
    separate_along: str = "r"
    is_stencil: bool = False  # it leaves the output's border alone, and the peers return the rest


def rows_of(length: int) -> Lengths:
    return lambda n: {"r": n // length, "c": length}


def square(n: int) -> dict[str, int]:
    return dict.fromkeys("rc", math.isqrt(n))


def box(n: int) -> dict[str, int]:
    side = 1 << (n.bit_length() - 1) // 3
    return {"r": side, "m": side, "c": n // side**2}


def softmax(xp: Any, x: Any) -> Results:
    e = xp.exp(x - xp.amax(x, axis=-1, keepdims=True))
    return (e * (1 / xp.sum(e, axis=-1, keepdims=True)),)


def layer_norm(xp: Any, x: Any, g: Any, b: Any) -> Results:
    scale = xp.rsqrt(xp.var(x, axis=-1, keepdims=True, correction=0) + 1e-5)
    return ((x - xp.mean(x, axis=-1, keepdims=True)) * scale * g + b,)


def rms_norm(xp: Any, x: Any, g: Any) -> Results:
    return (x * xp.rsqrt(xp.mean(x * x, axis=-1, keepdims=True) + 1e-5) * g,)


def layer_norm_backward(xp: Any, dy: Any, x: Any, g: Any, mu: Any, rstd: Any) -> Results:
    h, d = (x - mu) * rstd, dy * g
    dx = (d - xp.mean(d, axis=-1, keepdims=True) - h * xp.mean(d * h, axis=-1, keepdims=True)) * rstd
    return dx, xp.sum(dy * h, axis=0), xp.sum(dy, axis=0)


def fused_layer_norm_backward(torch: Any, dy: Any, x: Any, g: Any, mu: Any, rstd: Any) -> Results:
    return tuple(torch.ops.aten.native_layer_norm_backward(dy, x, g.shape, mu, rstd, g, g, [True] * 3))


def seven_points(xp: Any, u: Any) -> Results:
    i = slice(1, -1)
    around = u[:-2, i, i] + u[2:, i, i] + u[i, :-2, i] + u[i, 2:, i] + u[i, i, :-2] + u[i, i, 2:]
    return (0.4 * u[i, i, i] + 0.1 * around,)


def forces(xp: Any, xi: Any, yi: Any, zi: Any, xj: Any, yj: Any, zj: Any, mass: Any) -> Results:
    dx, dy, dz = xj - xi[:, None], yj - yi[:, None], zj - zi[:, None]
    inverse = xp.rsqrt(dx * dx + dy * dy + dz * dz + 0.01)
    w = mass * inverse * inverse * inverse
    return xp.sum(w * dx, axis=1), xp.sum(w * dy, axis=1), xp.sum(w * dz, axis=1)


NORMS = [
    Work(
        "softmax",
        f"e = exp(x - max(x, {ROW})); y = e * (1 / sum(e, {ROW}))",
        {"x": "rc"},
        {"y": "rc"},
        square,
        softmax,
        lambda torch, x: (torch.softmax(x, -1),),
    ),
    Work(
        "layer-norm",
        f"y = (x - mean(x, {ROW})) * rsqrt(var(x, {ROW}) + 1e-5) * g + b",
        {"x": "rc", "g": "c", "b": "c"},
        {"y": "rc"},
        square,
        layer_norm,
        lambda torch, x, g, b: (torch.nn.functional.layer_norm(x, g.shape, g, b, 1e-5),),
    ),
    Work(
        "rms-norm",
        f"y = x * rsqrt(mean(x*x, {ROW}) + 1e-5) * g",
        {"x": "rc", "g": "c"},
        {"y": "rc"},
        square,
        rms_norm,
        lambda torch, x, g: (torch.nn.functional.rms_norm(x, g.shape, g, 1e-5),),
    ),
]
OTHERS = [
    Work(
        "layer-norm-backward",
        f"h = (x - mu) * rstd; d = dy * g; dx = (d - mean(d, {ROW}) - h * mean(d*h, {ROW})) * rstd\n"
        "dg = sum(dy * h, axis=0); db = sum(dy, axis=0)",
        {"dy": "rc", "x": "rc", "g": "c", "mu": "r1:f32", "rstd": "r1:f32"},
        {"dx": "rc", "dg": "c", "db": "c"},
        rows_of(4096),
        layer_norm_backward,
        fused_layer_norm_backward,
        ("f32", "bf16"),
        "rcc",
    ),
    Work("bias", "y = x + b", {"x": "rc", "b": "c"}, {"y": "rc"}, rows_of(4096), lambda xp, x, b: (x + b,)),
    Work(
        "column-sums",
        "y = sum(x, axis=0)",
        {"x": "rc"},
        {"y": "c"},
        rows_of(4096),
        lambda xp, x: (xp.sum(x, axis=0),),
        separate_along="c",
    ),
    Work(
        "rows-of-3",
        "y = sum(x, axis=1)",
        {"x": "r3"},
        {"y": "r"},
        rows_of(4),
        lambda xp, x: (xp.sum(x, axis=1),),
    ),
    Work("middle-axis", "y = sum(x, axis=1)", {"x": "rmc"}, {"y": "rc"}, box, lambda xp, x: (xp.sum(x, axis=1),)),
    Work(
        "planes",
        "y = transpose((f32(x) / 255 - mu) / sigma, (2, 0, 1))",
        {"x": "rc3:u8", "mu": "3", "sigma": "3"},
        {"y": "3rc"},
        lambda n: square(n // 4),
        lambda xp, x, mu, sigma: (xp.permuted((xp.f32(x) / 255 - mu) / sigma, (2, 0, 1)),),
    ),
    Work("transpose", "y = x.T", {"x": "rc"}, {"y": "cr"}, square, lambda xp, x: (xp.permuted(x, (1, 0)),)),
    Work(
        "5-point",
        "v[1:-1, 1:-1] = (u[:-2, 1:-1] + u[2:, 1:-1] + u[1:-1, :-2] + u[1:-1, 2:]) / 4",
        {"u": "rc"},
        {"v": "rc"},
        square,
        lambda xp, u: ((u[:-2, 1:-1] + u[2:, 1:-1] + u[1:-1, :-2] + u[1:-1, 2:]) / 4,),
        is_stencil=True,
    ),
    Work(
        "7-point",
        "v[1:-1, 1:-1, 1:-1] = 0.4 * u[1:-1, 1:-1, 1:-1] + 0.1 * (u[:-2, 1:-1, 1:-1] + u[2:, 1:-1, 1:-1]\n"
        "    + u[1:-1, :-2, 1:-1] + u[1:-1, 2:, 1:-1] + u[1:-1, 1:-1, :-2] + u[1:-1, 1:-1, 2:])",
        {"u": "rmc"},
        {"v": "rmc"},
        box,
        seven_points,
        is_stencil=True,
    ),
    Work(  # xi and xj hold the same values, and so on. With two names for each, some bodies can be checked alone.
        "forces",
        "dx = xj - xi[:, None]; dy = yj - yi[:, None]; dz = zj - zi[:, None]\n"
        "inverse = native_rsqrt(fma(dx, dx, fma(dy, dy, fma(dz, dz, 0.01)))); w = mass * inverse * inverse * inverse\n"
        "ax = sum(w*dx, axis=1, dtype=f32); ay = sum(w*dy, axis=1, dtype=f32); az = sum(w*dz, axis=1, dtype=f32)",
        dict.fromkeys(["xi", "yi", "zi"], "r") | dict.fromkeys(["xj", "yj", "zj", "mass"], "c"),
        dict.fromkeys(["ax", "ay", "az"], "r"),
        square,
        forces,
        separate_along="rrr",
    ),
]
WORKS = {
    work.name: work
    for work in [
        norm._replace(name=f"{norm.name}-{length}", lengths=rows_of(length), dtypes=("f32", "bf16"))
        for norm in NORMS
        for length in ROW_LENGTHS
    ]
    + OTHERS
}
PARTS = {norm.name: [f"{norm.name}-{length}" for length in ROW_LENGTHS] for norm in NORMS} | {
    "short-rows": [f"{norm.name}-{length}" for norm in NORMS for length in ROW_LENGTHS if length <= 8192],
    "long-rows": [f"{norm.name}-{length}" for norm in NORMS for length in ROW_LENGTHS if length > 8192],
    "others": [work.name for work in OTHERS],
}
CPU_ROWS = [f"{norm.name}-{length}" for norm in NORMS for length in (64, 768, 4096, 50257)] + PARTS["others"]
DTYPES = ["f32", "bf16"]
OPTIONS = ["alone", "small"]  # with no peers; on 2^22 elements
