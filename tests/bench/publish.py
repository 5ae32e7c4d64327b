"""Writes docs/results.md and docs/speed.svg from tests/bench/results."""

import math
import sys
from collections.abc import Callable
from pathlib import Path
from typing import Any

import chart
import indices_works
import loop_works
import raw_results
import shapes_works
from grid_works import FIRST_CALLS
from report import (
    INTERPRETER,
    OP_BY_OP,
    PAIRINGS,
    PLAIN,
    PLAIN_AGAINST_ANY,
    REPLAY,
    SHORTFALL,
    Cell,
    Pairing,
    figure_rows,
    mean_of,
)

HERE = Path(__file__).resolve().parent
DOCS = HERE.parents[1] / "docs"
LISTED_GROUPS = {
    "Plans": ["plans", "optimizer"],
    "Named ops from C": ["elementwise"],
    "Reductions to the host": ["reductions"],
    "Host data": ["host", "break-even"],
    "From Python": ["python", "cpu-python"],
    "The CPU backend": ["cpu-grid", "cpu"],
}
GRID_PARTS: dict[str, Callable[[Cell], bool]] = {
    "All": lambda cell: True,
    "2^10 and 2^16": lambda cell: cell.log2 <= 16,
    "2^20 and 2^22": lambda cell: 16 < cell.log2 <= 22,
    "2^24": lambda cell: cell.log2 == 24,
    "2^28": lambda cell: cell.log2 == 28,
    "Reused buffers": lambda cell: cell.buffers == "reused",
    "Fresh buffers": lambda cell: cell.buffers == "fresh",
}
INTRODUCTION = """# Results

`tests/bench/publish.py` writes this page from the [raw results](../tests/bench/results). Each figure beside a peer is
**that peer's time over ours**, so above 1 the library is faster. [Performance](performance.md) has the method, and the
reason for each shortfall.

"""


def markdown(header: list[str], rows: list[list[str]]) -> str:
    return "".join(f"| {' | '.join(row)} |\n" for row in [header, ["---"] * len(header), *rows]) + "\n"


def section(title: str, words: str, header: list[str], rows: list[list[str]]) -> str:
    """Columns that are empty are left out, and so is a section with no rows."""
    kept = [at for at in range(len(header)) if any(row[at] for row in rows)]
    table = markdown([header[at] for at in kept], [[row[at] for at in kept] for row in rows])
    return "\n\n".join(filter(None, [title, words, table])) if rows else ""


def figure(value: float | None) -> str:
    if value is None:
        return ""
    return f"{value:.0f}" if value >= 100 else f"{value:.1f}" if value >= 10 else f"{value:.2f}"


def microseconds(seconds: float | None) -> str:
    return figure(seconds and seconds * 1e6)


def listed(ratios: dict[str, float]) -> str:
    return ", ".join(f"{who} {figure(ratio)}" for who, ratio in sorted(ratios.items()))


def marked(cell: Cell, pairing: Pairing) -> str:
    ratios = cell.ratios(pairing)
    fastest = min(ratios, key=ratios.__getitem__, default="")
    words = (
        f"**{ratios[fastest]:.3f}** {fastest}" if ratios.get(fastest, 1) < SHORTFALL else figure(ratios.get(fastest))
    )
    return words + " †" * bool(cell.failures())


def device_of(run: dict[str, Any], number: int) -> dict[str, Any]:
    return next((device for device in run["machine"]["devices"] if device["device"] == number), {})


def runs_table(runs: dict[str, dict[str, Any]]) -> str:
    rows = [
        [
            f"[{name}](../tests/bench/results/{name})",
            ", ".join(dict.fromkeys(line["group"] for line in run["cells"] + run["figures"])),
            device_of(run, 0).get("name", ""),
            "{name}, {instruction_set}, {cpu_threads} threads".format(**device_of(run, -1)),
            ", ".join(f"{package} {version}" for package, version in run["machine"]["versions"].items()),
        ]
        for name, run in runs.items()
    ]
    return section("## Runs", "", ["File", "Groups", "Card", "Host", "Versions"], rows)


def summary(grid: list[Cell]) -> str:
    rows = [
        [part, *(mean_of(cells, pairing) for pairing in PAIRINGS)]
        for part, holds in GRID_PARTS.items()
        if (cells := list(filter(holds, grid)))
    ]
    words = (
        "The geometric mean over the grid, against the fastest peer of each cell. Replays are timed up to 2^22. The "
        "interpreter\nis timed where the library has no built-in kernel."
    )
    return section("## One axis: a summary", words, ["Cells", *(pairing.title for pairing in PAIRINGS)], rows)


def kernel_kinds(cells: list[Cell]) -> str:
    first_calls = [
        [cell.work, microseconds(cell.ours()), microseconds(cell.ours("compiling")), listed(cell.ratios(PLAIN))]
        for cell in cells
        if cell.group == "first-call"
    ]
    later_calls = [
        [cell.work, f"2^{cell.log2}"]
        + [
            words
            for pairing in (INTERPRETER, PLAIN)
            for words in (
                microseconds(cell.ours(pairing.ours)),
                figure(cell.ratios(pairing).get("PyTorch eager")),
                figure(cell.ratio(pairing) if cell.group == "grid" else None),
            )
        ]
        for cell in cells
        if (cell.dtype, cell.buffers) == ("f32", "reused") and cell.log2 in (20, 28) and cell.ours("interpreter")
        if cell.group == "expressions" or cell.work in FIRST_CALLS
    ]
    peers = ["PyTorch eager", "Fastest peer"]
    return section(
        "## The first call",
        "On 2^20 f32. Ours is interpreted, unless `GV_JIT=always` has it wait for the compiler.",
        ["Work", "First call: µs", "With `GV_JIT=always`: µs", "Peers' first calls over the former"],
        first_calls,
    ) + section(
        "## The interpreter and the compiled kernel",
        "Later calls in f32, under `GV_JIT=never` and after `gv_prepare`.",
        ["Work", "n", "Interpreter: µs", *peers, "Compiled: µs", *peers],
        later_calls,
    )


def grid_table(grid: list[Cell], pairing: Pairing, peak: float) -> str:
    rows: dict[tuple[str, str], dict[tuple[bool, int], Cell]] = {}
    for cell in (cell for cell in grid if cell.has(pairing)):
        rows.setdefault((cell.work, cell.dtype), {})[cell.buffers == "fresh", cell.log2] = cell
    columns = sorted({at for row in rows.values() for at in row})
    body = []
    for name, row in rows.items():
        largest = row.get((False, 28))
        speed = largest.bytes / seconds if largest and (seconds := largest.ours()) else 0
        speeds = [f"{speed / 1e9:.0f}", f"{speed / peak:.1%}"] if speed else ["", ""]
        body.append([*name, *(marked(row[at], pairing) if at in row else "" for at in columns), *speeds])
    sizes = [f"2^{log2}{' fresh' * fresh}" for fresh, log2 in columns]
    return section(f"### {pairing.title}", "", ["Work", "dtype", *sizes, "GB/s at 2^28", "Of peak"], body)


def grid_tables(grid: list[Cell], peak: float) -> str:
    heading = "## The grid\n\nAgainst the fastest peer of each cell, which is named where it wins. "
    heading += f"The peak is {peak / 1e9:.0f} GB/s.\n\n"
    tables = "".join(grid_table(grid, pairing, peak) for pairing in (PLAIN, PLAIN_AGAINST_ANY, REPLAY))
    return tables and heading + tables


def ops_table(ops: list[Cell]) -> str:
    def row(dtype: str, cells: list[Cell]) -> list[str]:
        short = [f"{cell.work} {ratio:.3f}" for cell in cells if (ratio := cell.ratio(PLAIN)) and ratio < SHORTFALL]
        return [dtype, mean_of(cells, PLAIN), "" if cells is ops else ", ".join(short)]

    dtypes = dict.fromkeys(cell.dtype for cell in ops)
    rows = [row(dtype, [cell for cell in ops if cell.dtype == dtype]) for dtype in dtypes]
    words, header = "Pairs of an op and a dtype, at 2^28. The raw results list them.", ["dtype", "Geometric mean"]
    return section(
        "## Every op beside PyTorch", words, [*header, f"Under {SHORTFALL}"], rows and [*rows, row("All", ops)]
    )


def shapes_tables(cells: list[Cell]) -> str:
    def row(cell: Cell) -> list[str]:
        ours, copy, ratios = cell.ours(), cell.ours("copy"), cell.ratios(PLAIN)
        return [
            cell.work + " †" * bool(cell.failures()),
            cell.dtype,
            microseconds(ours),
            f"{cell.bytes / ours / 1e9:.0f}" if ours else "",
            f"{copy / ours:.0%}" if copy and ours else "",
            str(cell.launches or ""),
            *(figure(ratios.get(peer)) for peer in peers),
            microseconds(cell.ours("interpreter")),
            figure(cell.ratios(OP_BY_OP).get("PyTorch op by op")),
            microseconds(cell.ours("first call")),
        ]

    def table(title: str, words: str, group: str, works: list[str]) -> str:
        chosen = [cell for work in works for cell in cells if (cell.group, cell.work) == (group, work)]
        mean = mean_of(chosen, PLAIN)
        words += f" The geometric mean against the fastest peer is {mean}." if mean else ""
        return section(f"### {title}", words.strip(), header, list(map(row, chosen)))

    peers, parts = ["PyTorch eager", "torch.compile", "JAX", "NumPy"], shapes_works.PARTS
    header = ["Work", "dtype", "µs", "GB/s", "Of a copy's speed", "Launches", *peers]
    header += ["Interpreter: µs", "PyTorch op by op", "First call: µs"]
    tables = (
        table("Rows of up to 8192", "A work's name ends in its row length.", "shapes", parts["short-rows"])
        + table("Longer rows", "", "shapes", parts["long-rows"])
        + table("Other shapes", "", "shapes", parts["others"])
        + table("Shapes on one CPU thread", "On about 2^22 elements.", "cpu-shapes", shapes_works.CPU_ROWS)
    )
    heading = "## Shapes\n\nOn about 2^28 elements, or 16384 bodies. PyTorch op by op is set against the interpreter. "
    return tables and heading + "A first call is on 2^20.\n\n" + tables


def indices_tables(cells: list[Cell]) -> str:
    def row(cell: Cell) -> list[str]:
        return [
            cell.work + " †" * bool(cell.failures()),
            microseconds(cell.ours()),
            str(cell.launches or "") if not cell.threads else "",
            "" if cell.scratch is None else str(math.ceil(cell.scratch / 2**20)),
            *(figure(cell.ratios(PLAIN).get(peer)) for peer in indices_works.PEERS),
            microseconds(cell.ours("interpreter")),
        ]

    def rows(group: str) -> list[list[str]]:
        return [row(cell) for work in indices_works.WORKS for cell in cells if (cell.group, cell.work) == (group, work)]

    header = ["Work", "µs", "Launches", "Scratch: MiB at most", *indices_works.PEERS, "Interpreter: µs"]
    words = "[Performance](performance.md#workloads-with-indices) gives each workload's source and size."
    return section("## Indices and scans", words, header, rows("indices")) + section(
        "## Indices and scans on one CPU thread", words, header, rows("cpu-indices")
    )


def loops_tables(cells: list[Cell]) -> str:
    def row(cell: Cell) -> list[str]:
        ratios = cell.ratios(PLAIN) | cell.ratios(PLAIN._replace(peers=("replay",)))
        return [
            cell.work + " †" * bool(cell.failures()),
            microseconds(cell.ours()),
            *(figure(ratios.get(peer)) for peer in loop_works.PEERS),
            microseconds(cell.ours("replay")),
            listed(cell.ratios(REPLAY)),
            microseconds(cell.ours("interpreter")),
            figure(cell.ratio(OP_BY_OP)),
        ]

    def rows(group: str, works: list[loop_works.Work]) -> list[list[str]]:
        return [row(cell) for work in works for cell in cells if (cell.group, cell.work) == (group, work.name)]

    header = ["Work", "µs", *loop_works.PEERS, "As a plan: µs", "Replayed peers over that"]
    header += ["Interpreter: µs", "A plan of one call a step"]
    words = "Times are for all rounds. [Performance](performance.md#workloads-with-loops) gives each workload's size."
    return section("## Loops", words, header, rows("loops", loop_works.GPU_WORKS)) + section(
        "## Loops on one CPU thread", "", header, rows("cpu-loops", loop_works.CPU_WORKS)
    )


def fusion_table(cells: list[Cell]) -> str:
    peers = ["An ordinary stream", "One expression"]
    rows = [
        [
            cell.work + " †" * bool(cell.failures()),
            f"2^{cell.log2}",
            str(cell.threads or ""),
            microseconds(cell.ours()),
            *(figure(cell.ratios(PLAIN).get(peer)) for peer in peers),
            microseconds(cell.ours("replay")),
            *(figure(cell.ratios(REPLAY._replace(peers=("plain",))).get(peer)) for peer in peers),
        ]
        for cell in cells
    ]
    header = ["Work", "n", "CPU threads", "Fusing stream: µs", *peers, "Plan: µs", *peers]
    return section("## Fusion across calls", "Named ops on f32, and CVODE on f64.", header, rows)


def programs_table(cells: list[Cell]) -> str:
    def row(cell: Cell, size: str) -> list[str]:
        ratios = cell.ratios(PLAIN_AGAINST_ANY)
        return [
            cell.work + " †" * bool(cell.failures()),
            size,
            microseconds(cell.ours()),
            microseconds(cell.ours("replay")),
            microseconds(cell.ours("floor")),
            *(figure(cell.ratio(pairing)) for pairing in (PLAIN, PLAIN_AGAINST_ANY)),
            min(ratios, key=ratios.__getitem__, default=""),
            figure(cell.ratio(Pairing("", "atomics", ("atomics",)))),
        ]

    large = [cell for cell in cells if any(other.work == cell.work and other.log2 < cell.log2 for other in cells)]
    ordered = sorted(cells, key=lambda cell: (cell.work, cell.log2))
    words = (
        f"Against the fastest peer, plain or replayed, the geometric mean is {mean_of(cells, PLAIN_AGAINST_ANY)}.\n"
        f"At the large sizes it is {mean_of(large, PLAIN_AGAINST_ANY)}.\n"
        f"Against plain calls alone it is {mean_of(cells, PLAIN)}.\n"
        "[Performance](performance.md#whole-programs) describes the programs."
    )
    header = ["Program", "Size", "µs", "As a plan: µs", "Floor: µs", "Fastest plain peer", "Fastest peer", "Which is"]
    rows = [row(cell, "large" if cell in large else "small") for cell in ordered]
    return section("## Whole programs", words, [*header, "Fastest with atomics"], rows)


def math_table(cells: list[Cell]) -> str:
    rows = [
        [cell.work, figure(ours / 2**cell.log2 * 1e9), figure(cell.ratio(PLAIN)), figure(special and ours / special)]
        for cell in cells
        if (ours := cell.ours())
        for special in [cell.ours("special values")]
    ]
    words = (
        f"On f32 that stays in cache. The geometric mean against libmvec is {mean_of(cells, PLAIN)}. The last "
        "column is our speed\nwhen half the inputs are infinite, NaN, zero or subnormal, over the usual."
    )
    return section(
        "## Math functions on one CPU thread", words, ["Op", "ns an element", "libmvec", "Special values"], rows
    )


def listed_table(title: str, cells: list[Cell]) -> str:
    rows = [
        [
            cell.work + " †" * bool(cell.failures()),
            cell.dtype,
            f"2^{cell.log2}",
            str(cell.threads or ""),
            microseconds(cell.ours()),
            listed(cell.ratios(PLAIN)),
            listed(cell.ratios(PLAIN._replace(peers=("replay",)))),
            microseconds(cell.ours("replay")),
            listed(cell.ratios(REPLAY)),
        ]
        for cell in cells
    ]
    plain = ["Plain call: µs", "Plain peers", "Replayed peers over our plain call"]
    header = ["Work", "dtype", "n", "CPU threads", *plain, "Plan: µs", "Replayed peers over our plan"]
    return section(f"## {title}", "", header, rows)


def page(newest: raw_results.Newest, peak: float) -> str:
    def of(*groups: str) -> list[Cell]:
        return [cell for group in groups for cell in newest.cells if cell.group == group]

    failures = newest.problems + [failure for cell in newest.cells for failure in cell.failures()]
    parts = [
        INTRODUCTION,
        programs_table(of("programs")),
        summary(of("grid")),
        kernel_kinds(of("first-call", "grid", "expressions")),
        grid_tables(of("grid"), peak),
        ops_table(of("ops")),
        math_table(of("cpu-math")),
        shapes_tables(of("shapes", "cpu-shapes")),
        indices_tables(of("indices", "cpu-indices")),
        loops_tables(of("loops", "cpu-loops")),
        fusion_table(of("fusion", "cpu-fusion", "cvode")),
        *(listed_table(title, of(*groups)) for title, groups in LISTED_GROUPS.items()),
        listed_table("An expression beside a named op", [cell for cell in of("expressions") if cell.ratios(PLAIN)]),
        section(
            "## Stalls and cliffs",
            "`tests/bench/run ROW` repeats one of these. The CPU's rows are from the card's host.",
            ["Row", "Figure", "Amount"],
            figure_rows({"Amount": newest.figures}),
        ),
        runs_table(newest.runs),
        section(
            "## Failures",
            "A † marks a cell that lacks a contender.",
            ["What failed"],
            [[x.replace("|", "/")] for x in failures],
        ),
    ]
    return "".join(parts).rstrip() + "\n"


def publish(folder: Path, docs: Path) -> None:
    newest = raw_results.newest_in(folder)
    cards = {card["name"]: card for run in newest.runs.values() if (card := device_of(run, 0))}
    if len(cards) != 1:
        sys.exit(f"The runs in {folder} must be from one model of card, not {' and '.join(cards) or 'none'}")
    ((name, card),) = cards.items()
    (docs / "results.md").write_text(page(newest, card["peak_bytes_per_second"]), encoding="utf-8")
    if programs := [cell for cell in newest.cells if cell.group == "programs"]:
        (docs / "speed.svg").write_text(chart.draw(name, programs), encoding="utf-8")


if __name__ == "__main__":
    publish(HERE / "results", DOCS)
