"""Checks that no kernel for compute capability 9.0 or later touches global memory before its wait.

Those kernels are launched before their predecessor has ended, and ptxas is free to move some loads above
griddepcontrol.wait, which is ACQBULK in the machine code.

usage: check_sass.py FATBIN_OR_CUBIN...
"""

import re
import subprocess
import sys

GLOBAL_ACCESS = re.compile(r"\b(LDG|STG|LD|ST|LDGSTS|ATOM|ATOMG|RED|REDG|CCTL|UBLKCP|UBLKPF|CALL)\b")


def early_access(code: str) -> str | None:
    before, wait, _ = code.partition("ACQBULK")
    if not wait or re.search(r"@!?U?P\d+\s*$", before):
        return "no wait in every thread"
    found = GLOBAL_ACCESS.search(before)
    return found[0] if found else None


def main() -> None:
    if not early_access("LDG.E R0; ACQBULK;") or not early_access("@P0 ACQBULK;") or early_access("LDC; ACQBULK; LDG"):
        sys.exit("the check is broken")
    kernels = 0
    for path in sys.argv[1:]:
        images = subprocess.check_output(["cuobjdump", "-lelf", path], text=True)
        for architecture in {name for name in re.findall(r"sm_(\d+)", images) if int(name) >= 90}:
            listing = subprocess.check_output(["cuobjdump", "-sass", "-arch", f"sm_{architecture}", path], text=True)
            for code in listing.split("Function : ")[1:]:
                kernels += 1
                if problem := early_access(code):
                    sys.exit(f"{code.split()[0]} for sm_{architecture} in {path}: {problem} before ACQBULK")
    print(f"{kernels} kernels wait before their first access")
    sys.exit(kernels == 0)


if __name__ == "__main__":
    main()
