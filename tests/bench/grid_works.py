"""The rows of the grid. Each is an expression, a function over any array library `xp`, and any better idioms."""

from collections.abc import Callable
from typing import Any, NamedTuple

from workloads import WORKLOADS, chain_terms, scholes_terms

Function = Callable[..., tuple[Any, ...]]
Idiom = Callable[..., object]  # takes `xp`, the inputs and the other outputs, and writes the outputs in place

DTYPES = ["f32", "f64", "bf16"]


class Work(NamedTuple):
    name: str
    source: str
    inputs: str  # a letter for each
    outputs: list[str]  # those that are inputs too are updated; "total" is one value
    function: Function  # for the compilers, and for the right answer
    streams: int  # whole vectors read or written
    torch: tuple[Idiom, ...]  # for PyTorch eager; the fastest counts
    cupy: Idiom | None = None  # in place of fusing `function`
    torch_without_out: Function | None = None  # a special kernel that takes no out=
    native: tuple[str, ...] = ()  # what loops.cu has for it besides its name
    views: tuple[tuple[int, int], ...] = ()  # each input's first element and step, where those are not 0 and 1


def views_of(work: Work) -> tuple[tuple[int, int], ...]:
    return work.views or ((0, 1),) * len(work.inputs)


def lengths_of(work: Work, n: int) -> list[int]:
    return [first + n * abs(step) for first, step in views_of(work)]


def updated(work: Work) -> list[int]:
    """The positions of the inputs that are outputs too."""
    return [at for at, name in enumerate(work.inputs) if name in work.outputs]


def add(xp: Any, a: Any, b: Any, y: Any) -> None:
    xp.add(a, b, out=y)


def flip_and_add(xp: Any, a: Any, b: Any, y: Any) -> None:
    xp.add(a.flip(0), b, out=y)


def scale(xp: Any, x: Any) -> None:
    x *= -1.0


def axpy(xp: Any, x: Any, y: Any) -> None:
    y.add_(x, alpha=0.5)


def exp(xp: Any, x: Any, y: Any) -> None:
    xp.exp(x, out=y)


def torch_sum(xp: Any, x: Any, total: Any) -> None:
    xp.sum(x, 0, out=total)


def cupy_sum(xp: Any, x: Any, total: Any) -> None:
    x.sum(out=total)


def dot(xp: Any, a: Any, b: Any, total: Any) -> None:
    xp.dot(a, b, out=total)


def vector_norm(xp: Any, x: Any, total: Any) -> None:
    xp.module.linalg.vector_norm(x, out=total)


def root_of_dot(xp: Any, x: Any, total: Any) -> None:
    xp.sqrt(x.dot(x), out=total)


def chain(xp: Any, a: Any, b: Any, c: Any, y: Any) -> None:
    xp.add(*chain_terms(xp, a, b, c), out=y)


def sqdist(xp: Any, a: Any, b: Any, total: Any) -> None:
    xp.dot(gap := a - b, gap, out=total)


def mse_loss(xp: Any, a: Any, b: Any) -> tuple[Any, ...]:
    return (xp.module.nn.functional.mse_loss(a, b, reduction="sum"),)


def scholes(xp: Any, s: Any, k: Any, t: Any, *outs: Any) -> None:
    for terms, out in zip(scholes_terms(xp, s, k, t), outs, strict=True):
        xp.subtract(*terms, out=out)


def softmax(xp: Any, x: Any, y: Any) -> None:
    xp.subtract(x, x.max(), out=y).exp_().div_(y.sum())


def torch_softmax(xp: Any, x: Any, y: Any) -> None:
    xp.module.softmax(x, 0, out=y)


def cupy_softmax(xp: Any, x: Any, y: Any) -> None:
    e = xp.exp_of_gap(x, x.max())
    xp.divide(e, e.sum(), out=y)


def fused_adamw(xp: Any, w: Any, g: Any, m: Any, v: Any) -> None:
    options = {"lr": 0.001, "beta1": 0.9, "beta2": 0.999, "weight_decay": 0.01, "eps": 1e-8}
    xp.module._fused_adamw_([w], [g], [m], [v], [], [xp.late_step], amsgrad=False, maximize=False, **options)


def fused(name: str, streams: int, *torch: Idiom, **more: Any) -> Work:
    work = next(work for work in WORKLOADS if work.name == name)
    return Work(name, work.source, work.inputs, work.outputs, work.function, streams, torch, **more)


def add_views(name: str, function: Function, streams: int, torch: Idiom, *views: tuple[int, int]) -> Work:
    return Work(name, "y = a + b", "ab", ["y"], function, streams, (torch,), add, views=views)


def norm(xp: Any, x: Any) -> tuple[Any, ...]:
    return (xp.sqrt(xp.sum(x * x)),)


WORKS = [
    Work("add", "y = a + b", "ab", ["y"], lambda xp, a, b: (a + b,), 3, (add,), add),
    Work("scale", "x = x * -1.0", "x", ["x"], lambda xp, x: (x * -1.0,), 2, (scale,), scale),
    Work("axpy", "y = 0.5*x + y", "xy", ["y"], lambda xp, x, y: (0.5 * x + y,), 3, (axpy,)),
    Work("exp", "y = exp(x)", "x", ["y"], lambda xp, x: (xp.exp(x),), 2, (exp,), exp),
    Work("sum", "total = sum(x)", "x", ["total"], lambda xp, x: (xp.sum(x),), 1, (torch_sum,), cupy_sum),
    Work("dot", "total = dot(a, b)", "ab", ["total"], lambda xp, a, b: (xp.sum(a * b),), 2, (dot,), dot),
    Work("norm", "total = norm(x)", "x", ["total"], norm, 1, (vector_norm, root_of_dot), root_of_dot),
    fused("chain", 4, chain),
    fused("sqdist", 2, sqdist, cupy=sqdist, torch_without_out=mse_loss),
    fused("scholes", 5, scholes),
    fused("softmax", 4, softmax, torch_softmax, cupy=cupy_softmax, native=("online softmax",)),
    fused("adamw", 7, fused_adamw),
    add_views("misaligned", lambda xp, a, b: (a[1:] + b[3:],), 3, add, (1, 1), (3, 1)),
    add_views("reversed", lambda xp, a, b: (xp.module.flip(a, (0,)) + b,), 3, flip_and_add, (0, -1), (0, 1)),
    add_views("step 2", lambda xp, a, b: (a[::2] + b[::2],), 5, add, (0, 2), (0, 2)),
]
FIRST_CALLS = [work.name for work in WORKLOADS]

# The whole grid takes minutes.
PARTS = {
    "elementwise": ["add", "scale", "axpy", "exp"],
    "reductions": ["sum", "dot", "norm", "sqdist"],
    "fused": ["chain", "scholes", "softmax", "adamw"],
    "views": ["misaligned", "reversed", "step 2"],
}
