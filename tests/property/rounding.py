"""The documented roundings of float scatter-adds and scans, worked out apart from the library."""

import math
from fractions import Fraction
from typing import Any

import numpy as np

GRID_BITS, LEAST_EXPONENT = 52, -1022
RUN, RUNS, LINES = 4, 32, 32  # elements in a run, runs in a line, and lines in a segment


def sum_on_grid(terms: list[float]) -> float:
    if not all(map(math.isfinite, terms)):
        return sum(term for term in terms if not math.isfinite(term))
    if not any(terms):
        return sum(terms, -0.0)
    step = max(math.frexp(max(map(abs, terms)))[1] - 1, LEAST_EXPONENT) - GRID_BITS
    units = sum(round(math.ldexp(term, -step)) for term in terms)
    try:
        return float(units * Fraction(2) ** step)
    except OverflowError:
        return math.copysign(math.inf, units)


def add_on_grid(totals: Any, positions: Any, terms: Any) -> None:
    groups: dict[int, list[float]] = {}
    for position, term in zip(positions.tolist(), terms.tolist(), strict=True):
        groups.setdefault(position, []).append(term)
    for position, group in groups.items():
        totals[position] += sum_on_grid(group)


def scan_in_order(op: np.ufunc, x: Any, axis: int) -> Any:
    """`op` is np.add or np.multiply, and x is in f64."""
    identity, x = -0.0 if op is np.add else 1.0, np.moveaxis(x, axis, -1)
    *outer, length = x.shape
    segments = -(-length // (RUN * RUNS * LINES))
    padded = np.full((*outer, segments * LINES * RUNS * RUN), identity)
    padded[..., :length] = x
    in_run = op.accumulate(padded.reshape(*outer, segments, LINES, RUNS, RUN), -1)
    branches, run = in_run[..., -1], np.arange(RUNS)
    earlier_runs = np.full(branches.shape, identity)
    while branches.shape[-1] > 1:
        earlier_runs = np.where(run % 2, op(branches[..., run & ~1], earlier_runs), earlier_runs)
        branches, run = op(branches[..., ::2], branches[..., 1::2]), run // 2

    def running(totals: Any) -> Any:
        return op.accumulate(np.concatenate([np.full((*totals.shape[:-1], 1), identity), totals], -1), -1)

    lines = running(branches[..., 0])
    earlier_lines = op(running(lines[..., -1])[..., :-1, None], lines[..., :-1])
    results = op(op(earlier_lines[..., None], earlier_runs)[..., None], in_run)
    return np.moveaxis(results.reshape(padded.shape)[..., :length], -1, axis)
