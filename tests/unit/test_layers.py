"""The source keeps the layers that docs/architecture.md lists. usage: test_layers.py STATIC_LIBRARY...

A file uses another if it includes it or needs one of its symbols. A header and its .c file count as one.
"""

import graphlib
import re
import subprocess
import sys
import unittest
from collections import defaultdict
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
SOURCES = {
    str(path.relative_to(ROOT / "lib")): path.read_text()
    for path in ROOT.glob("lib/**/*")
    if path.suffix in (".c", ".h", ".inc", ".cu", ".cuh")
}
LAYERS = re.findall(r"^\| `lib/([\w/]+)\.?\*?` \|", (ROOT / "docs/architecture.md").read_text(), re.M)


def module_of(path):
    return re.sub(r"\.[ch]$", "", path)


def layer_of(module):
    """The longest name wins, so that cuda/ is what its other rows leave."""
    return LAYERS.index(max((layer for layer in LAYERS if f"{module}/".startswith(layer.rstrip("/") + "/")), key=len))


def read_symbols(archives):
    """Gives where each symbol is defined, and what each file needs. Meson names an object after its path."""
    modules = {path.replace("/", "_"): module_of(path) for path in SOURCES}
    homes, needs = {}, defaultdict(set)
    for line in subprocess.check_output(["nm", "-APg", *archives], text=True).splitlines():
        name, symbol, kind = re.match(r".*[\[/]([^/]+)\.o\]?: (\S+) (\w)", line).groups()
        module = modules.get(name) or modules.get("cpu_" + name)
        if module and kind == "U":
            needs[module].add(symbol)
        elif module:
            homes[symbol] = module
    return homes, needs


def find_uses():
    uses = defaultdict(set)
    for module, symbols in NEEDS.items():
        uses[module] |= {HOMES[symbol] for symbol in symbols if symbol in HOMES}
    for path, text in SOURCES.items():
        uses[module_of(path)] |= {module_of(name) for name in re.findall(r'(?m)^#include "(\w+/.*)"', text)}
    return {module: used - {module} for module, used in uses.items()}


def upward_uses(uses):
    return [(user, used) for user in uses for used in uses[user] if layer_of(used) > layer_of(user)]


def circle_in(uses):
    try:
        graphlib.TopologicalSorter(uses).prepare()
    except graphlib.CycleError as error:
        return error.args[1]
    return None


HOMES, NEEDS = read_symbols(sys.argv[1:])
USES = find_uses()


class Layers(unittest.TestCase):
    def test_every_folder_has_a_row(self):
        folders = {path.rpartition("/")[0] + "/" for path in SOURCES} - {"scalar/math/"}  # scalar's own text
        self.assertCountEqual(folders, [layer for layer in LAYERS if layer.endswith("/")])

    def test_each_layer_uses_only_those_above_it(self):
        self.assertEqual(upward_uses(USES), [])
        self.assertEqual(len(upward_uses({"cuda/driver/queue": {"cuda/jit/emit", "base/log"}})), 1)

    def test_the_backends_know_nothing_of_each_other(self):
        self.assertEqual([user for user in USES if user[:5] == "cuda/" and "cpu/" in " ".join(USES[user])], [])

    def test_no_files_use_each_other_in_a_circle(self):
        self.assertIsNone(circle_in(USES))
        self.assertIsNotNone(circle_in(USES | {"base/error": {"api/ops"}}))

    def test_a_call_counts_even_with_no_include(self):
        self.assertIn("cpu/op_loops", USES["cpu/instruction_set"])

    def test_the_public_functions_are_in_api(self):
        self.assertEqual({home.split("/")[0] for symbol, home in HOMES.items() if symbol[:3] == "gv_"}, {"api"})

    def test_only_the_cuda_backend_includes_cuda(self):
        folders = {path.split("/")[0] for path, text in SOURCES.items() if "#include <cuda" in text}
        self.assertEqual(folders, {"cuda"})


unittest.main(argv=sys.argv[:1])
