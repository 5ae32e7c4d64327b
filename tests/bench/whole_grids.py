"""Whole programs on grids: stencils over many steps, a lattice-Boltzmann step and a solver."""

from typing import Any

from loop_works import relax
from shapes_works import Results
from whole_program import Form, Program

SMALL, LARGE = {"r": 256, "c": 256}, {"r": 4096, "c": 4096}
NEIGHBOURS = "def around(u) = " + " + ".join(f"shift(u, {k}, axis={axis})" for axis in "01" for k in (1, -1)) + "\n"


def zero_at_the_border(axes: int) -> dict[str, str]:
    inside = " && ".join(f"index(u, axis={axis}) % (size(u, axis={axis}) - 1) > 0" for axis in range(axes))
    return {"u": f"{inside} ? uniformf(1) : 0"}


def around_interior(u: Any) -> Results:
    return u[:-2, 1:-1], u[2:, 1:-1], u[1:-1, :-2], u[1:-1, 2:]


def average(xp: Any, up: Any, down: Any, left: Any, right: Any) -> Any:
    return (up + down + left + right) * 0.25


def jacobi_step(xp: Any, u: Any) -> Results:
    return (xp.pad(xp.fused(average, *around_interior(u))),)


JACOBI = Program(
    "jacobi",
    f"for k in range(8) {{ {relax('u', 'u')} }}",
    {"u": "rc"},
    {"u": "rc"},
    SMALL,
    {"r": 16384, "c": 16384},
    (Form(lambda xp, u: xp.repeat(jacobi_step, 8, (u,)), unrolled=4),),
    zero_at_the_border(2),
)


def leapfrog(xp: Any, u: Any, old: Any, speed: Any, up: Any, down: Any, left: Any, right: Any) -> Any:
    return 2 * u - old + speed * (up + down + left + right - 4 * u)


def wave_step(xp: Any, u: Any, old: Any, speed: Any) -> Results:
    return xp.fused(leapfrog, u, old, speed, *around_interior(xp.pad(u))), u


WAVE = Program(
    "wave",
    NEIGHBOURS + "for k in range(48) { u, old = 2*u - old + speed * (around(u) - 4*u), u }",
    dict.fromkeys(["u", "old", "speed"], "rc"),
    dict.fromkeys(["u", "old"], "rc"),
    SMALL,
    LARGE,
    # Three arrays take turns, so six steps leave each where it started.
    (Form(lambda xp, u, old, speed: xp.repeat(wave_step, 48, (u, old), speed), unrolled=6),),
    {"speed": "0.1 + 0.3 * uniformf(1)"},
)


def react(xp: Any, u: Any, v: Any, *around: Any) -> Results:
    u_around, v_around = (a + b + c + d for a, b, c, d in (around[:4], around[4:]))
    reaction = u * v * v
    return u + 0.16 * (u_around - 4 * u) - reaction + 0.035 * (1 - u), v + 0.08 * (
        v_around - 4 * v
    ) + reaction - 0.1 * v


def gray_scott_step(xp: Any, u: Any, v: Any) -> Results:
    return tuple(xp.fused(react, u, v, *(xp.roll(x, k, axis) for x in (u, v) for axis in (0, 1) for k in (1, -1))))


GRAY_SCOTT = Program(
    "gray-scott",
    """def laplacian(u) = roll(u, 1, axis=0) + roll(u, -1, axis=0) + roll(u, 1, axis=1) + roll(u, -1, axis=1) - 4*u
for k in range(32) {
    reaction = u*v*v
    u, v = u + 0.16*laplacian(u) - reaction + 0.035*(1 - u), v + 0.08*laplacian(v) + reaction - 0.1*v
}""",
    dict.fromkeys("uv", "rc"),
    dict.fromkeys("uv", "rc"),
    SMALL,
    LARGE,
    (Form(lambda xp, u, v: xp.repeat(gray_scott_step, 32, (u, v)), unrolled=2),),
    {"u": "0.4 + 0.2 * uniformf(1)", "v": "0.2 + 0.1 * uniformf(2)"},
)


def diffuse(xp: Any, u: Any, a: Any, b: Any, c: Any, d: Any, e: Any, f: Any) -> Any:
    return 0.4 * u + 0.1 * (a + b + c + d + e + f)


def heat_step(xp: Any, u: Any) -> Results:
    i = slice(1, -1)
    around = u[:-2, i, i], u[2:, i, i], u[i, :-2, i], u[i, 2:, i], u[i, i, :-2], u[i, i, 2:]
    return (xp.pad(xp.fused(diffuse, u[i, i, i], *around)),)


HEAT = Program(
    "heat-3d",
    """for k in range(16) {
    u[1:-1, 1:-1, 1:-1] = 0.4 * u[1:-1, 1:-1, 1:-1] + 0.1 * (u[:-2, 1:-1, 1:-1] + u[2:, 1:-1, 1:-1]
        + u[1:-1, :-2, 1:-1] + u[1:-1, 2:, 1:-1] + u[1:-1, 1:-1, :-2] + u[1:-1, 1:-1, 2:])
}""",
    {"u": "nnn"},
    {"u": "nnn"},
    {"n": 48},
    {"n": 512},
    (Form(lambda xp, u: xp.repeat(heat_step, 16, (u,)), unrolled=2),),
    zero_at_the_border(3),
)

VELOCITIES = [(0, 0), (0, 1), (1, 0), (0, -1), (-1, 0), (1, 1), (1, -1), (-1, -1), (-1, 1)]  # along axes 0 and 1
WEIGHTS = [4 / 9] + [1 / 9] * 4 + [1 / 36] * 4
OPPOSITES = [0, 3, 4, 1, 2, 7, 8, 5, 6]


def collide(xp: Any, solid: Any, *f: Any) -> Results:
    rho = sum(f[1:], f[0])
    ux, uy = (f[1] - f[3] + f[5] - f[6] - f[7] + f[8]) / rho, (f[2] - f[4] + f[5] + f[6] - f[7] - f[8]) / rho
    rest = 1 - 1.5 * (ux * ux + uy * uy)
    along = ux, uy, -ux, -uy, ux + uy, uy - ux, -ux - uy, ux - uy
    shares = [rest, *(rest + cu * (3 + 4.5 * cu) for cu in along)]
    return tuple(xp.where(solid, f[OPPOSITES[k]], f[k] + 1.2 * (WEIGHTS[k] * rho * shares[k] - f[k])) for k in range(9))


def lattice_boltzmann(xp: Any, f: Any, solid: Any) -> Results:
    streamed = [f[0], *(xp.roll(f[k], VELOCITIES[k], (0, 1)) for k in range(1, 9))]
    return (xp.stack(xp.fused(collide, solid, *streamed)),)


LATTICE_BOLTZMANN = Program(
    "lattice-boltzmann",
    """def move(f, dy, dx) = roll(roll(f, dy, axis=0), dx, axis=1)
f0, f1, f2, f3, f4 = f[0], roll(f[1], 1, axis=1), roll(f[2], 1, axis=0), roll(f[3], -1, axis=1), roll(f[4], -1, axis=0)
f5, f6, f7, f8 = move(f[5], 1, 1), move(f[6], 1, -1), move(f[7], -1, -1), move(f[8], -1, 1)
rho = f0 + f1 + f2 + f3 + f4 + f5 + f6 + f7 + f8
ux, uy = (f1 - f3 + f5 - f6 - f7 + f8) / rho, (f2 - f4 + f5 + f6 - f7 - f8) / rho
rest = 1 - 1.5 * (ux*ux + uy*uy)
def collide(f, opposite, w, cu) = solid ? opposite : f + 1.2 * (w * rho * (rest + cu * (3 + 4.5*cu)) - f)
g[0] = collide(f0, f0, 4/9, 0)
g[1] = collide(f1, f3, 1/9, ux); g[2] = collide(f2, f4, 1/9, uy)
g[3] = collide(f3, f1, 1/9, -ux); g[4] = collide(f4, f2, 1/9, -uy)
g[5] = collide(f5, f7, 1/36, ux + uy); g[6] = collide(f6, f8, 1/36, uy - ux)
g[7] = collide(f7, f5, 1/36, -ux - uy); g[8] = collide(f8, f6, 1/36, ux - uy)""",
    {"f": "9rc", "solid": "rc:bool"},
    {"g": "9rc"},
    SMALL,
    LARGE,
    (Form(lattice_boltzmann),),
    {"f": "0.1 + 0.02 * uniformf(1)", "solid": "uniformf(2) < 0.05"},
)


def apply_laplacian(xp: Any, p: Any, up: Any, down: Any, left: Any, right: Any) -> Any:
    return 4 * p - (up + down + left + right)


def axpy(xp: Any, a: Any, x: Any, y: Any) -> Any:
    return a * x + y


def solver_step(xp: Any, x: Any, r: Any, p: Any, rr: Any) -> Results:
    q = xp.fused(apply_laplacian, p, *around_interior(xp.pad(p)))
    alpha = rr / xp.dot(p, q)
    x, r = xp.fused(axpy, alpha, p, x), xp.fused(axpy, -alpha, q, r)
    following = xp.dot(r, r)
    return x, r, xp.fused(axpy, following / rr, p, r), following


def solve(xp: Any, b: Any) -> Results:
    return tuple(xp.repeat(solver_step, 48, (xp.zeros_like(b), b, b, xp.dot(b, b)))[:1])


CONJUGATE_GRADIENTS = Program(
    "conjugate-gradients",
    NEIGHBOURS
    + """x = 0; r = b; p = r; rr = sum(r*r)
for k in range(48) {
    q = 4*p - around(p); alpha = rr / sum(p*q)
    x += alpha*p; r -= alpha*q; next = sum(r*r)
    p = r + next/rr * p; rr = next
}""",
    {"b": "rc"},
    {"x": "rc"},
    SMALL,
    LARGE,
    (Form(solve, unrolled=4),),
    {},
    2e-3,
)
PROGRAMS = [JACOBI, WAVE, GRAY_SCOTT, HEAT, LATTICE_BOLTZMANN, CONJUGATE_GRADIENTS]
