"""Turns what the programs measured into tables and summaries."""

from statistics import geometric_mean
from typing import Any, NamedTuple, TypedDict

OURS, OTHER = "gpuvec", "other build"
SHORTFALL = 0.97
NOISY_GAP = 1.05  # between the ratios of the two orders in which builds are loaded
LEAST_SHARE_OF_PEAK = 2 / 3  # for a peer's large add, which reaches about 90% on a sound card


class Pairing(NamedTuple):
    """Which of our times is set against which of the peers'. Each is a mode of a cell's outcomes."""

    title: str
    ours: str
    peers: tuple[str, ...]


PLAIN = Pairing("Plain calls against plain calls", "plain", ("plain",))
REPLAY = Pairing("Replay against replay", "replay", ("replay",))
PLAIN_AGAINST_ANY = Pairing("Our plain calls against peers, plain or replayed", "plain", ("plain", "replay"))
INTERPRETER = Pairing("The interpreter against plain calls", "interpreter", ("plain",))
OP_BY_OP = Pairing("The interpreter against the same formula op by op", "interpreter", ("interpreter",))
PAIRINGS = [PLAIN, PLAIN_AGAINST_ANY, REPLAY, INTERPRETER]


class Cell(NamedTuple):
    """One line of a program's output: all the contenders on one piece of work, in the same rounds."""

    group: str
    work: str
    dtype: str
    log2: int
    buffers: str
    threads: int  # that each contender on the CPU may use, or 0
    bytes: float
    outcomes: dict[str, dict[str, float | str]]  # for each mode and contender, seconds a call, or why it failed
    launches: int = 0  # of our compiled call, where they were counted
    scratch: int | None = None  # a bound on the bytes that it took beside its arrays

    @property
    def name(self) -> str:
        threads = f" on {self.threads} thread{'s' * (self.threads > 1)}" if self.threads else ""
        return f"{self.group}:{self.work} {self.dtype} 2^{self.log2}{' fresh' * (self.buffers == 'fresh')}{threads}"

    def times(self, mode: str) -> dict[str, float]:
        return {who: time for who, time in self.outcomes.get(mode, {}).items() if not isinstance(time, str)}

    def ours(self, mode: str = "plain") -> float | None:
        return self.times(mode).get(OURS)

    def ratios(self, pairing: Pairing) -> dict[str, float]:
        """Each peer's time over ours."""
        ours = self.ours(pairing.ours)
        return {
            who if mode == pairing.peers[0] else f"{who} replayed": time / ours
            for mode in pairing.peers
            for who, time in self.times(mode).items()
            if ours and who != OURS
        }

    def ratio(self, pairing: Pairing) -> float | None:
        """Against the fastest peer."""
        return min(self.ratios(pairing).values(), default=None)

    def has(self, pairing: Pairing) -> bool:
        """Whether peers were entered in all of its modes."""
        return all(self.outcomes.get(mode) for mode in pairing.peers)

    def failures(self) -> list[str]:
        return [
            f"{self.name}, {who}, {mode}: {why}"
            for mode, outcomes in self.outcomes.items()
            for who, why in outcomes.items()
            if isinstance(why, str)
        ]


def cells_of(lines: list[dict[str, Any]]) -> list[Cell]:
    return [Cell(**line) for line in lines]


def slow_card(cells: list[Cell], peak: float) -> str:
    """Judged by the peers alone, so that a slow library is never blamed on the card."""
    for cell in (cell for cell in cells if (cell.work, cell.dtype, cell.log2) == ("add", "f32", 28)):
        speed = max((cell.bytes / time for who, time in cell.times("plain").items() if who != OURS), default=peak)
        if speed < LEAST_SHARE_OF_PEAK * peak:
            return f"the card was slow or shared: the best peer's large add ran at {speed / peak:.0%} of the peak"
    return ""


def table(cells: list[Cell]) -> str:
    lines = [f"{'cell':50}{'mode':12}{'our µs':>10}{'GB/s':>8}  each peer's time over ours, in that mode"]
    for cell in cells:
        for mode in cell.outcomes:
            if seconds := cell.ours(mode):
                speed = f"{cell.bytes / seconds / 1e9:.0f}" if cell.bytes else ""
                ratios = ", ".join(
                    f"{who} {time / seconds:.3f}" for who, time in cell.times(mode).items() if who != OURS
                )
                lines.append(f"{cell.name:50}{mode:12}{seconds * 1e6:10.3f}{speed:>8}  {ratios}")
    return "\n".join(lines)


def mean_of(cells: list[Cell], pairing: Pairing) -> str:
    ratios = [ratio for cell in cells if (ratio := cell.ratio(pairing))]
    if not ratios:
        return ""
    short = sum(ratio < SHORTFALL for ratio in ratios)
    return f"{geometric_mean(ratios):.2f} ({short} of {len(ratios)} under {SHORTFALL})"


def summary(cells: list[Cell]) -> list[str]:
    """For each group, the geometric mean against the fastest peer of each cell."""
    return [
        f"{group}. {pairing.title}: {mean}"
        for group in dict.fromkeys(cell.group for cell in cells)
        for pairing in PAIRINGS
        if (mean := mean_of([cell for cell in cells if cell.group == group and cell.has(pairing)], pairing))
    ]


class Comparison(TypedDict):
    """One row, dtype and length of a race between two builds. With a problem it has no times or ratios."""

    group: str
    row: str
    dtype: str
    log2: int
    seconds: list[float]  # ours, then the other build's
    ratios: list[float]  # the other's time over ours: with ours loaded first, then with ours loaded second
    problem: str
    has_failed: bool  # the problem is not the other build's alone


def compare(group: str, ours_first: list[dict[str, Any]], ours_second: list[dict[str, Any]]) -> list[Comparison]:
    """Joins the lines of against.c's two runs, which give each pair of values in the order of loading."""
    runs: dict[tuple[str, str, int], list[dict[str, Any]]] = {}
    swapped = [
        line | {"seconds": line["seconds"][::-1], "problems": line["problems"][::-1], "is_swapped": True}
        for line in ours_second
    ]
    for line in ours_first + swapped:
        runs.setdefault((line["row"], line["dtype"], line["log2"]), []).append(line)
    comparisons = []
    for (row, dtype, log2), lines in runs.items():
        ours, others = (max((line["problems"][who] for line in lines), key=len) for who in (0, 1))
        problem = f"this build cannot run it: {ours}" if ours else others and f"the other build cannot run it: {others}"
        if not problem and len(lines) < 2:
            problem = "one of its two runs did not finish"
        timed = [] if problem else lines
        seconds = [geometric_mean(line["seconds"][who] for line in timed) for who in (0, 1) if timed]
        ratios = [1 / line["ratio"] if "is_swapped" in line else line["ratio"] for line in timed]
        failed = bool(ours or (problem and not others))
        comparisons.append(
            Comparison(
                group=group,
                row=row,
                dtype=dtype,
                log2=log2,
                seconds=seconds,
                ratios=ratios,
                problem=problem,
                has_failed=failed,
            )
        )
    return comparisons


def name_of(comparison: Comparison) -> str:
    return f"{comparison['group']}:{comparison['row']} {comparison['dtype']} 2^{comparison['log2']}"


def gap_of(comparison: Comparison) -> float:
    return max(comparison["ratios"], default=1) / min(comparison["ratios"], default=1)


def is_noisy(comparison: Comparison) -> bool:
    return gap_of(comparison) > NOISY_GAP


def steadier(comparisons: list[Comparison], repeats: list[Comparison]) -> list[Comparison]:
    """A noisy cell gives way to its repeat if that one's orders agree better, whichever build that favours."""
    again = {name_of(each): each for each in repeats}
    return [min(each, again.get(name_of(each), each), key=gap_of) if is_noisy(each) else each for each in comparisons]


def comparison_table(comparisons: list[Comparison]) -> str:
    lines = [f"{'row':42}{'our µs':>10}{'other µs':>10}  other over ours (in each order of loading)"]
    ratios = {}
    for each in comparisons:
        name = name_of(each)
        if each["problem"]:
            lines.append(f"{name:42}{each['problem']}")
            continue
        ratios[name] = geometric_mean(each["ratios"])
        times = "".join(f"{seconds * 1e6:10.3f}" for seconds in each["seconds"])
        orders = " ".join(f"{ratio:.3f}" for ratio in each["ratios"])
        remarks = " slower" * (ratios[name] < SHORTFALL) + " noisy" * is_noisy(each)
        lines.append(f"{name:42}{times}  {ratios[name]:.3f} ({orders}){remarks}")
    if ratios:
        lowest = min(ratios, key=ratios.__getitem__)
        lines.append(f"Lowest: {ratios[lowest]:.3f}, {lowest}")
        lines.append(f"Geometric mean: {geometric_mean(ratios.values()):.3f} ({len(ratios)} cells)")
    if len(ratios) < len(comparisons):
        lines.append(f"Not compared: {len(comparisons) - len(ratios)} of {len(comparisons)} cells")
    return "\n".join(lines)


class Figure(TypedDict):
    """One finding of a row of stalls. With no value, the label says why the row ended early."""

    group: str
    row: str
    who: str
    label: str
    value: float | None
    unit: str


def amount(figure: Figure) -> str:
    value, unit = figure["value"], figure["unit"]
    if value is None:
        return "failed"
    if unit == "yes/no":
        return "yes" if value else "no"
    number = f"{value:.0f}" if abs(value) >= 100 else f"{value:.3g}"
    return f"{number}{'' if unit.startswith('%') else ' '}{unit}".strip()


def figure_rows(columns: dict[str, list[Figure]]) -> list[list[str]]:
    """For each label: its row's name, itself, and its amount in each column."""
    rows: dict[str, dict[str, dict[str, str]]] = {}
    for column, figures in columns.items():
        for figure in figures:
            labels = rows.setdefault(f"{figure['group']}:{figure['row']}", {})
            labels.setdefault(figure["label"], {})[column] = amount(figure)
    return [
        [name, label, *(amounts.get(column, "") for column in columns)]
        for name, labels in rows.items()
        for label, amounts in labels.items()
    ]


def figure_table(figures: list[Figure]) -> str:
    columns = {who: some for who in (OURS, OTHER) if (some := [each for each in figures if each["who"] == who])}
    return "\n".join(
        f"{name:26}{label:54}{''.join(f'{words:>18}' for words in amounts)}"
        for name, label, *amounts in [["row", "figure", *columns], *figure_rows(columns)]
    )
