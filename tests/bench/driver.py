"""Builds and installs the library, times it beside its peers, and prints the ratios."""

import argparse
import importlib.util
import json
import os
import shlex
import shutil
import subprocess
import sys
import time
from pathlib import Path
from typing import Any

import report

HERE = Path(__file__).resolve().parent
ROOT = HERE.parents[1]
WORK = ROOT / "build-bench"
PREFIX = WORK / "prefix"

NATIVE_GPU_GROUPS = ["elementwise", "reductions", "expressions", "plans", "host", "break-even"]
# Each with its script, and the packages that it needs.
PYTHON_GROUPS = {
    "grid": ("grid.py", ["torch", "cupy", "jax"]),
    "ops": ("torch_ops.py", ["torch"]),
    "first-call": ("first_call.py", ["torch", "cupy", "jax"]),
    "optimizer": ("optimizer.py", ["torch"]),
    "cpu-grid": ("cpu_grid.py", ["numpy", "numexpr", "scipy"]),
}
GROUPS = [*NATIVE_GPU_GROUPS, *PYTHON_GROUPS, "cpu"]


def environment() -> dict[str, str]:
    return {
        **os.environ,
        "PKG_CONFIG_PATH": f"{PREFIX}/lib/pkgconfig:{os.environ.get('PKG_CONFIG_PATH', '')}",
        "LD_LIBRARY_PATH": f"{PREFIX}/lib:{os.environ.get('LD_LIBRARY_PATH', '')}",
    }


def run(*command: str | Path) -> str:
    if not shutil.which(command[0]):
        sys.exit(f"The benchmark needs {command[0]}, which was not found. See docs/installing.md")
    done = subprocess.run(command, env=environment(), stdout=subprocess.PIPE, text=True, check=False)
    if done.returncode != 0:
        sys.exit(f"{done.stdout}{shlex.join(map(str, command))} failed")
    return done.stdout


def link_flags() -> list[str]:
    return shlex.split(run("pkg-config", "--cflags", "--libs", "gpuvec"))


def install_library(architecture: str | None) -> None:
    library = WORK / "library"
    options = ["-Dgpu=enabled", f"-Dgpu_arch={architecture}"] if architecture else ["-Dgpu=disabled"]
    again = ["--reconfigure"] if (library / "build.ninja").exists() else []
    run("meson", "setup", *again, library, ROOT, f"--prefix={PREFIX}", "--libdir=lib", "-Dtests=disabled", *options)
    run("meson", "install", "-C", library)


def build_gpu_program(architecture: str) -> None:
    nvcc = shutil.which("nvcc") or "/usr/local/cuda/bin/nvcc"
    _, includes, libraries = run(sys.executable, ROOT / "lib/cuda/find_toolkit.py", nvcc).splitlines()
    target = "native" if architecture == "native" else f"sm_{architecture}"
    run(nvcc, "-O3", f"-arch={target}", "-c", HERE / "peers.cu", "-o", WORK / "peers.o")
    sources = [HERE / "race.c", *sorted(HERE.glob("gpu*.c")), WORK / "peers.o"]
    cuda = [f"-I{includes}", f"-L{libraries}", f"-Wl,-rpath,{libraries}", "-lcublas", "-lcudart", "-lstdc++"]
    run("cc", "-O2", "-ffp-contract=off", *sources, "-o", WORK / "gpu", *link_flags(), *cuda, "-lm")
    loops: list[str | Path] = [
        "--extended-lambda",
        "-shared",
        "-Xcompiler=-fPIC",
        HERE / "loops.cu",
        "-o",
        WORK / "loops.so",
    ]
    run(nvcc, "-O3", f"-arch={target}", *loops, f"-I{PREFIX}/include", f"-L{PREFIX}/lib", "-lgpuvec", "-lcublas")


def build_cpu_program() -> None:
    flags = ["-O3", "-march=native", "-fopenmp"]
    run("cc", *flags, HERE / "race.c", HERE / "cpu.c", "-o", WORK / "cpu", *link_flags())


def command_for(group: str) -> list[str | Path] | None:
    if group in NATIVE_GPU_GROUPS:
        return [WORK / "gpu", group]
    if group == "cpu":
        build_cpu_program()  # here, since it is for this very processor
        return [WORK / "cpu"]
    script, packages = PYTHON_GROUPS[group]
    if missing := [package for package in packages if not importlib.util.find_spec(package)]:
        print(f"Skipping {group}: this Python has no {', '.join(missing)}")
        return None
    return [sys.executable, HERE / script, *([WORK / "loops.so"] if group == "grid" else [])]


def throttling() -> str:
    """A card that is too hot gives figures that say nothing of the code. This misses one that recovers when idle."""
    fields = "clocks_throttle_reasons.hw_slowdown,clocks_throttle_reasons.sw_thermal_slowdown"
    if not shutil.which("nvidia-smi"):
        return ""
    state = subprocess.run(
        ["nvidia-smi", f"--query-gpu={fields}", "--format=csv,noheader"], capture_output=True, text=True, check=False
    )
    return "the card was slowing itself down" if "Active" in state.stdout.replace("Not Active", "") else ""


def measure(groups: list[str], machine: dict[str, Any], output: Path) -> tuple[list[report.Timing], list[str]]:
    """The results are written after each group, and one that fails does not stop the rest."""
    timings: list[report.Timing] = []
    problems = []
    peak = next((device["peak_bytes_per_second"] for device in machine["devices"] if device["device"] == 0), 0)
    for group in groups:
        if not (command := command_for(group)):
            continue
        start = time.monotonic()
        done = subprocess.run(command, env=environment(), stdout=subprocess.PIPE, text=True, check=False)
        measured = [json.loads(line) | {"group": group} for line in done.stdout.splitlines()]
        timings += measured
        problem = "it failed" if done.returncode else throttling() or report.slow_card(report.cells_of(measured), peak)
        if problem:
            problems.append(f"{group}: {problem}")
        output.write_text(json.dumps({"machine": machine, "problems": problems, "timings": timings}, indent=0))
        print(f"{group}: {time.monotonic() - start:.0f} s{problem and ', but '}{problem}", file=sys.stderr)
    return timings, problems


def main() -> None:
    parser = argparse.ArgumentParser(prog="tests/bench/run", description=__doc__)
    parser.add_argument("groups", nargs="*", metavar="GROUP", help=f"any of {', '.join(GROUPS)} (default: all)")
    parser.add_argument("--arch", help="the compute capability to build for (default: this machine's card)")
    parser.add_argument("--build-only", action="store_true")
    parser.add_argument("--no-build", action="store_true", help="use what --build-only left")
    parser.add_argument("--output", type=Path, default=WORK / "results.json", help="where the figures go")
    arguments = parser.parse_args()
    if unknown := set(arguments.groups) - set(GROUPS):
        parser.error(f"there is no group {unknown.pop()!r}")
    architecture = arguments.arch or ("native" if shutil.which("nvidia-smi") else None)
    if not arguments.no_build:
        install_library(architecture)
        if architecture:
            build_gpu_program(architecture)
    if arguments.build_only:
        return
    machine = json.loads(run(PREFIX / "bin/gpuvec", "info", "--json"))
    if machine["gpu_problem"]:
        print(f"Skipping the GPU groups: {machine['gpu_problem']}")
    groups = [group for group in arguments.groups or GROUPS if "cpu" in group or not machine["gpu_problem"]]
    timings, problems = measure(groups, machine, arguments.output)
    cells = report.cells_of(timings)
    print(*(device["name"] for device in machine["devices"]), sep="; ")
    print(report.table(cells), *(f"{what}: {figure}" for what, figure in report.summary(cells).items()), sep="\n")
    sys.exit("\n".join(problems) or None)


if __name__ == "__main__":
    main()
