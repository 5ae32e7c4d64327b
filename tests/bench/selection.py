"""Reads GROUP[:ROW,...] from the command line."""

from collections.abc import Iterable

import grid_works
import indices_works
import shapes_works
import whole_works

PARTS = {"grid": grid_works.PARTS, "shapes": shapes_works.PARTS, "indices": indices_works.PARTS}
PARTS["programs"] = whole_works.PARTS
# These narrow a group's rows, and are not rows themselves.
DTYPES = {
    "grid": grid_works.DTYPES,
    "shapes": shapes_works.DTYPES,
    "ops": ["f32", "f64", "f16", "bf16", "i8", "i16", "i32", "i64", "u8", "bool", "c64", "c128"],
}
OPTIONS = dict.fromkeys(["shapes", "indices"], shapes_works.OPTIONS) | {"loops": ["alone"]}
OPTIONS["programs"] = whole_works.OPTIONS


class UnknownName(Exception):
    pass


def groups_in(words: Iterable[str], groups: list[str]) -> dict[str, list[str]]:
    """Each group that is named, with the names after its colons. No names means all its rows."""
    chosen: dict[str, list[str]] = {}
    whole = set()
    for word in words:
        group, colon, names = word.partition(":")
        if group not in groups:
            raise UnknownName(f"there is no group {group!r}. The groups are {', '.join(groups)}")
        chosen.setdefault(group, []).extend(names.split(","))
        if not colon:
            whole.add(group)
    return {group: [] if group in whole else names for group, names in chosen.items()}


def describe(group: str, rows: list[str]) -> str:
    kinds = {"rows": rows, "parts": list(PARTS.get(group, {})), "dtypes": DTYPES.get(group, [])}
    kinds["options"] = OPTIONS.get(group, [])
    return "; ".join(f"{kind} {', '.join(names)}" for kind, names in kinds.items() if names)


def rows_in(group: str, names: list[str], rows: list[str]) -> list[str]:
    """The names, once each, with every part replaced by its rows."""
    parts = PARTS.get(group, {})
    for name in names:
        if name not in [*rows, *parts, *DTYPES.get(group, []), *OPTIONS.get(group, [])]:
            raise UnknownName(f"{group} has no row {name!r}. It has the {describe(group, rows)}")
    return list(dict.fromkeys(row for name in names for row in parts.get(name, [name])))
