"""Checks that no field of a returned struct can be copied, through calls, back into that same function's result.

Before compute capability 10.0, the dead argument elimination of nvcc and NVRTC can take such a field for unused, and
leave it undefined. Whether it does depends on what else a kernel calls, so this looks at all the sources together.

usage: check_returns.py SOURCE.cu...
"""

import itertools
import os
import re
import subprocess
import sys
import tempfile
from collections import defaultdict
from collections.abc import Iterable
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

Value = tuple[str, str]  # a function, and one of its registers or parameters, or "result"
Copies = dict[Value, set[Value]]  # from each value to those that it is copied to

NVCC = ["nvcc", "-std=c++17", "-Ilib", "-arch=sm_90", "-ptx", "-Xcicc=--Xopt,-p", "-o", os.devnull]
OPT = ["opt", "-S", "-strip-debug", "-passes=function(sroa,instcombine),ipsccp"]
REGISTER = r"%[\w.]+"
MISCOMPILED = """
static __device__ float2 pair(float x, float y) { return {x, y}; }
static __device__ float2 split(float x) { return pair(x + 1, x - 1); }
static __device__ float join(float2 p) { return p.x * p.y; }
__global__ void kernel(float *x) { float2 p = split(*x); *x = join(pair(2 * p.x, p.y)); }
"""


def ir_of(source: str) -> str:
    """LLVM's text for the module before inlining, simplified as it is when the faulty pass runs."""
    with tempfile.TemporaryDirectory() as folder:
        environment = os.environ | {"TMPDIR": folder}
        with subprocess.Popen([*NVCC, source], env=environment, stderr=subprocess.PIPE, text=True) as nvcc:
            # It prints the module several times, and slowly. Closing the pipe stops it.
            lines = itertools.dropwhile(lambda line: not line.startswith("source_filename"), nvcc.stderr or [])
            module = "".join(itertools.takewhile(lambda line: not line.startswith("; ModuleID"), lines))
    if not module:
        sys.exit(f"nvcc printed no module for {source}")
    module = re.sub(r" (byval|sret)\b", "", module)  # opt cannot parse nvcc's older form of these
    # Each file has its own namespace for static functions. Without it, their names match across files.
    if namespace := re.search(r"_ZN(\d+)(_INTERNAL_\w+)", module):
        module = module.replace(namespace[1] + namespace[2][: int(namespace[1])], "")
    return subprocess.check_output(OPT, input=module, text=True)


def registers_in(operands: str) -> list[str]:
    """Each operand's last word. Types may have commas, within brackets."""
    while (flat := re.sub(r"\([^()]*\)|\{[^{}]*\}|\"[^\"]*\"", "", operands)) != operands:
        operands = flat
    return [words[-1] for operand in operands.split(",") if (words := operand.split())]


def add_copies(copies: Copies, function: str, parameters: str, body: str) -> None:
    # The fault needs a parameter that the function only returns or passes to another call.
    other_instructions = re.sub(r"(?m)^.*( ret |= insertvalue |call .*@\w+\().*", "", body)
    handed_on = set(re.findall(REGISTER, body)) - set(re.findall(REGISTER, other_instructions))
    for position, register in enumerate(registers_in(parameters)):
        if register in handed_on:
            copies[function, f"parameter {position}"].add((function, register))
    for made, operands in re.findall(rf"({REGISTER}) = (?:insert|extract)value (.*)", body):
        for register in registers_in(operands):
            copies[function, register].add((function, made))
    for operand in re.findall(r"(?m)^  ret (.*)", body):
        copies[function, registers_in(operand)[0]].add((function, "result"))
    for made, callee, arguments in re.findall(rf"(?:({REGISTER}) = )?call .*?@(\w+)\((.*)\)", body):
        copies[callee, "result"].add((function, made))
        for position, register in enumerate(registers_in(arguments)):
            copies[function, register].add((callee, f"parameter {position}"))


def comes_back(copies: Copies, start: Value) -> bool:
    reached: set[Value] = set()
    latest = {start}
    while latest := {copy for value in latest for copy in copies[value]} - reached:
        reached |= latest
    return start in reached


def functions_at_risk(modules: Iterable[str]) -> list[str]:
    copies: Copies = defaultdict(set)
    returning_structs = set()
    for ir in modules:
        for result, name, parameters, body in re.findall(r"(?ms)^define (.*?) @(\w+)\(([^\n]*)\)[^\n]*\{$(.*?)^\}", ir):
            add_copies(copies, name, parameters, body)
            if re.search(r"%[^*]*$|\}$", result):
                returning_structs.add(name)
    return sorted(name for name in returning_structs if comes_back(copies, (name, "result")))


def main() -> None:
    with tempfile.TemporaryDirectory() as folder:
        (sample := Path(folder, "miscompiled.cu")).write_text(MISCOMPILED, encoding="utf-8")
        if not functions_at_risk([ir_of(str(sample))]):
            sys.exit("the check is broken")
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        found = functions_at_risk(pool.map(ir_of, sys.argv[1:]))
    sys.exit("\n".join(f"a field of the result of {name} can come back into it" for name in found) or None)


if __name__ == "__main__":
    main()
