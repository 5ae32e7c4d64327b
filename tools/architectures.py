"""Prints the architectures that get machine code on one line, and those that get PTX on the next, oldest first.

usage: architectures.py NVCC CPU_FAMILY [WANTED...]
"""

import subprocess
import sys

OLDEST = 75
# Code for x.0 runs on every x.y card but a Jetson.
CARDS = [OLDEST, 80, 90, 100, 120]
# Orin, and Thor, which is 101 before CUDA 13 and 110 from it. Their hosts are all aarch64.
JETSONS = [87, 101, 110]


def choose(known: list[int], cpu_family: str, wanted: list[str]) -> tuple[list[int], list[int]]:
    if not wanted:
        code = sorted(set(CARDS + (JETSONS if cpu_family == "aarch64" else [])) & set(known))
        # The oldest PTX runs on any card. The newest serves later cards better.
        return code, [code[0], code[-1]]
    usable = {str(number): number for number in sorted(known) if number >= OLDEST}
    chosen = set()
    for word in wanted:
        name = word.lower().replace("sm_", "").replace(".", "")
        if name not in usable:
            sys.exit(f'gpu_arch has "{word}", but it takes native, or one of this toolkit\'s: {" ".join(usable)}')
        chosen.add(usable[name])
    return sorted(chosen), [min(chosen)]


def main() -> None:
    nvcc, cpu_family, *wanted = sys.argv[1:]
    names = subprocess.check_output([nvcc, "--list-gpu-arch"], text=True).split()
    for architectures in choose([int(name.replace("compute_", "")) for name in names], cpu_family, wanted):
        print(*architectures)


if __name__ == "__main__":
    main()
