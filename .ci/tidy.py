"""Runs clang-tidy over every source file that git tracks, but for the benchmark's calls into CUB, which clang
cannot parse from a toolkit newer than itself, and for the copy of the released examples.

usage: tidy.py CONFIGURED_BUILD_FOLDER [FILE...]
"""

import json
import os
import shlex
import subprocess
import sys
import sysconfig
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

# A third of the static analyzer's default limit per function. Functions that reach it take most of clang-tidy's time.
ANALYZER_LIMIT = ["-Xclang", "-analyzer-config", "-Xclang", "max-nodes=75000"]


def flags_for(file: str, build: Path) -> list[str]:
    """One set of flags serves every file, also those that this build leaves out."""
    commands = json.loads((build / "compile_commands.json").read_text())
    words = shlex.split(next(entry["command"] for entry in commands if entry["file"].endswith("driver/entry_points.c")))
    toolkit = [words[at + 1] if word == "-isystem" else word[8:] for at, word in enumerate(words) if "-isystem" in word]
    flags = [
        "-Iinclude",
        "-Ilib",
        "-Itests",
        f"-I{build}/lib",
        f"-I{build}/tests",
        f"-I{build}/tests/emulator",
        *(f"-isystem{path}" for path in toolkit),
    ]
    if "nvector" in file or "cvode" in file:
        sundials = os.environ["SUNDIALS"]
        flags += [
            "-Isrc/sundials",
            f"-isystem{sundials}/include",
            f"-isystem{sundials}/share/doc/libsundials-dev/examples/nvector/serial",
        ]
    if file.startswith("src/python/"):
        flags.append(f"-isystem{sysconfig.get_path('include')}")
    if file.endswith(".cpp"):
        return ["-std=c++11", "-Iinclude", "-Isrc/cpp"]
    if file.endswith("_mpi.c"):
        folders = subprocess.check_output(["mpicc", "--showme:incdirs"], text=True).split()
        flags += ["-Isrc/mpi", *(f"-isystem{folder}" for folder in folders)]
    if file.endswith(".cu"):  # as the emulator builds them, with one module standing for the rest
        module = ["-DGVI_WORD_BITS=64", "-DGVI_DTYPE=f16", "-DGVI_WIDE=f32", "-DGVI_KIND=FLOAT"]
        module += ["-DGVI_IS_F32=0", "-DGVI_IS_F32_WHEN_WIDE=1", "-DGVI_IS_F64_WHEN_WIDE=0"]
        return ["-x", "c++", "-std=c++17", "-include", "tests/emulator/device_code.h", *flags, *module]
    return [*flags, "-std=c11", "-D_GNU_SOURCE", "-fopenmp", "-DGVI_ISA=portable"]


def check(file: str, build: Path) -> bool:
    command = ["clang-tidy", "--quiet", file, "--", *ANALYZER_LIMIT, *flags_for(file, build)]
    done = subprocess.run(command, capture_output=True, text=True, check=False)
    if done.returncode != 0:
        print(done.stdout or done.stderr, flush=True)
    return done.returncode == 0


def main() -> None:
    build = Path(sys.argv[1])
    listing = ["git", "ls-files", "*.c", "tests/bindings/*.cpp", "lib/*.cu", ":!tests/abi/released"]
    files = sys.argv[2:] or subprocess.check_output(listing, text=True).split()
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        clean = list(pool.map(lambda file: check(file, build), files))
    print(f"clang-tidy: {sum(clean)} of {len(files)} files are clean")
    sys.exit(not all(clean))


if __name__ == "__main__":
    main()
