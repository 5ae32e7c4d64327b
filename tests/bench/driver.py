"""Builds the library, times it beside its peers or beside another build, and prints the ratios."""

import argparse
import contextlib
import importlib.util
import json
import math
import os
import shutil
import signal
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from typing import Any, NamedTuple

import grid_works
import indices_works
import loop_works
import programs
import raw_results
import report
import selection
import shapes_works
import whole_works
from programs import HERE, WORK

NATIVE_GPU_GROUPS = ["elementwise", "reductions", "expressions", "plans", "host", "break-even"]
# Each with its command, and the packages that it needs.
PYTHON_GROUPS = {
    "grid": ("grid.py", ["torch", "cupy", "jax"]),
    "ops": ("torch_ops.py", ["torch"]),
    "first-call": ("first_call.py", ["torch", "cupy", "jax"]),
    "optimizer": ("optimizer.py", ["torch"]),
    "shapes": ("shapes.py", ["numpy", "torch", "jax"]),
    "cpu-shapes": ("shapes.py cpu", ["numpy"]),
    "indices": ("indices.py", ["numpy", "torch", "jax"]),
    "cpu-indices": ("indices.py cpu", ["numpy"]),
    "loops": ("loop_rows.py", ["numpy", "torch", "jax"]),
    "cpu-loops": ("loop_rows.py cpu", ["numpy"]),
    "programs": ("whole_rows.py", ["numpy", "torch", "jax", "cupy"]),
    "cpu-grid": ("cpu_grid.py", ["numpy", "numexpr", "scipy"]),
    "python": ("python_calls.py", ["gpuvec", "numpy", "torch"]),
    "cpu-python": ("python_calls.py cpu", ["gpuvec", "numpy", "numexpr"]),
}
# The other groups are asked for their rows. These would take long to import what they need.
KNOWN_ROWS = {
    "grid": [work.name for work in grid_works.WORKS],
    "first-call": grid_works.FIRST_CALLS,
    "optimizer": ["adamw", "clipped", "small-tensors"],
    "shapes": list(shapes_works.WORKS),
    "cpu-shapes": shapes_works.CPU_ROWS,
    "indices": list(indices_works.WORKS),
    "cpu-indices": indices_works.CPU_ROWS,
    "loops": [work.name for work in loop_works.GPU_WORKS],
    "cpu-loops": [work.name for work in loop_works.CPU_WORKS],
    "programs": list(whole_works.PROGRAMS),
    "python": ["chain", "softmax"],
    "cpu-python": ["chain"],
    "cvode": ["small", "large"],
}
STALL_GROUPS = ["stalls", "cpu-stalls"]
GROUPS = [*PYTHON_GROUPS, *NATIVE_GPU_GROUPS, "fusion", "cvode", "cpu", "cpu-math", "cpu-fusion", *STALL_GROUPS]
THREADED_GROUPS = ["cpu", "cpu-grid"]  # these run with one thread, and then with all
THREAD_VARIABLES = ["GV_CPU_THREADS", "OPENBLAS_NUM_THREADS", "NUMEXPR_NUM_THREADS", "NUMEXPR_MAX_THREADS"]
AGAINST_GROUPS = ["elementwise", "reductions", "expressions", "plans", "cpu"]
TIME_LIMIT = 45  # seconds, for a row of stalls or one process of a race between builds


class Builds(NamedTuple):
    ours: Path
    other: Path | None

    def environment(self) -> dict[str, str]:
        return {**os.environ, "LD_LIBRARY_PATH": f"{self.ours.parent}:{os.environ.get('LD_LIBRARY_PATH', '')}"}


def program_of(group: str, is_against: bool) -> str | None:
    if is_against and group in AGAINST_GROUPS:
        return "against"
    if group in PYTHON_GROUPS:
        return {"grid": "loops.so", "indices": "indices_gpu.so", "loops": "loop_kernels.so"}.get(group)
    return "gpu" if group in NATIVE_GPU_GROUPS else group


def build(groups: list[str], builds: Builds, architecture: str | None) -> None:
    """The race between builds is quick to compile, and is always there for a later --no-build."""
    needed = {"against", *(program_of(group, bool(builds.other)) for group in groups)}
    if PYTHON_GROUPS.keys() & groups:
        needed.add("host_loops.so")
    for program in ("against", "cpu-stalls", "fusion", "cpu-fusion", "host_loops.so"):
        if program in needed:
            programs.build_for_cpu(program, builds.ours)
    if "cvode" in needed and programs.SUNDIALS:
        programs.build_for_cpu("cvode", builds.ours)
    for program in ("stalls", "gpu", "loops.so", "indices_gpu.so", "loop_kernels.so"):
        if program in needed and architecture:
            programs.build_for_gpu(program, builds.ours, architecture)


def command_for(group: str, builds: Builds) -> list[str | Path]:
    program = program_of(group, bool(builds.other))
    if group in PYTHON_GROUPS:
        script, *words = PYTHON_GROUPS[group][0].split()
        return [sys.executable, HERE / script, *words]
    if program == "against":
        return [WORK / program, group, builds.ours, str(builds.other)]
    return [WORK / "gpu", group] if program == "gpu" else [WORK / group]


def rows_of(group: str, builds: Builds) -> list[str]:
    if group in KNOWN_ROWS:
        return KNOWN_ROWS[group]
    listed = programs.run(*command_for(group, builds), "--list", environment=builds.environment())
    return list(dict.fromkeys(listed.splitlines()))


def obstacle_to(group: str, machine: dict[str, Any]) -> str:
    if "cpu" not in group and machine["gpu_problem"]:
        return str(machine["gpu_problem"])
    if group == "cvode" and not (WORK / group).exists():
        return "SUNDIALS does not name the prefix of its static libraries, such as /usr"
    _, packages = PYTHON_GROUPS.get(group, ("", []))
    missing = [package for package in packages if not importlib.util.find_spec(package)]
    return f"this Python has no {', '.join(missing)}" if missing else ""


def can_list(group: str, builds: Builds) -> bool:
    """Whether a group that cannot run here can still name its rows."""
    return group in KNOWN_ROWS or (group not in PYTHON_GROUPS and Path(command_for(group, builds)[0]).exists())


def run_with_limit(command: list[str | Path], environment: dict[str, str], seconds: float) -> tuple[list[Any], str]:
    """The lines of JSON that it printed, and what went wrong. Files, unlike pipes, do not wait for its children."""
    with tempfile.TemporaryFile("w+") as output, tempfile.TemporaryFile("w+", errors="replace") as errors:
        process = subprocess.Popen(command, env=environment, stdout=output, stderr=errors, start_new_session=True)
        try:
            code = process.wait(None if math.isinf(seconds) else seconds)
            problem = f"it ended with {f'signal {-code}' if code < 0 else f'status {code}'}" if code else ""
        except subprocess.TimeoutExpired:
            problem = f"it was stopped after {seconds:.3g} s"
        finally:
            with contextlib.suppress(ProcessLookupError):
                os.killpg(process.pid, signal.SIGKILL)
            process.wait()
        output.seek(0)
        errors.seek(0)
        messages = errors.read()
        sys.stderr.write(messages)
        if problem and messages.strip():
            problem += f" ({messages.strip().splitlines()[-1]})"
        return [json.loads(line) for line in output if line.startswith("{") and line.endswith("\n")], problem


def left_until(end: float) -> float:
    return max(0.0, end - time.monotonic())


def throttling() -> str:
    """A card that is too hot gives figures that say nothing of the code. This misses one that recovers when idle."""
    fields = "clocks_throttle_reasons.hw_slowdown,clocks_throttle_reasons.sw_thermal_slowdown"
    if not shutil.which("nvidia-smi"):
        return ""
    state = subprocess.run(
        ["nvidia-smi", f"--query-gpu={fields}", "--format=csv,noheader"], capture_output=True, text=True, check=False
    )
    return "the card was slowing itself down" if "Active" in state.stdout.replace("Not Active", "") else ""


# Each of these three adds a group's measurements to the results, and gives its problems. `end` is when to stop.


def race_peers(group: str, rows: list[str], builds: Builds, results: dict[str, Any], end: float) -> list[str]:
    devices = {device["device"]: device for device in results["machine"]["devices"]}
    counts = sorted({1, devices[-1]["cpu_threads"]}) if group in THREADED_GROUPS else []
    measured, problems = [], []
    for threads in [dict.fromkeys(THREAD_VARIABLES, str(count)) for count in counts] or [{}]:
        command = [*command_for(group, builds), *rows]
        lines, problem = run_with_limit(command, builds.environment() | threads, left_until(end))
        measured += [{"group": group} | line for line in lines]
        problems.append(problem or ("" if lines else "none of those rows has those dtypes"))
    results["cells"] += measured
    return [*problems, report.slow_card(report.cells_of(measured), devices.get(0, {}).get("peak_bytes_per_second", 0))]


def race_builds(group: str, rows: list[str], builds: Builds, results: dict[str, Any], end: float) -> list[str]:
    environment = os.environ | {"GV_DEVICE": "cpu" if group == "cpu" else "gpu:0"}
    problems: list[str] = []

    def race(names: list[str]) -> list[report.Comparison]:
        """Twice, since the build that is loaded first gets other addresses and another queue on the card."""
        runs = [
            run_with_limit(
                [WORK / "against", group, str(first), str(second), *names],
                environment,
                min(TIME_LIMIT, left_until(end)),
            )
            for first, second in (builds, reversed(builds))
        ]
        problems.extend(problem for _, problem in runs)
        return report.compare(group, runs[0][0], runs[1][0])

    comparisons = race(rows)
    if noisy := sorted({each["row"] for each in comparisons if report.is_noisy(each)}):
        comparisons = report.steadier(comparisons, race(noisy))
    results["comparisons"] += comparisons
    return problems + [f"{report.name_of(each)}: {each['problem']}" for each in comparisons if each["has_failed"]]


def find_stalls(group: str, rows: list[str], builds: Builds, results: dict[str, Any], end: float) -> list[str]:
    """A row that only the other build cannot finish is a finding, and no failure of the run."""
    problems = []
    for row in rows or rows_of(group, builds):
        for who, library in {report.OURS: builds.ours, report.OTHER: builds.other}.items():
            if not library:
                continue
            environment = os.environ | {"LD_PRELOAD": str(library), "GV_DEVICE": "gpu:0"}
            figures, problem = run_with_limit([WORK / group, row], environment, min(TIME_LIMIT, left_until(end)))
            if problem:
                figures.append({"label": problem, "value": None, "unit": ""})
            results["figures"] += [{"group": group, "row": row, "who": who} | figure for figure in figures]
            if problem and who == report.OURS:
                problems.append(f"{row}: {problem}")
    return problems


def measure(
    chosen: dict[str, list[str]], builds: Builds, machine: dict[str, Any], output: Path, end: float
) -> dict[str, Any]:
    """The results are written after each group, and one that fails does not stop the rest."""
    results = raw_results.new(machine)
    for group, rows in chosen.items():
        start = time.monotonic()
        method = find_stalls if group in STALL_GROUPS else race_builds if builds.other else race_peers
        found = [*method(group, rows, builds, results, end), throttling()] if start < end else ["no time was left"]
        problems = [problem for problem in found if problem]
        results["problems"] += [f"{group}: {problem}" for problem in problems]
        raw_results.write(results, output)
        print(f"{group}: {time.monotonic() - start:.0f} s{', with problems' if problems else ''}", file=sys.stderr)
    return results


def print_results(results: dict[str, Any]) -> None:
    print(*(device["name"] for device in results["machine"]["devices"]), sep="; ")
    if cells := report.cells_of(results["cells"]):
        print(report.table(cells), *report.summary(cells), sep="\n")
    if results["figures"]:
        print(report.figure_table(results["figures"]))
    if results["comparisons"]:
        print(report.comparison_table(results["comparisons"]))


def make_parser() -> argparse.ArgumentParser:
    groups = f"{', '.join(GROUPS)} (default: all). With --against: {', '.join(AGAINST_GROUPS)}"
    parser = argparse.ArgumentParser(prog="tests/bench/run", description=__doc__)
    parser.add_argument("groups", nargs="*", metavar="GROUP[:ROW,...]", help=f"{groups} (the default), and the stalls")
    parser.add_argument("--list", action="store_true", help="print the groups' rows, and run nothing")
    parser.add_argument("--against", type=Path, metavar="LIBRARY", help="race this other libgpuvec.so, not the peers")
    parser.add_argument("--library", type=Path, metavar="FOLDER", help="a build folder or prefix to use as it is")
    parser.add_argument("--arch", help="the compute capability to build for (default: this machine's card)")
    parser.add_argument("--build-only", action="store_true")
    parser.add_argument("--no-build", action="store_true", help="use what --build-only left")
    parser.add_argument("--time-limit", type=float, default=math.inf, metavar="SECONDS", help="for the whole run")
    parser.add_argument("--output", type=Path, default=WORK / "results.json", help="where the figures go")
    return parser


def run(arguments: argparse.Namespace) -> None:
    end = time.monotonic() + arguments.time_limit
    other = arguments.against and arguments.against.resolve()
    if other and not other.is_file():
        sys.exit(f"There is no library at {arguments.against}")
    words = arguments.groups or (AGAINST_GROUPS if other else GROUPS)
    named = selection.groups_in(words, [*AGAINST_GROUPS, *STALL_GROUPS] if other else GROUPS)
    architecture = arguments.arch or ("native" if shutil.which("nvidia-smi") else None)
    WORK.mkdir(exist_ok=True)
    if not arguments.no_build and not arguments.library:
        programs.install_library(architecture)
    folder = (arguments.library or programs.PREFIX).resolve()
    builds = Builds(programs.shared_library(folder), other)
    if other and other.samefile(builds.ours):
        sys.exit("One file loads only once. To race a build against itself, give --against a copy")
    if not arguments.no_build:
        build(list(named), builds, architecture)
    if arguments.build_only:
        return
    command = programs.find_in(folder, "bin/gpuvec", "src/gpuvec")
    machine = json.loads(programs.run(command, "info", "--json", environment=builds.environment()))
    for group, program in {
        "cpu": "cpu",
        "cpu-math": "cpu-math",
        "cpu-indices": "indices_cpu.so",
        "cpu-loops": "loop_plain.so",
    }.items():
        if group in named and not other:
            programs.build_for_cpu(program, builds.ours)  # here, since it is for this very processor
    chosen = {}
    for group, names in named.items():
        obstacle = obstacle_to(group, machine)
        if (arguments.list or names) and (not obstacle or can_list(group, builds)):
            rows = rows_of(group, builds)
            names = selection.rows_in(group, names, rows)
            if arguments.list:
                print(f"{group}: {selection.describe(group, rows)}")
                continue
        if obstacle:
            print(f"Skipping {group}: {obstacle}")
        else:
            chosen[group] = names
    if arguments.list:
        return
    results = measure(chosen, builds, machine, arguments.output, end)
    print_results(results)
    failures = [failure for cell in report.cells_of(results["cells"]) for failure in cell.failures()]
    sys.exit("\n".join(failures + results["problems"]) or None)


def main() -> None:
    parser = make_parser()
    try:
        run(parser.parse_intermixed_args())
    except selection.UnknownName as error:
        parser.error(str(error))


if __name__ == "__main__":
    main()
