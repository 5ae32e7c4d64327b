"""The rows of the grid. Each is an expression, a function over any array library `xp`, and any better idioms."""

from collections.abc import Callable
from typing import Any, NamedTuple

from workloads import WORKLOADS

Function = Callable[..., tuple[Any, ...]]


class Work(NamedTuple):
    name: str
    source: str
    inputs: str | list[str]
    outputs: list[str]  # those that are inputs too are updated; "total" is one value
    function: Function
    streams: int  # whole vectors read or written
    torch: tuple[Function, ...] = ()  # beside `function`, and in place where the work is; the fastest counts
    cupy: Function | None = None  # in place of fusing `function`
    views: tuple[tuple[int, int], ...] = ()  # each input's first element and step, where those are not 0 and 1


def fused(name: str, streams: int, **idioms: Any) -> Work:
    work = next(work for work in WORKLOADS if work.name == name)
    return Work(name, work.source, list(work.inputs), work.outputs, work.function, streams, **idioms)


def add_views(name: str, function: Function, streams: int, *views: tuple[int, int]) -> Work:
    return Work(name, "y = a + b", "ab", ["y"], function, streams, cupy=function, views=views)


def fused_adamw(xp: Any, w: Any, g: Any, m: Any, v: Any) -> tuple[Any, ...]:
    options = {"lr": 0.001, "beta1": 0.9, "beta2": 0.999, "weight_decay": 0.01, "eps": 1e-8}
    xp.module._fused_adamw_([w], [g], [m], [v], [], [xp.late_step], amsgrad=False, maximize=False, **options)
    return w, m, v


def cupy_softmax(xp: Any, x: Any) -> tuple[Any, ...]:
    e = xp.exp_of_gap(x, x.max())
    return (xp.module.divide(e, e.sum(), out=e),)


def dot(xp: Any, a: Any, b: Any) -> tuple[Any, ...]:
    return (xp.module.dot(a, b),)


def norm(xp: Any, x: Any) -> tuple[Any, ...]:
    return (xp.module.linalg.norm(x),)


WORKS = [
    Work("add", "y = a + b", "ab", ["y"], lambda xp, a, b: (a + b,), 3, cupy=lambda xp, a, b: (a + b,)),
    Work(
        "scale",
        "x = x * -1.0",
        "x",
        ["x"],
        lambda xp, x: (x * -1.0,),
        2,
        (lambda xp, x: (x.mul_(-1.0),),),
        lambda xp, x: (xp.module.multiply(x, -1.0, out=x),),
    ),
    Work(
        "axpy",
        "y = 0.5*x + y",
        "xy",
        ["y"],
        lambda xp, x, y: (0.5 * x + y,),
        3,
        (lambda xp, x, y: (y.add_(x, alpha=0.5),),),
    ),
    Work("exp", "y = exp(x)", "x", ["y"], lambda xp, x: (xp.exp(x),), 2, cupy=lambda xp, x: (xp.exp(x),)),
    Work("sum", "total = sum(x)", "x", ["total"], lambda xp, x: (xp.sum(x),), 1, cupy=lambda xp, x: (x.sum(),)),
    Work("dot", "total = dot(a, b)", "ab", ["total"], lambda xp, a, b: (xp.sum(a * b),), 2, (dot,), dot),
    Work(
        "norm",
        "total = norm(x)",
        "x",
        ["total"],
        lambda xp, x: (xp.sqrt(xp.sum(x * x)),),
        1,
        (norm,),
        lambda xp, x: (xp.sqrt(x.dot(x)),),
    ),
    fused("chain", 4),
    fused(
        "sqdist",
        2,
        torch=(lambda xp, a, b: (xp.module.nn.functional.mse_loss(a, b, reduction="sum"),),),
        cupy=lambda xp, a, b: dot(xp, gap := a - b, gap),
    ),
    fused("scholes", 5),
    fused("softmax", 4, torch=(lambda xp, x: (x.softmax(0),),), cupy=cupy_softmax),
    fused("adamw", 7, torch=(fused_adamw,)),
    add_views("misaligned", lambda xp, a, b: (a[1:] + b[3:],), 3, (1, 1), (3, 1)),
    add_views("reversed", lambda xp, a, b: (xp.module.flip(a, (0,)) + b,), 3, (0, -1), (0, 1)),
    add_views("step 2", lambda xp, a, b: (a[::2] + b[::2],), 5, (0, 2), (0, 2)),
]

# The whole grid takes minutes.
PARTS = {
    "elementwise": ["add", "scale", "axpy", "exp"],
    "reductions": ["sum", "dot", "norm", "sqdist"],
    "fused": ["chain", "scholes", "softmax", "adamw"],
    "views": ["misaligned", "reversed", "step 2"],
}
