"""Writes docs/results.md and docs/speed.svg from the results of tests/bench/run, one file for each card.

Results that have only the groups of stalls replace only that table.

usage: publish.py RESULTS_JSON...
"""

import json
import math
import re
import sys
from pathlib import Path
from statistics import geometric_mean
from typing import Any

from report import OURS, SHORTFALL, Cell, Figure, cells_of, figure_rows, mean_of, summary

DOCS = Path(__file__).resolve().parents[2] / "docs"
COLOURS = {
    "CUB": "#0072b2",
    "cuBLAS": "#009e73",
    "PyTorch eager": "#d55e00",
    "torch.compile": "#e69f00",
    "CuPy": "#cc79a7",
    "JAX": "#56b4e9",
}
LISTED_GROUPS = {
    "plans": "Plans",
    "optimizer": "Plans",
    "host": "Host data",
    "break-even": "Host data",
    "elementwise": "Named ops from C",
    "reductions": "Reductions to the host",
    "expressions": "The interpreter",
    "first-call": "The first call of an expression",
    "cpu": "The CPU backend",
    "cpu-grid": "The CPU backend",
}


INTRODUCTION = """# Results

`tests/bench/publish.py` writes this page. Each figure beside a peer is **that peer's time over ours**, so above 1 the
library is faster. [Performance](performance.md) has the method, the machines, and the reason for each shortfall.

## Summary

Over the grid, the plans, and the copies and adds of host data.

"""
STALLS_HEADING = "## Stalls and cliffs\n\n"
STALLS_INTRODUCTION = "`tests/bench/run ROW` repeats one of these. The CPU's rows are from the card's host.\n\n"


def markdown(header: list[str], rows: list[list[str]]) -> str:
    return "".join(f"| {' | '.join(row)} |\n" for row in [header, ["---"] * len(header), *rows]) + "\n"


def figure(value: float) -> str:
    return f"{value:.0f}" if value >= 100 else f"{value:.1f}" if value >= 10 else f"{value:.2f}"


def marked(cell: Cell) -> str:
    return f"**{cell.ratio:.3f}** {cell.fastest}" if cell.ratio < SHORTFALL else figure(cell.ratio)


def grid_table(cells: list[Cell], peak: float) -> str:
    columns = sorted({(cell.buffers == "fresh", cell.log2) for cell in cells})
    rows: dict[tuple[str, str], dict[tuple[bool, int], Cell]] = {}
    for cell in cells:
        rows.setdefault((cell.work, cell.dtype), {})[cell.buffers == "fresh", cell.log2] = cell
    body = []
    for name, row in rows.items():
        largest = max(row.values(), key=lambda cell: cell.log2)
        speed = largest.bytes / largest.seconds
        body.append(
            [
                *name,
                *(marked(row[at]) if at in row else "" for at in columns),
                f"{speed / 1e9:.0f}",
                f"{speed / peak:.1%}",
            ]
        )
    return markdown(
        ["Work", "dtype", *(f"2^{log2}{' fresh' * fresh}" for fresh, log2 in columns), "GB/s at 2^28", "Of peak"], body
    )


def listed_table(cards: dict[str, list[Cell]], title: str) -> str:
    rows: dict[tuple[str, str, str], dict[str, list[str]]] = {}
    for card, cells in cards.items():
        for cell in (cell for cell in cells if LISTED_GROUPS.get(cell.group) == title):
            ratios = ", ".join(f"{who} {figure(ratio)}" for who, ratio in cell.ratios.items())
            rows.setdefault((cell.work, cell.dtype, f"2^{cell.log2}"), {})[card] = [figure(cell.seconds * 1e6), ratios]
    header = ["Work", "dtype", "n", *(words for card in cards for words in (f"{card}: µs", "Peers"))]
    return markdown(
        header, [[*name, *(words for card in cards for words in row.get(card, ["", ""]))] for name, row in rows.items()]
    )


def has_ops(cells: list[Cell]) -> bool:
    return any(cell.group == "ops" for cell in cells)


def ops_row(card: str, cells: list[Cell]) -> list[str]:
    ops = [cell for cell in cells if cell.group == "ops"]
    short = ", ".join(f"{cell.work} {cell.dtype} {cell.ratio:.3f}" for cell in ops if cell.ratio < SHORTFALL)
    return [card, mean_of([cell.ratio for cell in ops]), short or "none"]


def page(cards: dict[str, list[Cell]], peaks: dict[str, float], problems: list[str]) -> str:
    summaries = [summary(cells) for cells in cards.values()]
    text = INTRODUCTION
    text += markdown(["", *cards], [[what, *(each[what] for each in summaries)] for what in summaries[0]])
    text += "".join(f"**Incomplete** on the {problem}.\n\n" for problem in problems)
    for card, cells in cards.items():
        text += f"## The grid on an {card}\n\nAgainst the fastest peer of each cell, which is named where it wins. "
        text += f"The peak is {peaks[card] / 1e9:.0f} GB/s.\n\n"
        text += grid_table([cell for cell in cells if cell.group == "grid"], peaks[card])
    text += "## Every op beside PyTorch\n\nEach pair of an op and a dtype that both have, at 2^28.\n\n"
    text += markdown(
        ["Card", "Geometric mean", f"Under {SHORTFALL}"], [ops_row(*item) for item in cards.items() if has_ops(item[1])]
    )
    for title in dict.fromkeys(LISTED_GROUPS.values()):
        text += f"## {title}\n\n{listed_table(cards, title)}"
    return text.rstrip() + "\n"


def label(x: float, y: float, words: str, style: str = "") -> str:
    return f'<text x="{x:.0f}" y="{y:.0f}" {style}>{words}</text>'


def chart(card: str, cells: list[Cell]) -> str:
    """Each peer's geometric mean over the grid's reused f32 cells that it has, by size."""
    grid = [cell for cell in cells if (cell.group, cell.dtype, cell.buffers) == ("grid", "f32", "reused")]
    sizes, top = sorted({cell.log2 for cell in grid}), 32
    left, right, high, low = 56, 580, 64, 330
    across = {log2: left + (right - left) * (log2 - sizes[0]) / (sizes[-1] - sizes[0]) for log2 in sizes}

    def height(ratio: float) -> float:
        return low - (low - high) * math.log(ratio / 0.8) / math.log(top / 0.8)

    parts = [
        '<rect width="760" height="385" fill="white"/>',
        label(16, 24, "How many times as long each peer takes as libgpuvec", 'font-size="16" font-weight="bold"'),
        label(
            16,
            44,
            f"{card}, f32, reused buffers. Geometric mean over the workloads that the peer has.",
        ),
        *(
            label(x, low + 20, f"2<tspan dy='-5' font-size='10'>{log2}</tspan>", 'text-anchor="middle"')
            for log2, x in across.items()
        ),
        label(
            (left + right) / 2,
            low + 44,
            "elements (at small sizes, the Python peers' time is mostly Python's)",
            'text-anchor="middle"',
        ),
    ]
    for ratio in (1, 2, 4, 8, 16, 32):
        parts.append(f'<path d="M{left} {height(ratio):.0f}H{right}" stroke="{"black" if ratio == 1 else "#ddd"}"/>')
        parts.append(label(left - 8, height(ratio) + 4, f"{ratio}&#215;", 'text-anchor="end"'))
    means = {
        who: [
            geometric_mean(cell.ratios[who] for cell in grid if cell.log2 == log2 and who in cell.ratios)
            for log2 in sizes
        ]
        for who in COLOURS
    }
    free = float(low)
    for who in sorted(means, key=lambda who: means[who][-1]):
        points = " ".join(f"{x:.0f},{height(mean):.0f}" for x, mean in zip(across.values(), means[who], strict=True))
        parts.append(f'<polyline points="{points}" fill="none" stroke="{COLOURS[who]}" stroke-width="2.5"/>')
        free = min(free - 16, height(means[who][-1]) + 4)
        parts.append(
            label(right + 10, free, f"{means[who][-1]:.2f}&#215; {who}", f'fill="{COLOURS[who]}" font-weight="bold"')
        )
    start = '<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 760 385" font-family="sans-serif" font-size="13">'
    return "\n".join([start, *parts, "</svg>\n"])


def with_stalls(text: str, former: str, figures: dict[str, list[Figure]]) -> str:
    """Ends the page with the stalls: these figures if there are any, else those of the former page."""
    _, heading, section = former.partition(STALLS_HEADING)
    if figures:
        heading = STALLS_HEADING
        section = STALLS_INTRODUCTION + markdown(["Row", "Figure", *figures], figure_rows(figures))
    return f"{text.partition(STALLS_HEADING)[0].rstrip()}\n\n{heading}{section}".rstrip() + "\n"


def publish(runs: list[dict[str, Any]], docs: Path) -> None:
    cards: dict[str, list[Cell]] = {}
    figures: dict[str, list[Figure]] = {}
    peaks, problems = {}, []
    for results in runs:
        device = max(results["machine"]["devices"], key=lambda device: device["device"] == 0)
        card = re.sub(r"^NVIDIA (\S+).*", r"\1", device["name"])
        if ours := [each for each in results.get("figures", []) if each["who"] == OURS]:
            figures.setdefault(card, []).extend(ours)
        if results["timings"]:
            cards.setdefault(card, []).extend(cells_of(results["timings"]))
            peaks[card] = device["peak_bytes_per_second"]
            problems += [f"{card}, in the group {problem}" for problem in results["problems"]]
    former = (docs / "results.md").read_text()
    if cards:
        (docs / "speed.svg").write_text(chart(*next(iter(cards.items()))))
    (docs / "results.md").write_text(with_stalls(page(cards, peaks, problems) if cards else former, former, figures))


if __name__ == "__main__":
    publish([json.loads(Path(path).read_text()) for path in sys.argv[1:] or sys.exit(__doc__)], DOCS)
