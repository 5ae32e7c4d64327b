"""Writes docs/api.md from the public headers. With --check, fails if that page is out of date.

usage: api_reference.py [--check]

A header's first comment introduces its section. After that, each run of lines up to a blank one becomes a block of C,
followed by the comment that stood above it.
"""

import argparse
import re
import sys
import textwrap
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
PAGE = ROOT / "docs/api.md"
HEADERS = ROOT / "include/gpuvec"
# Every header with its section's title, in reading order.
SECTIONS = {
    "status.h": "Errors",
    "device.h": "Devices",
    "stream.h": "Streams and timers",
    "vector.h": "Vectors",
    "shape.h": "Shapes",
    "host.h": "Host data",
    "ops.h": "Ops",
    "reductions.h": "Reductions",
    "eval.h": "Expressions",
    "eval_macros.h": "Expression macros",
    "plan.h": "Plans",
    "dlpack.h": "DLPack",
}
INTRODUCTION = """# API

<!-- tools/api_reference.py writes this page from the headers in include/. Edit those, and run it. -->

Include only `<gpuvec.h>`. [The reference](reference.md) has an index of these functions, and the dtypes of each op."""

# A version with its value, or a function-like macro without its body. Names that end in _ are private.
PUBLIC_MACRO = re.compile(r"^#define (?:GV_VERSION_\w+ \d+|GV_\w*[A-Z]\([^)]*\))", re.M)
# In prose: a span that is already code, a page of the manual, or a name of the library's.
REFERENCE = re.compile(r"(`[^`]*`)|docs/([\w-]+\.md)|(\$?\b(?:gv|GV)_\w+(?:\([^()]*\))?|\b__\w+__|<\w+\.h>)")
# Sentences that only a reader of the header needs.
FOR_HEADER_READERS = re.compile(r"\s*(Include <gpuvec.h> rather than this part|Names [^.]* end in _ [^.]*)\.")


def mark_up(sentences: str) -> str:
    def replace(match: re.Match[str]) -> str:
        code, page, name = match.groups()
        return code or (f"[{page}]({page})" if page else f"`{name}`")

    pieces = re.split(r"(`[^`]*`)", REFERENCE.sub(replace, sentences))
    return "".join(piece if piece.startswith("`") else piece.replace("*", r"\*") for piece in pieces)


def paragraphs(comment: str) -> list[str]:
    """A comment as blocks of Markdown. It may hold a ---- title ----, a list, or indented code."""
    blocks = []
    for block in re.sub(r"^ \* ?", "", comment[2:-2].strip(), flags=re.M).split("\n\n"):
        if title := re.fullmatch(r"---- (.*) ----", block):
            blocks.append(f"### {title[1]}")
        elif block.startswith("    "):
            blocks.append(code_block(textwrap.dedent(block)))
        else:
            items = [FOR_HEADER_READERS.sub("", " ".join(item.split())) for item in block.split("\n - ")]
            blocks += [mark_up(items[0]), "\n".join(f"- {mark_up(item)}" for item in items[1:])]
    return [block for block in blocks if block]


def code_block(code: str) -> str:
    return f"```c\n{code}\n```"


def declarations(code: str) -> str:
    """C without the macros that serve the compiler, and with each function on one line."""
    code = code.replace(" GV_GROWS_", "")
    return re.sub(r"GV_API ([^;]*;) *(?=(/\*)?)", lambda m: " ".join(m[1].split()) + (" " if m[2] else ""), code)


def split_comment(lines: str) -> tuple[list[str], str]:
    """The paragraphs of the comment that the lines start with, if any, and the rest."""
    if not lines.startswith("/*"):
        return [], lines
    end = lines.index("*/") + 2
    return paragraphs(lines[:end]), lines[end:].strip()


def section(header: str, title: str) -> list[str]:
    introduction, rest = split_comment((HEADERS / header).read_text())
    blocks = [f"## {title}", f"[{header}](../include/gpuvec/{header}): {introduction[0]}", *introduction[1:]]
    in_declarations = False
    for lines in re.split(r"\n\n(?=\S)", rest):
        description, code = split_comment(lines)
        if code in ("GV_BEGIN_DECLS", "GV_END_DECLS"):
            in_declarations = code == "GV_BEGIN_DECLS"
        elif in_declarations:
            blocks += [code_block(declarations(code)), *description] if code else description
        elif macros := PUBLIC_MACRO.findall(code):
            blocks += [code_block("\n".join(macros)), *description]
    return blocks


def page() -> str:
    if unlisted := {path.name for path in HEADERS.glob("*.h")} - set(SECTIONS):
        sys.exit(f"add {', '.join(sorted(unlisted))} to SECTIONS in tools/api_reference.py")
    _summary, *rules = split_comment((ROOT / "include/gpuvec.h").read_text())[0]
    blocks = [INTRODUCTION, *rules]
    for header, title in SECTIONS.items():
        blocks += section(header, title)
    text = "\n\n".join(blocks) + "\n"
    for header in SECTIONS:
        for name in re.findall(r"GV_API [^(;]*?(gv_\w+)\(", (HEADERS / header).read_text()):
            if not re.search(rf"^\w[\w *]*\b{name}\(", text, re.M):
                sys.exit(f"tools/api_reference.py cannot read the declaration of {name} in {header}")
    return text


def main() -> None:
    parser = argparse.ArgumentParser(description="Writes docs/api.md from the public headers.")
    parser.add_argument("--check", action="store_true", help="write nothing, and fail if the page is out of date")
    if not parser.parse_args().check:
        PAGE.write_text(page())
    elif not PAGE.exists() or PAGE.read_text() != page():
        sys.exit("docs/api.md is out of date: run python3 tools/api_reference.py")


if __name__ == "__main__":
    main()
