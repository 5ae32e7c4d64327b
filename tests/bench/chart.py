"""Draws docs/speed.svg: each peer's geometric mean over the grid's reused f32 cells that it has, by size."""

import math
from statistics import geometric_mean

from report import PLAIN, REPLAY, Cell, Pairing

COLOURS = {
    "CUB": "#0072b2",
    "cuBLAS": "#009e73",
    "PyTorch eager": "#d55e00",
    "torch.compile": "#e69f00",
    "reduce-overhead": "#7f6000",
    "CuPy": "#cc79a7",
    "JAX": "#56b4e9",
}
WIDTH, HEIGHT, TOP, BOTTOM = 860, 410, 90, 335
LEAST_RATIO, MAX_RATIO = 0.7, 64
CENTRED, BOLD = 'text-anchor="middle"', 'font-weight="bold"'


def label(x: float, y: float, words: str, style: str = "") -> str:
    return f'<text x="{x:.0f}" y="{y:.0f}" {style}>{words}</text>'


def height(ratio: float) -> float:
    return BOTTOM - (BOTTOM - TOP) * math.log(ratio / LEAST_RATIO) / math.log(MAX_RATIO / LEAST_RATIO)


def panel(cells: list[Cell], pairing: Pairing, left: int, right: int) -> list[str]:
    ratios: dict[str, dict[int, list[float]]] = {}
    for cell in cells:
        for who, ratio in cell.ratios(pairing).items():
            ratios.setdefault(who, {}).setdefault(cell.log2, []).append(ratio)
    sizes = sorted({log2 for by_size in ratios.values() for log2 in by_size})
    across = {log2: left + (right - left) * (log2 - sizes[0]) / max(1, sizes[-1] - sizes[0]) for log2 in sizes}
    parts = [label(left, TOP - 16, pairing.title, BOLD), label((left + right) / 2, BOTTOM + 40, "elements", CENTRED)]
    for log2, x in across.items():
        parts.append(label(x, BOTTOM + 20, f"2<tspan dy='-5' font-size='10'>{log2}</tspan>", CENTRED))
    for times in (1, 2, 4, 8, 16, 32, 64):
        parts.append(f'<path d="M{left} {height(times):.0f}H{right}" stroke="{"black" if times == 1 else "#ddd"}"/>')
        parts.append(label(left - 8, height(times) + 4, f"{times}&#215;", 'text-anchor="end"'))
    for who, by_size in ratios.items():
        points = " ".join(f"{across[at]:.0f},{height(geometric_mean(by_size[at])):.0f}" for at in sorted(by_size))
        parts.append(f'<polyline points="{points}" fill="none" stroke="{COLOURS[who]}" stroke-width="2.5"/>')
    return parts


def draw(card: str, cells: list[Cell]) -> str:
    grid = [cell for cell in cells if (cell.group, cell.dtype, cell.buffers) == ("grid", "f32", "reused")]
    parts = [
        f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 {WIDTH} {HEIGHT}" font-family="sans-serif" '
        'font-size="13">',
        f'<rect width="{WIDTH}" height="{HEIGHT}" fill="white"/>',
        label(16, 24, "How many times as long each peer takes as libgpuvec", f'font-size="16" {BOLD}'),
        label(16, 44, f"{card}, f32, reused buffers. Geometric mean over the workloads that the peer has."),
        *panel(grid, PLAIN, 56, 420),
        *panel(grid, REPLAY, 480, 710),
        *(
            label(730, TOP + 20 * at + 4, who, f'fill="{colour}" {BOLD}')
            for at, (who, colour) in enumerate(COLOURS.items())
        ),
        label(16, HEIGHT - 12, "At small sizes, the Python peers' time is mostly Python's."),
    ]
    return "\n".join([*parts, "</svg>\n"])
