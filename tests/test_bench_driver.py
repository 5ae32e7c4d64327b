"""Checks how the benchmark chooses its rows, and that one which goes wrong ends alone."""

import contextlib
import io
import os
import sys
import unittest
from pathlib import Path

sys.path.insert(0, str(Path(__file__).parent / "bench"))
import driver
import selection

GRID = driver.KNOWN_ROWS["grid"]


class Selection(unittest.TestCase):
    def test_rows_of_one_group_are_joined(self):
        chosen = selection.groups_in(["ops:exp,log", "cpu", "ops:f32"], driver.GROUPS)
        self.assertEqual(chosen, {"ops": ["exp", "log", "f32"], "cpu": []})

    def test_a_whole_group_includes_its_rows(self):
        for words in (["ops", "ops:exp"], ["ops:exp", "ops"]):
            self.assertEqual(selection.groups_in(words, driver.GROUPS), {"ops": []})

    def test_an_unknown_group_lists_the_groups(self):
        with self.assertRaisesRegex(selection.UnknownName, "no group 'grid'.*elementwise, reductions"):
            selection.groups_in(["grid:add"], driver.AGAINST_GROUPS)

    def test_an_unknown_row_lists_the_rows(self):
        with self.assertRaisesRegex(selection.UnknownName, "no row 'dto'. It has the rows sum, dot$"):
            selection.rows_in("reductions", ["sum", "dto"], ["sum", "dot"])

    def test_an_empty_row_is_not_the_whole_group(self):
        with self.assertRaisesRegex(selection.UnknownName, "no row ''"):
            selection.rows_in("grid", selection.groups_in(["grid:"], driver.GROUPS)["grid"], GRID)

    def test_a_dtype_is_known_only_where_it_narrows(self):
        self.assertEqual(selection.rows_in("grid", ["softmax", "f64"], GRID), ["softmax", "f64"])
        with self.assertRaises(selection.UnknownName):
            selection.rows_in("reductions", ["f64"], ["sum"])

    def test_the_parts_of_the_grid_hold_each_row_once(self):
        rows = [row for part in selection.PARTS["grid"] for row in selection.rows_in("grid", [part], GRID)]
        self.assertCountEqual(rows, GRID)

    def test_a_row_and_its_part_run_it_once(self):
        self.assertEqual(selection.rows_in("grid", ["reversed", "views"], GRID), ["reversed", "misaligned", "step 2"])


def run(script, seconds=60):
    with contextlib.redirect_stderr(io.StringIO()):
        return driver.run_with_limit(["sh", "-c", script], dict(os.environ), seconds)


class OneRow(unittest.TestCase):
    def test_gives_its_figures(self):
        self.assertEqual(run("echo 1; echo a warning >&2; echo 2"), ([1, 2], ""))

    def test_that_fails_keeps_its_whole_lines_and_says_why(self):
        found = run("echo 1; printf '{'; echo no memory >&2; exit 3")
        self.assertEqual(found, ([1], "it ended with status 3 (no memory)"))

    def test_that_is_killed_names_the_signal(self):
        self.assertEqual(run("kill -9 $$"), ([], "it ended with signal 9"))

    def test_that_hangs_is_stopped(self):
        self.assertEqual(run("sleep 600", 0.1), ([], "it was stopped after 0.1 s"))

    def test_is_not_held_up_by_a_process_that_it_leaves(self):
        self.assertEqual(run("sleep 600 & echo 1"), ([1], ""))


if __name__ == "__main__":
    unittest.main()
