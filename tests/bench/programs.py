"""Builds the library and the benchmark's programs. None of them holds a path into this tree, so it can be moved."""

import os
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

HERE = Path(__file__).resolve().parent
ROOT = HERE.parents[1]
WORK = ROOT / "build-bench"
PREFIX = WORK / "prefix"
SUNDIALS = os.environ.get("SUNDIALS", "")
CC = ["cc", "-D_GNU_SOURCE", f"-I{ROOT}/include"]


def run(*command: str | Path, environment: dict[str, str] | None = None) -> str:
    if not shutil.which(command[0]):
        advice = "Run without --no-build" if WORK in Path(command[0]).parents else "See docs/installing.md"
        sys.exit(f"The benchmark needs {command[0]}, which was not found. {advice}")
    done = subprocess.run(command, env=environment, stdout=subprocess.PIPE, text=True, check=False)
    if done.returncode != 0:
        sys.exit(f"{done.stdout}{shlex.join(map(str, command))} failed")
    return done.stdout


def find_in(folder: Path, *names: str) -> Path:
    found = next((folder / name for name in names if (folder / name).exists()), None)
    return found or sys.exit(f"{folder} has no {' or '.join(names)}")


def shared_library(folder: Path) -> Path:
    return find_in(folder, "lib/libgpuvec.so.0")


def sources(*names: str) -> list[Path]:
    return [HERE / name for name in ("rows.c", *names)]


def install_library(architecture: str | None) -> None:
    library = WORK / "library"
    options = ["-Dgpu=enabled", f"-Dgpu_arch={architecture}"] if architecture else ["-Dgpu=disabled"]
    again = ["--reconfigure"] if (library / "build.ninja").exists() else []
    run("meson", "setup", *again, library, ROOT, f"--prefix={PREFIX}", "--libdir=lib", "-Dtests=disabled", *options)
    run("meson", "install", "-C", library)


def build_for_cpu(program: str, library: Path) -> None:
    recipes: dict[str, list[str | Path]] = {
        "against": ["-O2", *sources("against.c", "against_rows.c"), "-ldl"],
        "cpu-stalls": ["-O2", "-pthread", *sources("race.c", "stalls.c", "stalls_cpu.c"), library],
        "fusion": ["-O2", "-DDEVICE=0", *sources("race.c", "fusion.c"), library],
        "cpu-fusion": ["-O2", *sources("race.c", "fusion.c"), library],
        "cvode": [
            "-O2",
            *(f"-I{folder}" for folder in (f"{SUNDIALS}/include", ROOT / "src/sundials")),
            *sources("race.c", "cvode.c"),
            ROOT / "src/sundials/nvector_gpuvec.c",
            *sorted(Path(SUNDIALS).glob("lib/*/libsundials_cvode.a")),
            "-Wl,--wrap=gv_eval,--wrap=gv_axpy,--wrap=gv_download",
            library,
        ],
        "host_loops.so": ["-O2", "-shared", "-fPIC", HERE / "library_loops.c", HERE / "blas_loops.c", library],
        "cpu": ["-O3", "-march=native", "-fopenmp", *sources("race.c", "cpu.c"), library],
        "cpu-math": [
            "-O3",
            "-march=native",
            "-mprefer-vector-width=512",
            "-fno-math-errno",
            *sources("race.c", "cpu_math.c"),
            library,
        ],
        "indices_cpu.so": ["-O3", "-march=native", "-shared", "-fPIC", HERE / "indices_cpu.c"],
        "loop_plain.so": ["-O3", "-march=native", "-shared", "-fPIC", HERE / "loop_plain.c"],
    }
    run(*CC, *recipes[program], "-lm", "-o", WORK / program)


def build_for_gpu(program: str, library: Path, architecture: str) -> None:
    compiler = shutil.which("nvcc") or "/usr/local/cuda/bin/nvcc"
    _, includes, libraries = run(sys.executable, ROOT / "tools/find_toolkit.py", compiler).splitlines()
    nvcc = [compiler, "-O3", "-arch=native" if architecture == "native" else f"-arch=sm_{architecture}"]
    if program.endswith(".so"):
        options = ["--extended-lambda", "-shared", "-Xcompiler=-fPIC", f"-I{ROOT}/include"]
        blas = [] if program == "indices_gpu.so" else ["-lcublas"]
        with_and_without = {program: [f"-I{ROOT}/lib", "-fmad=false"], "loop_kernels_fma.so": [f"-I{ROOT}/lib"]}
        for output, own in (with_and_without if program == "loop_kernels.so" else {program: []}).items():
            run(*nvcc, *options, *own, (HERE / program).with_suffix(".cu"), "-o", WORK / output, *blas)
        return
    if program == "gpu":
        kernels, files = "peers", sources("race.c", *sorted(file.name for file in HERE.glob("gpu*.c")))
        cuda = [f"-Wl,-rpath,{libraries}", "-lcublas", "-lcudart"]
    else:
        kernels, files = "empty_kernel", sources("race.c", "stalls.c", "stalls_gpu.c")
        cuda = ["-lcudart_static", "-pthread", "-ldl", "-lrt"]
    run(*nvcc, "-c", HERE / f"{kernels}.cu", "-o", WORK / f"{kernels}.o")
    flags = ["-O2", "-ffp-contract=off", f"-I{includes}", f"-L{libraries}"]
    run(*CC, *flags, *files, WORK / f"{kernels}.o", library, *cuda, "-lstdc++", "-lm", "-o", WORK / program)
