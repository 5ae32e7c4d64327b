"""The file of one run's results, and the newest results among several such files."""

import contextlib
import importlib.metadata
import json
import re
import time
from pathlib import Path
from typing import Any, NamedTuple

from report import OURS, Cell, Figure, cells_of

DEVICE_FIELDS = ["device", "name", "cpu_threads", "instruction_set", "peak_bytes_per_second"]
PACKAGES = ["torch", "jax", "cupy-cuda13x", "numpy", "scipy", "numexpr"]


def new(machine: dict[str, Any]) -> dict[str, Any]:
    """`machine` is what `gpuvec info --json` prints."""
    versions = {"libgpuvec": machine["version"]}
    for package in PACKAGES:
        with contextlib.suppress(importlib.metadata.PackageNotFoundError):
            versions[package] = importlib.metadata.version(package)
    devices = [{field: device[field] for field in DEVICE_FIELDS if field in device} for device in machine["devices"]]
    started = time.strftime("%Y-%m-%dT%H:%M:%SZ", time.gmtime())
    lists: dict[str, list[Any]] = {name: [] for name in ("problems", "cells", "figures", "comparisons")}
    return {"started": started, "machine": {"devices": devices, "versions": versions}, **lists}


def write(results: dict[str, Any], path: Path) -> None:
    """One line for each measurement. An error's message loses its folders, since the file may be published."""

    def compact(value: Any) -> str:
        return json.dumps(value, separators=(",", ":"), ensure_ascii=False)

    def by_lines(value: Any) -> str:
        return "[\n" + ",\n".join(map(compact, value)) + "]" if value and isinstance(value, list) else compact(value)

    text = "{" + ",\n".join(f'"{name}":{by_lines(value)}' for name, value in results.items()) + "}\n"
    path.write_text(re.sub(r"(?<![\w/])(/[\w.+-]+)+/", "", text), encoding="utf-8")


class Newest(NamedTuple):
    runs: dict[str, dict[str, Any]]  # those that gave any of the rest, by file name
    cells: list[Cell]
    figures: list[Figure]
    problems: list[str]


def newest_in(folder: Path) -> Newest:
    """A later run replaces whole cells, and whole rows of stalls, so a ratio is never between two runs."""
    files = {path.name: json.loads(path.read_text(encoding="utf-8")) for path in sorted(folder.glob("*.json"))}
    runs = dict(sorted(files.items(), key=lambda item: item[1]["started"]))
    cells = {cell.name: (name, cell) for name, run in runs.items() for cell in cells_of(run["cells"])}
    rows: dict[tuple[str, str], tuple[str, list[Figure]]] = {}
    for name, run in runs.items():
        ours = [figure for figure in run["figures"] if figure["who"] == OURS]
        for row in dict.fromkeys((figure["group"], figure["row"]) for figure in ours):
            rows[row] = name, [figure for figure in ours if (figure["group"], figure["row"]) == row]
    used = {(name, cell.group) for name, cell in cells.values()} | {(name, row[0]) for row, (name, _) in rows.items()}
    measured = {group for _, group in used}
    problems = [
        problem
        for name, run in runs.items()
        for problem in run["problems"]
        if (name, group := problem.partition(":")[0]) in used or group not in measured
    ]
    return Newest(
        {name: run for name, run in runs.items() if name in {name for name, _ in used}},
        [cell for _, cell in cells.values()],
        [figure for _, figures in rows.values() for figure in figures],
        problems,
    )
