"""The fused workloads: each as an expression, and as a function over any array library `xp`."""

from collections.abc import Callable
from typing import Any, NamedTuple


class Workload(NamedTuple):
    name: str
    source: str
    inputs: str  # a letter for each
    outputs: list[str]  # in the order that `function` returns them; those that are inputs too are updated
    function: Callable[..., tuple[Any, ...]]


def chain_terms(xp: Any, a: Any, b: Any, c: Any) -> tuple[Any, Any]:
    """All but the last op, which an eager library is given with out=."""
    return xp.tanh(2.5 * a + b) * xp.exp(-c), xp.sqrt(a * a + b * b)


def chain(xp: Any, a: Any, b: Any, c: Any) -> tuple[Any, ...]:
    left, right = chain_terms(xp, a, b, c)
    return (left + right,)


def sqdist(xp: Any, a: Any, b: Any) -> tuple[Any, ...]:
    return (xp.sum((a - b) * (a - b)),)


def scholes_terms(xp: Any, s: Any, k: Any, t: Any) -> tuple[tuple[Any, Any], tuple[Any, Any]]:
    spread = 0.3 * xp.sqrt(t)
    d1 = (xp.log(s / k) + 0.065 * t) / spread
    n1, n2 = 0.5 + 0.5 * xp.erf(d1 * 0.70710678), 0.5 + 0.5 * xp.erf((d1 - spread) * 0.70710678)
    discounted = k * xp.exp(-0.02 * t)
    return (s * n1, discounted * n2), (discounted * (1 - n2), s * (1 - n1))


def scholes(xp: Any, s: Any, k: Any, t: Any) -> tuple[Any, ...]:
    call, put = scholes_terms(xp, s, k, t)
    return call[0] - call[1], put[0] - put[1]


def softmax(xp: Any, x: Any) -> tuple[Any, ...]:
    e = xp.exp(x - xp.max(x))
    return (e / xp.sum(e),)


def adamw(xp: Any, w: Any, g: Any, m: Any, v: Any) -> tuple[Any, ...]:
    m = 0.9 * m + 0.1 * g
    v = 0.999 * v + 0.001 * g * g
    return w * 0.99999 - 0.001 * m / (xp.sqrt(v) + 1e-8), m, v


CHAIN = Workload("chain", "y = tanh(2.5*a + b) * exp(-c) + sqrt(a*a + b*b)", "abc", ["y"], chain)
SCHOLES = """
    spread = 0.3 * sqrt(t); d1 = (log(s / k) + 0.065 * t) / spread
    n1 = 0.5 + 0.5 * erf(d1 * 0.70710678); n2 = 0.5 + 0.5 * erf((d1 - spread) * 0.70710678)
    discounted = k * exp(-0.02 * t)
    call = s * n1 - discounted * n2; put = discounted * (1 - n2) - s * (1 - n1)"""
ADAMW = "m = 0.9*m + 0.1*g; v = 0.999*v + 0.001*g*g; w = w * 0.99999 - 0.001 * m / (sqrt(v) + 1e-8)"
WORKLOADS = [
    CHAIN,
    Workload("sqdist", "total = sum((a - b) * (a - b))", "ab", ["total"], sqdist),
    Workload("scholes", SCHOLES, "skt", ["call", "put"], scholes),
    Workload("softmax", "e = exp(x - max(x)); y = e / sum(e)", "x", ["y"], softmax),
    Workload("adamw", ADAMW, "wgmv", ["w", "m", "v"], adamw),
]
