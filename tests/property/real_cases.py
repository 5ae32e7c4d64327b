"""Scatters, scans and histograms of floats that are not whole, where the oracle knows every bit."""

import random
from collections.abc import Iterator
from dataclasses import replace

from cases import INTEGERS, Case, Vector, packed
from statements import any_layout

# Each is run again with its terms in another order.
SCATTERS = [
    "h[{k}] += {v}",
    "h[{k}] -= {v}",
    "new = segment_sum({v}, {k}, n)",
    "new = segment_max({v}, {k}, n); new1 = segment_min({v}, {k}, n)",
]
FLAT_SCATTERS = ["new = bincount({k}, n, weights={v})", "new = histogram({v}, n, -1, 2, weights={v})"]
SCANS = ["new = cumsum(v{})", "v = cumsum(v{})", "new = cumprod(v{})", "new = cummax(v{0}); new1 = cummin(v{0})"]


def any_reals(rng: random.Random, shape: list[int], is_assigned: bool) -> Vector:
    vector = any_layout(rng, rng.choice(["f16", "f32", "f32", "f64", "f64", "f64"]), shape, is_assigned)
    values, spread = rng.choice(["real", "real", "real", "special", "tiny"]), rng.choice([0, 0, 1, 8, 30, 60, 1023])
    return replace(vector, values=values, limit=spread, seed=rng.randrange(1000))


def scatter_cases(rng: random.Random) -> Iterator[Case]:
    row = rng.choice([[], [], [], [3], [40]])
    terms = rng.choice([1, 5, 70, 300] if row else [1, 5, 70, 1000, 5000])
    targets = rng.choice([1, 2, 8, 256, 1500] + [5000, 30000] * (not row))
    values = rng.choice(["inside", "inside", "crowded", "wild"])
    indices = replace(any_layout(rng, rng.choice(list(INTEGERS)), [terms], False), values=values, limit=targets)
    vectors = {"h": any_reals(rng, [targets, *row], True), "v": any_reals(rng, [terms, *row], False), "k": indices}
    vectors["order"] = replace(packed("i32", [terms]), values="permutation")
    source = rng.choice(SCATTERS + FLAT_SCATTERS * (not row))
    for order in "", rng.choice(["[order]", "[order]", "[::-1]"]):
        yield Case(source.format(k=f"k{order}", v=f"v{order}"), vectors, {"n": targets})


def scan_case(rng: random.Random) -> Case:
    length = rng.choice([3, 100, 129, 1000, 4096, 4097, 9000, 21000])
    others = rng.choice([[], [], [2], [3, 2]] if length > 1000 else [[], [5], [35], [3, 7]])
    axis, source = rng.randint(0, len(others)), rng.choice(SCANS)
    along = f", axis={axis}" if (others and source.startswith("v")) or rng.random() < 0.8 else ""
    return Case(source.format(along), {"v": any_reals(rng, [*others[:axis], length, *others[axis:]], True)}, {})


def real_cases(rng: random.Random) -> Iterator[Case]:
    way = rng.random()
    for case in scatter_cases(rng) if rng.random() < 0.6 else [scan_case(rng)]:
        vectors = {name: replace(x, is_on_host=way < 0.15 and name != "h") for name, x in case.vectors.items()}
        yield replace(case, vectors=vectors, is_planned=way > 0.9)
