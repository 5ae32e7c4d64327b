"""Whole programs on many particles, systems or paths."""

import math
from typing import Any

from loop_works import RK4, SLOPE, runge_kutta
from shapes_works import Results, forces
from whole_program import COMPILED, EAGER, Form, Program

DAYS = 128
DRIFT, SPREAD = 0.03 / DAYS, 0.2 / math.sqrt(DAYS)


def lorenz_update(xp: Any, *state: Any) -> Results:
    return runge_kutta(state)


def lorenz_step(xp: Any, *state: Any) -> Results:
    return tuple(xp.fused(lorenz_update, *state))


LORENZ = Program(
    "lorenz",
    SLOPE + RK4.replace("rounds", "64"),
    dict.fromkeys("xyz", "n"),
    dict.fromkeys("xyz", "n"),
    {"n": 1 << 12},
    {"n": 1 << 22},
    (Form(lambda xp, *state: xp.repeat(lorenz_step, 64, state), unrolled=8),),
    {"x": "20*uniformf(1) - 10", "y": "20*uniformf(2) - 10", "z": "40*uniformf(3)"},
)


def grow(xp: Any, price: Any, total: Any, draw: Any) -> Results:
    price = price * xp.exp(DRIFT + SPREAD * draw)
    return price, total + price


def one_day(xp: Any, price: Any, total: Any, key: Any) -> Results:
    key, draw = xp.normal(key, price.shape)
    return *xp.fused(grow, price, total, draw), key


def payoff(xp: Any, total: Any) -> Any:
    return xp.positive_part(total / DAYS - 100)


def asian_day_by_day(xp: Any, spot: Any) -> Results:
    _, total, _ = xp.repeat(one_day, DAYS, (spot, xp.zeros_like(spot), xp.new_key()))
    return (xp.mean(xp.fused(payoff, total)).reshape(1),)


def asian_all_at_once(xp: Any, spot: Any) -> Results:
    _, draws = xp.normal(xp.new_key(), (spot.shape[0], DAYS))
    total = spot * xp.sum(xp.exp(xp.cumsum(DRIFT + SPREAD * draws, 1)), axis=1)
    return (xp.mean(payoff(xp, total)).reshape(1),)


ASIAN = Program(
    "asian-option",
    f"""price, total = spot, 0
for day in range({DAYS}) {{
    price *= exp({DRIFT} + {SPREAD} * normalf(7, index(spot) + day * size(spot))); total += price
}}
value = mean(max(total / {DAYS} - 100, 0))""",
    {"spot": "n"},
    {"value": "1"},
    {"n": 1 << 15},
    {"n": 1 << 21},
    (Form(asian_day_by_day, unrolled=8, cupy_can_capture=False), Form(asian_all_at_once, cupy_can_capture=False)),
    {"spot": "100"},
    0.025,  # each contender has its own draws, and the small size finds the value to 0.7%
)

FORCES = Program(
    "forces",
    """dx = x - x[:, None]; dy = y - y[:, None]; dz = z - z[:, None]
inverse = native_rsqrt(fma(dx, dx, fma(dy, dy, fma(dz, dz, 0.01)))); w = mass * inverse * inverse * inverse
ax = sum(w*dx, axis=1, dtype=f32); ay = sum(w*dy, axis=1, dtype=f32); az = sum(w*dz, axis=1, dtype=f32)""",
    dict.fromkeys(["x", "y", "z", "mass"], "n"),
    dict.fromkeys(["ax", "ay", "az"], "n"),
    {"n": 1 << 10},
    {"n": 1 << 14},
    (Form(lambda xp, x, y, z, mass: forces(xp, x, y, z, x, y, z, mass)),),
    {"mass": "0.5 + uniformf(1)"},
)


def corners(xp: Any, x: Any, y: Any, charge: Any, side: int) -> list[tuple[Any, Any]]:
    """Each corner's index in the flat grid, and its share of the charge."""
    x, y = x * side, y * side
    i, j = xp.i32(x), xp.i32(y)
    fx, fy = x - xp.real(i), y - xp.real(j)
    columns = (i, 1 - fx), ((i + 1) % side, fx)
    rows = (j * side, charge * (1 - fy)), ((j + 1) % side * side, charge * fy)
    return [(row + column, wy * wx) for row, wy in rows for column, wx in columns]


def deposit_by_corners(xp: Any, x: Any, y: Any, charge: Any, rho: Any) -> Results:
    flat = rho.reshape(-1)
    for cell, share in corners(xp, x, y, charge, rho.shape[0]):
        flat = xp.add_at(flat, cell, share)
    return (flat.reshape(rho.shape),)


def deposit_at_once(xp: Any, x: Any, y: Any, charge: Any, rho: Any) -> Results:
    cells, shares = zip(*corners(xp, x, y, charge, rho.shape[0]), strict=True)
    return (xp.add_at(rho.reshape(-1), xp.concatenate(cells), xp.concatenate(shares)).reshape(rho.shape),)


DEPOSIT = Program(
    "deposit",
    """side = size(rho, axis=0); i, j = i32(x * side), i32(y * side); fx, fy = x * side - i, y * side - j
right, above = (i + 1) % side, (j + 1) % side
rho[j, i] += charge * (1 - fy) * (1 - fx); rho[j, right] += charge * (1 - fy) * fx
rho[above, i] += charge * fy * (1 - fx); rho[above, right] += charge * fy * fx""",
    {"x": "n", "y": "n", "charge": "n", "rho": "ss"},
    {"rho": "ss"},
    {"n": 1 << 16, "s": 64},
    {"n": 1 << 24, "s": 1024},
    (
        Form(deposit_by_corners, scatter="atomics"),
        Form(deposit_by_corners, (EAGER,), scatter="deterministic"),
        Form(deposit_at_once, (EAGER, COMPILED), scatter="deterministic"),
    ),
    {"x": "uniformf(1)", "y": "uniformf(2)", "rho": "0"},
)
PROGRAMS = [LORENZ, ASIAN, FORCES, DEPOSIT]
