"""Turns timings into cells, and cells into a table and a summary."""

from statistics import geometric_mean
from typing import NamedTuple, TypedDict

OURS = "gpuvec"
PYTHON_PEERS = {"PyTorch eager", "torch.compile", "CuPy", "JAX", "foreach=True", "fused=True"}
HEADLINE_GROUPS = {"grid", "plans", "optimizer", "host"}
SHORTFALL = 0.97
LEAST_SHARE_OF_PEAK = 2 / 3  # for a peer's large add, which reaches about 90% on a sound card


class Timing(TypedDict):
    group: str
    work: str
    dtype: str
    log2: int
    buffers: str
    bytes: float
    who: str
    seconds: float


class Cell(NamedTuple):
    group: str
    work: str
    dtype: str
    log2: int
    buffers: str
    bytes: float
    seconds: float  # ours
    ratios: dict[str, float]  # each peer's time over ours

    @property
    def fastest(self) -> str:
        return min(self.ratios, key=self.ratios.__getitem__)

    @property
    def ratio(self) -> float:
        return self.ratios[self.fastest]


def cells_of(timings: list[Timing]) -> list[Cell]:
    found: dict[tuple[str, str, str, int, str, float], dict[str, float]] = {}
    for t in timings:
        found.setdefault((t["group"], t["work"], t["dtype"], t["log2"], t["buffers"], t["bytes"]), {})[t["who"]] = t[
            "seconds"
        ]
    return [
        Cell(*key, times[OURS], {who: time / times[OURS] for who, time in times.items() if who != OURS})
        for key, times in found.items()
    ]


def slow_card(cells: list[Cell], peak: float) -> str:
    """Judged by the peers alone, so that a slow library is never blamed on the card."""
    adds = [cell for cell in cells if (cell.work, cell.dtype, cell.log2) == ("add", "f32", 28) and cell.ratios]
    for cell in adds:
        speed = cell.bytes / (cell.seconds * cell.ratio)
        if speed < LEAST_SHARE_OF_PEAK * peak:
            return f"the card was slow or shared: the best peer's large add ran at {speed / peak:.0%} of the peak"
    return ""


def table(cells: list[Cell]) -> str:
    lines = [f"{'work':30}{'dtype':6}{'n':6}{'buffers':8}{'µs':>10}{'GB/s':>8}  each peer's time over ours"]
    for cell in cells:
        speed = f"{cell.bytes / cell.seconds / 1e9:.0f}" if cell.bytes else ""
        ratios = ", ".join(f"{who} {ratio:.3f}" for who, ratio in cell.ratios.items())
        name = f"{cell.work:30}{cell.dtype:6}2^{cell.log2:<4}{cell.buffers:8}"
        lines.append(f"{name}{cell.seconds * 1e6:10.3f}{speed:>8}  {ratios}")
    return "\n".join(lines)


def mean_against(cells: list[Cell], python: bool) -> str:
    ratios = [[r for who, r in cell.ratios.items() if (who in PYTHON_PEERS) == python] for cell in cells]
    return mean_of([min(some) for some in ratios if some])


def mean_of(ratios: list[float]) -> str:
    return f"{geometric_mean(ratios):.2f} ({len(ratios)} cells)" if ratios else "not measured"


def summary(all_cells: list[Cell]) -> dict[str, str]:
    cells = [cell for cell in all_cells if cell.group in HEADLINE_GROUPS and cell.ratios]
    grid = [cell for cell in cells if cell.group == "grid"]
    return {
        "Geometric mean against the fastest peer of each cell": mean_of([cell.ratio for cell in cells]),
        "The same for the grid on reused buffers": mean_of([cell.ratio for cell in grid if cell.buffers == "reused"]),
        "The same for the grid on fresh buffers": mean_of([cell.ratio for cell in grid if cell.buffers == "fresh"]),
        "The same for the grid at 2^28": mean_of([cell.ratio for cell in grid if cell.log2 == 28]),
        "Against the native peers alone": mean_against(cells, False),
        "Against the Python peers alone": mean_against(cells, True),
        f"Cells under {SHORTFALL}": str(sum(cell.ratio < SHORTFALL for cell in cells)) if cells else "not measured",
    }
