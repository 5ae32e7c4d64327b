"""Writes a C file that puts other files into the library, as a list of gvi_embedded_file.

usage: embed.py OUTPUT SYMBOL SECTION NAME=PATH...
"""

import hashlib
import json
import sys
from pathlib import Path


def include(label: str, section: str, path: Path) -> str:
    # The assembler takes megabytes at once, where a compiler would labour over an initialiser.
    lines = [
        f'.pushsection {section}, "a"',
        ".balign 8",
        f".globl {label}",
        f".hidden {label}",
        f"{label}: .incbin {json.dumps(str(path.resolve()), ensure_ascii=False)}",
        ".byte 0" if section == ".rodata" else "",
        ".popsection",
    ]
    assembly = json.dumps("\n".join(lines), ensure_ascii=False)
    # Build caches don't see what the assembler reads, so the text changes with the file.
    digest = hashlib.sha256(path.read_bytes()).hexdigest()
    return f"/* {digest} */\n__asm__({assembly});\nextern const char {label}[];\n"


def main() -> None:
    output, symbol, section, *files = sys.argv[1:]
    text = '#include "cuda/driver/embedded.h"\n'
    rows = ""
    for number, file in enumerate(files):
        name, path = file.split("=", 1)
        label = f"{symbol}_{number}"
        text += include(label, section, Path(path))
        rows += f'    {{"{name}", {label}, {Path(path).stat().st_size}}},\n'
    text += f"const gvi_embedded_file {symbol}[] = {{\n{rows}    {{0, 0, 0}}}};\n"
    Path(output).write_text(text, encoding="utf-8")


if __name__ == "__main__":
    main()
