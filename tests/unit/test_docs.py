"""The manual and the layout of the source agree with the code. usage: test_docs.py SHARED_LIBRARY"""

import re
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path

LIBRARY = Path(sys.argv.pop(1)).resolve()
ROOT = Path(__file__).resolve().parents[2]
PAGES = {path: path.read_text() for path in [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]}
HEADERS = "".join(path.read_text() for path in sorted(ROOT.glob("include/gpuvec/*.h")))
BINDINGS = (ROOT / "src/mpi/gpuvec_mpi.h").read_text() + (ROOT / "src/fortran/gpuvec.f90").read_text()
REFERENCE = PAGES[ROOT / "docs/reference.md"]


class Docs(unittest.TestCase):
    def test_each_program_prints_what_it_says(self):
        programs = [
            code for text in PAGES.values() for code in re.findall(r"```c\n(.*?)```", text, re.S) if "main(" in code
        ]
        self.assertGreaterEqual(len(programs), 4)
        for code in programs:
            with self.subTest(code), tempfile.TemporaryDirectory() as folder:
                flags = ["-std=c11", "-Wall", "-Wextra", "-Werror", f"-I{ROOT}/include", f"-Wl,-rpath,{LIBRARY.parent}"]
                subprocess.run(
                    ["cc", *flags, "-o", "main", "-x", "c", "-", "-x", "none", LIBRARY],
                    input=code,
                    text=True,
                    cwd=folder,
                    check=True,
                )
                done = subprocess.run([f"{folder}/main"], capture_output=True, text=True, check=True)
                self.assertEqual(done.stdout, re.search(r"/\* prints (.*) \*/", code)[1] + "\n")

    def test_the_op_reference_is_the_op_table(self):
        inputs = {"UNARY": "1", "BINARY": "2", "TERNARY": "3", "SELECT": "3", "QUATERNARY": "4"}
        dtypes = {
            "ANY": "any",
            "NUMBER": "numbers",
            "FLOAT": "floats",
            "BITS": "integers, bool",
            "INTEGER": "integers",
            "BOOL": "bool",
            "F32": "f32",
        }
        table = (ROOT / "lib/scalar/op_table.h").read_text().split("#define GVI_PUBLIC_OPS")[1].split("#define")[0]
        want = [
            (name, inputs[arguments], dtypes[domain], "bool" if result == "BOOL" else "the same")
            for name, arguments, domain, result in re.findall(r"X\((\w+), +(\w+), +(\w+), +(\w+), +\w+\)", table)
        ]
        rows = [
            line.strip("| ").split(" | ")
            for line in REFERENCE.split("## Ops")[1].split("## Complex")[0].splitlines()
            if line.startswith("| `")
        ]
        self.assertGreater(len(want), 80)
        self.assertCountEqual([(name.strip("`"), *facts) for names, *facts in rows for name in names.split()], want)

    def test_the_reference_lists_every_function_and_no_page_names_another(self):
        declared = set(re.findall(r"GV_API [^(;]*?(gv_\w+)\(", HEADERS))
        functions, ops = REFERENCE.split("## Ops")
        listed = set(re.findall(r"`(gv_\w+)`", functions)) | {f"gv_{name}" for name in re.findall(r"`(\w+)`", ops)}
        self.assertEqual(declared - listed, set())
        for path, text in PAGES.items():
            named = set(re.findall(r"\bgv_[a-z]\w*", text)) - set(re.findall(r"\bgv_\w+", HEADERS + BINDINGS))
            kernels = {name for name in named if re.search(r"_(f32|f64|bf16)$|fused|interpreter", name)}
            self.assertEqual(named - kernels, set(), path)

    def test_the_headers_give_the_projects_version(self):
        version = ".".join(re.findall(r"#define GV_VERSION_\w+ (\d+)", HEADERS))
        self.assertIn(f"  version: '{version}',", (ROOT / "meson.build").read_text())

    def test_links_lead_somewhere(self):
        for path, text in PAGES.items():
            for target, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", text):
                file = (path.parent / target).resolve() if target else path
                self.assertTrue(file.exists(), f"{path}: {target}")
                headings = [
                    re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-")
                    for heading in re.findall(r"^#+ (.*)", PAGES.get(file, ""), re.M)
                ]
                self.assertIn(anchor, ["", *headings], path)


unittest.main()
