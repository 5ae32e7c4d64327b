"""The works with loops: each as a source, with its answer as NumPy computes it."""

from collections.abc import Callable, Mapping
from functools import partial
from typing import Any, NamedTuple

HAND_WRITTEN, WITH_FMA, C_LOOP = "Hand-written", "Hand-written, with fma", "C loop"
COMPILED, JAX, CALLS, CUBLAS = "torch.compile", "JAX", "A plan of calls", "cuBLAS"
PEERS = [HAND_WRITTEN, WITH_FMA, COMPILED, JAX, CALLS, CUBLAS, C_LOOP]
CHECKED = 4096  # elements of an ensemble
Arrays = Mapping[str, Any]


class Work(NamedTuple):
    """Arrays are f32 squares, and `count` is i32. Each source may use `rounds`, which is written out."""

    name: str
    log2: int
    rounds: int
    start: str  # sets every array
    sources: tuple[str, ...]  # the fastest counts
    is_right: Callable[[Any, Arrays, Arrays, int], bool]  # of NumPy, the arrays before and after, and the rounds
    native: str  # its name among the native peers, which take the arrays in the order of their names
    peers: tuple[str, ...]
    steps: tuple[str, ...] = ()  # the same as a first call, a call for each round k, and a last call


def lorenz_slope(x: Any, y: Any, z: Any) -> tuple[Any, ...]:
    return 10 * (y - x), x * (28 - z) - y, x * y - 8 / 3 * z


def euler(state: tuple[Any, ...]) -> tuple[Any, ...]:
    return tuple(now + 0.001 * slope for now, slope in zip(state, lorenz_slope(*state), strict=True))


def runge_kutta(state: tuple[Any, ...]) -> tuple[Any, ...]:
    slopes = [lorenz_slope(*state)]
    for step in 0.0005, 0.0005, 0.001:
        slopes.append(lorenz_slope(*(now + step * slope for now, slope in zip(state, slopes[-1], strict=True))))
    return tuple(now + 0.001 / 6 * (a + 2 * (b + c) + d) for now, a, b, c, d in zip(state, *slopes, strict=True))


def follows(
    step: Callable[[tuple[Any, ...]], tuple[Any, ...]], numpy: Any, before: Arrays, after: Arrays, rounds: int
) -> bool:
    """A few paths pass so near the saddle that rounding decides their side."""
    state = tuple(before[name].flat[-CHECKED:] for name in "xyz")
    for _ in range(rounds):
        state = step(state)
    return bool((abs(numpy.array([after[name].flat[-CHECKED:] for name in "xyz"]) - state) < 0.01).mean() > 0.99)


def has_counted(numpy: Any, before: Arrays, after: Arrays, rounds: int) -> bool:
    step = before["cr"].size // CHECKED | 1
    cr, ci, z, count = before["cr"].flat[::step], before["ci"].flat[::step], numpy.complex64(0), numpy.int32(0)
    with numpy.errstate(all="ignore"):
        for _ in range(rounds):
            count, z = count + (abs(z) <= 2), z * z + (cr + 1j * ci)
    return bool((after["count"].flat[::step] == count).mean() > 0.99)


def has_the_price(numpy: Any, before: Arrays, after: Arrays, rounds: int) -> bool:
    """The mean payoff of this option is 6.08, and 2^20 paths find it to within 0.01."""
    return bool(abs(numpy.mean(after["payoff"], dtype="f8") - 6.08) < 0.04)


def neighbours(xp: Any, u: Any) -> Any:
    padded = xp.pad(u, 1)
    return padded[:-2, 1:-1] + padded[2:, 1:-1] + padded[1:-1, :-2] + padded[1:-1, 2:]


def solver_round(xp: Any, x: Any, r: Any, p: Any, rr: Any) -> tuple[Any, ...]:
    q = 4 * p - neighbours(xp, p)
    alpha = rr / (p * q).sum()
    x, r = x + alpha * p, r - alpha * q
    return x, r, r + (r * r).sum() / rr * p, (r * r).sum()


def has_solved(numpy: Any, before: Arrays, after: Arrays, rounds: int) -> bool:
    """Solvers on flat vectors keep the last column as the border between rows."""
    columns = slice(None if after["x"][:, -1].any() else -1)
    b = before["b"][:, columns]
    state = 0 * b, b, b, (b * b).sum()
    for _ in range(rounds):
        state = solver_round(numpy, *state)
    return bool(numpy.linalg.norm(after["x"][:, columns] - state[0]) < 0.01 * numpy.linalg.norm(state[0]))


def has_relaxed(numpy: Any, before: Arrays, after: Arrays, rounds: int) -> bool:
    u = before["u"].copy()
    for _ in range(rounds):
        u[1:-1, 1:-1] = neighbours(numpy, u)[1:-1, 1:-1] / 4
    return bool(numpy.allclose(after["u"], u, 1e-5, 1e-5))


SLOPE = "def f(x, y, z) = 10*(y - x), x*(28 - z) - y, x*y - 8/3*z\n"
EULER_STEP = "a, b, c = f(x, y, z); x += 0.001*a; y += 0.001*b; z += 0.001*c"
LORENZ = Work(
    "lorenz",
    22,
    1000,
    "x, y, z = 20*uniformf(1) - 10, 20*uniformf(2) - 10, 40*uniformf(3)",
    (SLOPE + f"for k in range(rounds) {{ {EULER_STEP} }}",),
    partial(follows, euler),
    "lorenz",
    (HAND_WRITTEN, WITH_FMA, COMPILED, JAX),
    ("", SLOPE + EULER_STEP, ""),
)
RK4 = """for k in range(rounds) {
    a1, b1, c1 = f(x, y, z); a2, b2, c2 = f(x + 0.0005*a1, y + 0.0005*b1, z + 0.0005*c1)
    a3, b3, c3 = f(x + 0.0005*a2, y + 0.0005*b2, z + 0.0005*c2)
    a4, b4, c4 = f(x + 0.001*a3, y + 0.001*b3, z + 0.001*c3)
    x += 0.001/6 * (a1 + 2*(a2 + a3) + a4); y += 0.001/6 * (b1 + 2*(b2 + b3) + b4)
    z += 0.001/6 * (c1 + 2*(c2 + c3) + c4)
}"""
MANDELBROT = Work(
    "mandelbrot",
    22,
    1000,
    "cr, ci = 3 * index(cr, axis=1) / size(cr, axis=1) - 2, 3 * index(ci, axis=0) / size(ci, axis=0) - 1.5; count = -1",
    (
        "a, b, count = 0, 0, 0\n"
        "for k in range(rounds) { if (a*a + b*b > 4) break; a, b = a*a - b*b + cr, 2*a*b + ci; count += 1 }",
    ),
    has_counted,
    "mandelbrot",
    (HAND_WRITTEN, WITH_FMA),
    (
        "a, b, count = 0, 0, 0",
        "goes = a*a + b*b <= 4; a, b = goes ? a*a - b*b + cr : a, goes ? 2*a*b + ci : b; count += goes",
        "",
    ),
)
PRICE_STEP = "s *= exp(0.03/252 + 0.2/sqrt(252) * normalf(7, index(s) + k*size(s))); total += s"
PAYOFF = "payoff = max(total / 252 - 100, 0)"
ASIAN = Work(
    "asian",
    20,
    252,
    "payoff = -1",
    (f"s, total = 100, 0; for k in range(rounds) {{ {PRICE_STEP.replace('(s)', '(payoff)')} }}; {PAYOFF}",),
    has_the_price,
    "asian",
    (HAND_WRITTEN, WITH_FMA),
    ("s, total = 100, 0", PRICE_STEP, PAYOFF),
)
SOLVER = """x = 0; r = b; {start}; rr = sum(r*r)
for k in range(rounds) {{
    q = 4*{p} - {neighbours}; alpha = rr / sum({p}*q)
    r -= alpha*q; next = sum(r*r)
    x += alpha*{p}
    if (next < 1e-30) break
    {p} = r + next/rr * {p}; rr = next
}}"""
SOLVERS = (
    SOLVER.format(
        start="p = r", p="p", neighbours=" - ".join(f"shift(p, {k}, axis={i})" for i in "01" for k in (1, -1))
    ),
    SOLVER.format(
        start="p = zeros((size(b, axis=0) + 2, size(b, axis=1) + 2), dtype=f32); p[1:-1, 1:-1] = r",
        p="p[1:-1, 1:-1]",
        neighbours="p[:-2, 1:-1] - p[2:, 1:-1] - p[1:-1, :-2] - p[1:-1, 2:]",
    ),
)


def relax(to: str, u: str) -> str:
    return f"{to}[1:-1, 1:-1] = ({u}[:-2, 1:-1] + {u}[2:, 1:-1] + {u}[1:-1, :-2] + {u}[1:-1, 2:]) / 4"


JACOBI = Work(
    "jacobi",
    16,
    100,
    "u = uniformf(1); v = u",
    (f"for k in range(rounds) {{ {relax('u', 'u')} }}",),
    has_relaxed,
    "jacobi",
    (HAND_WRITTEN,),
)
GPU_WORKS = [
    LORENZ,
    MANDELBROT,
    ASIAN,
    *(
        Work(f"cg-{log2}", log2, 100, "b = normalf(1); x = 1", SOLVERS, has_solved, "cg", (CALLS, CUBLAS, JAX))
        for log2 in (12, 16, 20)
    ),
    JACOBI,
    JACOBI._replace(
        name="jacobi-two-arrays", sources=(f"for k in range(rounds // 2) {{ {relax('v', 'u')}; {relax('u', 'v')} }}",)
    ),
]
CPU_WORKS = [
    MANDELBROT._replace(log2=18, peers=(C_LOOP,), steps=()),
    Work("rk4", 14, 1000, LORENZ.start, (SLOPE + RK4,), partial(follows, runge_kutta), "rk4", (C_LOOP,)),
]
