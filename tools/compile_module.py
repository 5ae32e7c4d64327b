"""Runs nvcc to make a fat binary with line information, less the copy of the PTX that comes with it.

Profilers need only the line tables, and that text would double the size of the library.

usage: compile_module.py NVCC ARGUMENT...
"""

import os
import shlex
import struct
import subprocess
import sys
import tempfile
from pathlib import Path

ELF_HEADER = struct.Struct("<40xQ10xHHH")  # the section table's offset, entry size, count, and section of names
SECTION = struct.Struct("<I20xQQ")  # name, offset and size


def blank_ptx_text(cubin: Path) -> None:
    image = bytearray(cubin.read_bytes())
    table, entry_size, count, names = ELF_HEADER.unpack_from(image)
    sections = [SECTION.unpack_from(image, table + number * entry_size) for number in range(count)]
    for name, offset, size in sections:
        start = sections[names][1] + name
        if b".nv_debug_ptx_txt" in image[start : image.index(0, start)]:
            image[offset : offset + size] = bytes(size)  # a zero ends each line, so these are empty lines
    cubin.write_bytes(image)


def main() -> None:
    with tempfile.TemporaryDirectory() as folder:
        command = [*sys.argv[1:], "-fatbin", "-lineinfo", "--keep", "--keep-dir", folder]
        if subprocess.run(command, check=False).returncode != 0:
            sys.exit(1)
        for cubin in Path(folder).glob("*.cubin"):
            blank_ptx_text(cubin)
        # The last step is done again as nvcc itself words it, since its flags differ between toolkits.
        steps = subprocess.run([*command, "--dryrun"], capture_output=True, text=True, check=True).stderr.splitlines()
        path = next((step[8:] for step in steps if step.startswith("#$ PATH=")), os.environ["PATH"])
        packing = next(step[3:] for step in steps if step.startswith("#$ fatbinary "))
        subprocess.run(shlex.split(packing), env={**os.environ, "PATH": path}, check=True)


if __name__ == "__main__":
    main()
