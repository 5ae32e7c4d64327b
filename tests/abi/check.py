"""Compares the library's binary interface with two committed baselines. Additions pass; all else fails.

One is the released interface, which never changes. The other has the additions since, and --update writes it.

libabigail compares the functions and the types that they reach. It does not see constants that no signature
names, so those and the offsets of fields are printed by a program and compared too.

usage: check.py [--update] DEBUG_LIBRARY
"""

import re
import subprocess
import sys
import tempfile
from pathlib import Path

HERE = Path(__file__).resolve().parent
INCLUDE = HERE.parents[1] / "include"
RELEASED = HERE / "baseline.xml", HERE / "constants.txt"
LATEST = HERE / "latest.xml", HERE / "latest-constants.txt"
PROPS = re.compile(r"(<class-decl name='gv_device_props'[^>]*>)(.*?)</class-decl>", re.S)


def describe(library: str) -> str:
    brevity = ["--no-corpus-path", "--no-comp-dir-path", "--no-show-locs", "--no-elf-needed", "--no-architecture"]
    public = ["--headers-dir", str(INCLUDE), "--drop-private-types", "--exported-interfaces-only"]
    return subprocess.check_output(["abidw", *brevity, *public, "--type-id-style", "hash", library], text=True)


def list_constants(folder: Path) -> str:
    header = subprocess.check_output(["cc", "-E", "-P", INCLUDE / "gpuvec.h"], text=True)
    names = [name for body in re.findall(r"enum\s*{(.*?)}", header, re.S) for name in re.findall(r"GV_\w+", body)]
    names.append("sizeof(gv_arg)")
    for struct in ("gv_arg", "gv_device_props"):
        end = header.index(f"}} {struct};")
        body = re.sub(r"union\s*{.*}", "int", header[header.rindex("typedef struct", 0, end) : end], flags=re.S)
        for field in re.findall(r"(\w+)(?:\[\d+\])?[,;]", body):
            names += [f"offsetof({struct}, {field})", f"sizeof((({struct} *)0)->{field})"]
    lines = "".join(f'printf("{name} = %ld\\n", (long){name});' for name in names)
    (folder / "list.c").write_text(f"#include <gpuvec.h>\n#include <stdio.h>\nint main(void) {{{lines}}}")
    subprocess.run(["cc", f"-I{INCLUDE}", folder / "list.c", "-o", folder / "list"], check=True)
    return subprocess.check_output([folder / "list"], text=True)


def props_of(xml: str) -> tuple[str, list[str]]:
    opening, body = PROPS.findall(xml)[0]
    return opening, re.findall(r"<data-member.*?</data-member>", body, re.S)


def with_props(xml: str, opening: str, fields: list[str]) -> str:
    return PROPS.sub(lambda _: "\n".join([opening, *fields, "</class-decl>"]), xml)


def without_appended_props(old: str, new: str) -> str:
    """gv_device_props may grow at its end. A suppression for that would also hide any change made beside it."""
    (opening, known), (_, fields) = props_of(old), props_of(new)
    return with_props(new, opening, fields[: len(known)]) if len(fields) > len(known) else new


def breaks(old: tuple[str, str], new: tuple[str, str], folder: Path) -> str:
    (folder / "old.xml").write_text(old[0])
    (folder / "new.xml").write_text(without_appended_props(old[0], new[0]))
    command = ["abidiff", "--no-added-syms", "old.xml", "new.xml"]
    done = subprocess.run(command, cwd=folder, capture_output=True, text=True, check=False)
    lost = sorted(set(old[1].splitlines()) - set(new[1].splitlines()))
    return (done.stdout + done.stderr if done.returncode else "") + "".join(f"no longer: {line}\n" for line in lost)


def compare(baseline: tuple[Path, Path], current: tuple[str, str], folder: Path) -> None:
    if report := breaks((baseline[0].read_text(), baseline[1].read_text()), current, folder):
        sys.exit(f"{report}This breaks {baseline[0].name} or {baseline[1].name}. The interface may only grow.")


def check_the_check(current: tuple[str, str], folder: Path) -> None:
    """Each older interface lacks or differs in one thing. Going to it must fail, and from it only if it differs."""
    xml, constants = current
    function = r"<elf-symbol name='gv_norm'[^>]*>|<function-decl name='gv_norm'.*?</function-decl>"
    opening, fields = props_of(xml)
    retyped = fields[0].replace("'name'", "'device'").replace("bits='0'", "bits='64'")
    trials = {
        "a function": ((re.sub(function, "", xml, flags=re.S), constants), True),
        "an enum value": ((re.sub(r"<enumerator name='GV_ERR_DEVICE'[^>]*>", "", xml), constants), True),
        "a constant": ((xml, constants.replace("GV_WRAP_DEVICE = 2\n", "")), True),
        "the last field": ((with_props(xml, opening, fields[:-1]), constants), True),
        "a type and the last field": (
            (with_props(xml, opening, [fields[0], retyped, *fields[2:-1]]), constants),
            False,
        ),
        "a value": ((xml.replace("'GV_F32' value='12'", "'GV_F32' value='40'"), constants), False),
        "a field": ((xml.replace("layout-offset-in-bits='96'", "layout-offset-in-bits='104'"), constants), False),
        "an argument": ((re.sub(r"<parameter [^>]*name='correction'[^>]*>", "", xml), constants), False),
    }
    for what, (older, is_addition) in trials.items():
        if not breaks(current, older, folder) or bool(breaks(older, current, folder)) == is_addition:
            sys.exit(f"the check misjudges a change of {what}")


def main() -> None:
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        current = describe(sys.argv[-1]), list_constants(folder)
        compare(RELEASED, current, folder)
        if "--update" in sys.argv:
            LATEST[0].write_text(current[0])
            LATEST[1].write_text(current[1])
        compare(LATEST, current, folder)
        check_the_check(current, folder)
    if strangers := [name for name in re.findall(r"<elf-symbol name='([^']*)'", current[0]) if name[:3] != "gv_"]:
        sys.exit(f"these are exported: {strangers}")
    print("The interface is compatible with both baselines.")


if __name__ == "__main__":
    main()
