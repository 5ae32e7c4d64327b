"""Prints a CUDA toolkit's version, its include folder and the folder of libcudart_static.a, a line each.

usage: find_toolkit.py NVCC [OPTION...]
"""

import re
import subprocess
import sys
from pathlib import Path


def output_of(command: list[str]) -> str:
    done = subprocess.run(command, capture_output=True, text=True, check=False)
    if done.returncode != 0:
        sys.exit(f"{command[0]} failed: {(done.stderr or done.stdout).strip()}")
    return done.stdout + done.stderr


def folder_with(name: str, folders: list[Path]) -> Path:
    for folder in folders:
        if (folder / name).exists():
            return folder.resolve()
    sys.exit(f"the toolkit has no {name}; install its cudart development package")


def main() -> None:
    nvcc = sys.argv[1:]
    release = re.search(r"release (\d+\.\d+)", output_of([nvcc[0], "--version"]))
    if not release:
        sys.exit(f"{nvcc[0]} --version names no release")
    steps = output_of([*nvcc, "--dryrun", "-x", "cu", "/dev/null"])
    # Distributions that put the toolkit in /usr leave nvcc with no folders to name.
    includes = [Path(found) for found in re.findall(r'"-I([^"]+)"', steps)] + [Path("/usr/include")]
    libraries = [Path(found) for found in re.findall(r'"-L([^"]+)"', steps)]
    # In NVIDIA's Python wheels nvcc names lib64, but the files are in lib.
    libraries += [folder.with_name("lib") for folder in libraries if folder.name == "lib64"]
    libraries += sorted(Path("/usr/lib").glob("*-linux-gnu"))
    print(release[1])
    print(folder_with("cuda_runtime_api.h", includes))
    print(folder_with("libcudart_static.a", libraries))


if __name__ == "__main__":
    main()
