"""Draws docs/speed.svg: each peer's time over the library's, for each whole program at both sizes."""

import math

from report import PLAIN_AGAINST_ANY, Cell

COLOURS = {"PyTorch eager": "#d55e00", "torch.compile": "#0072b2", "JAX": "#009e73", "CuPy": "#cc79a7"}
WIDTH, TOP, ROW = 860, 112, 20
PANELS = {"Large": (165, 485), "Small": (520, 840)}
MIN_RATIO, MAX_RATIO = 0.25, 32
CENTRED, BOLD = 'text-anchor="middle"', 'font-weight="bold"'


def label(x: float, y: float, words: str, style: str = "") -> str:
    return f'<text x="{x:.0f}" y="{y:.0f}" {style}>{words}</text>'


def dot(x: float, y: float, who: str) -> str:
    return f'<circle cx="{x:.0f}" cy="{y:.0f}" r="5" fill="{COLOURS[who]}" fill-opacity="0.85"/>'


def best_ratios(cell: Cell) -> dict[str, float]:
    """Of each peer's plain and replayed calls."""
    ratios = cell.ratios(PLAIN_AGAINST_ANY)
    return {who: min(ratios[who], ratios.get(f"{who} replayed", math.inf)) for who in COLOURS if who in ratios}


def panel(title: str, cells: list[Cell]) -> list[str]:
    left, right = PANELS[title]
    bottom = TOP + ROW * len(cells) - ROW // 2

    def across(ratio: float) -> float:
        share = math.log(min(ratio, MAX_RATIO) / MIN_RATIO) / math.log(MAX_RATIO / MIN_RATIO)
        return left + (right - left) * share

    parts = [label(left, TOP - 20, f"{title} size", BOLD)]
    parts += [f'<path d="M{left} {TOP + ROW * row}H{right}" stroke="#eee"/>' for row in range(len(cells))]
    for times in (0.25, 0.5, 1, 2, 4, 8, 16, 32):
        colour = "black" if times == 1 else "#ddd"
        parts.append(f'<path d="M{across(times):.0f} {TOP - ROW // 2}V{bottom}" stroke="{colour}"/>')
        parts.append(label(across(times), bottom + 18, f"{times}{'+' * (times == MAX_RATIO)}", CENTRED))
    for row, cell in enumerate(cells):
        parts += [dot(across(ratio), TOP + ROW * row, who) for who, ratio in best_ratios(cell).items()]
    return parts


def draw(card: str, cells: list[Cell]) -> str:
    by_size = sorted(cells, key=lambda cell: cell.log2)
    small = {cell.work: cell for cell in reversed(by_size)}
    large = sorted(
        {cell.work: cell for cell in by_size}.values(), key=lambda cell: -(cell.ratio(PLAIN_AGAINST_ANY) or 0)
    )
    height = TOP + ROW * len(large) + 24
    parts = [
        f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 {WIDTH} {height}" font-family="sans-serif" '
        'font-size="13">',
        f'<rect width="{WIDTH}" height="{height}" fill="white"/>',
        label(16, 24, "How many times as long each peer takes as libgpuvec", f'font-size="16" {BOLD}'),
        label(16, 44, f"{card}. Right of the black line, libgpuvec is faster. Peers may replay a CUDA graph."),
        *(dot(22 + 130 * at, 62, who) + label(32 + 130 * at, 66, who) for at, who in enumerate(COLOURS)),
        *(label(150, TOP + ROW * row + 4, cell.work, 'text-anchor="end"') for row, cell in enumerate(large)),
        *panel("Large", large),
        *panel("Small", [small[cell.work] for cell in large]),
    ]
    return "\n".join([*parts, "</svg>\n"])
