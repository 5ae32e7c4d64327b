"""Turns timings into a table of each peer's time over ours."""

from typing import TypedDict

OURS = "gpuvec"


class Timing(TypedDict):
    work: str
    dtype: str
    log2: int
    bytes: float
    who: str
    seconds: float


def table(timings: list[Timing]) -> str:
    cells: dict[tuple[str, str, int], dict[str, Timing]] = {}
    for timing in timings:
        cells.setdefault((timing["work"], timing["dtype"], timing["log2"]), {})[timing["who"]] = timing
    lines = [f"{'work':28}{'dtype':6}{'n':6}{'µs':>10}{'GB/s':>8}  each peer's time over ours"]
    for (work, dtype, log2), by_name in cells.items():
        ours = by_name.pop(OURS)
        speed = f"{ours['bytes'] / ours['seconds'] / 1e9:.0f}" if ours["bytes"] else ""
        ratios = ", ".join(f"{who} {peer['seconds'] / ours['seconds']:.3f}" for who, peer in by_name.items())
        lines.append(f"{work:28}{dtype:6}2^{log2:<4}{ours['seconds'] * 1e6:10.3f}{speed:>8}  {ratios}")
    return "\n".join(lines)
