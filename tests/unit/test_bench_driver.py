"""Checks how the benchmark chooses its rows, and takes turns, and that whatever goes wrong ends alone."""

import contextlib
import io
import itertools
import json
import math
import os
import sys
import tempfile
import unittest
from collections import Counter
from pathlib import Path
from unittest import mock

sys.path.insert(0, str(Path(__file__).parents[1] / "bench"))
import driver
import selection
import timing
from timing import Contender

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
        self.assertEqual(run("echo {}; echo a warning >&2; echo a notice; echo {}"), ([{}, {}], ""))

    def test_that_fails_keeps_its_whole_lines_and_says_why(self):
        found = run("echo {}; printf '{'; echo no memory >&2; exit 3")
        self.assertEqual(found, ([{}], "it ended with status 3 (no memory)"))

    def test_that_is_killed_names_the_signal(self):
        self.assertEqual(run("kill -9 $$"), ([], "it ended with signal 9"))

    def test_that_hangs_is_stopped(self):
        self.assertEqual(run("sleep 600", 0.1), ([], "it was stopped after 0.1 s"))

    def test_is_not_held_up_by_a_process_that_it_leaves(self):
        self.assertEqual(run("sleep 600 & echo {}"), ([{}], ""))


CELL = {"work": "add", "dtype": "f32", "log2": 10, "buffers": "reused", "bytes": 1, "outcomes": {}}
MACHINE = {"version": "1", "devices": [{"device": -1, "name": "Xeon", "cpu_threads": 4}]}


class WholeRun(unittest.TestCase):
    def written(self, scripts, end=math.inf):
        """Each group is a shell script, in which `cell` prints a cell with the threads that it was given."""
        line = json.dumps(CELL | {"threads": "%d"}).replace('"%d"', "%d")
        start = f"cell() {{ printf '{line}\\n' ${{GV_CPU_THREADS:-0}}; }}; "
        with (
            tempfile.TemporaryDirectory() as folder,
            mock.patch.dict(os.environ, {"GV_CPU_THREADS": ""}),
            mock.patch.object(driver, "command_for", lambda group, _: ["sh", "-c", start + scripts[group]]),
            mock.patch.object(driver, "throttling", lambda: ""),
            contextlib.redirect_stderr(io.StringIO()),
        ):
            output = Path(folder) / "run.json"
            driver.measure({group: [] for group in scripts}, driver.Builds(output, None), MACHINE, output, end)
            return json.loads(output.read_text())

    def test_a_cpu_group_runs_on_one_thread_and_on_all(self):
        results = self.written({"cpu-grid": '[ "$OPENBLAS_NUM_THREADS" = "$GV_CPU_THREADS" ] && cell'})
        self.assertEqual(([cell["threads"] for cell in results["cells"]], results["problems"]), ([1, 4], []))

    def test_a_group_that_fails_keeps_its_cells_and_the_next_one_runs(self):
        results = self.written({"grid": "cell; echo no /home/me/kernel.py >&2; exit 1", "ops": "cell"})
        self.assertEqual([cell["group"] for cell in results["cells"]], ["grid", "ops"])
        self.assertEqual(results["problems"], ["grid: it ended with status 1 (no kernel.py)"])

    def test_a_group_that_the_time_limit_leaves_out_is_named(self):
        results = self.written({"ops": "cell"}, end=0)
        self.assertEqual((results["cells"], results["problems"]), ([], ["ops: no time was left"]))


class Turns(unittest.TestCase):
    def test_each_contender_takes_each_place_and_follows_each_other_equally_often(self):
        for count in range(2, 14):
            orders = [timing.turn_order(number, count) for number in range(2 * count)]
            places = Counter(pair for order in orders for pair in enumerate(order))
            neighbours = Counter(pair for order in orders for pair in itertools.pairwise(order))
            self.assertEqual(places, dict.fromkeys(itertools.product(range(count), repeat=2), 2))
            self.assertEqual(neighbours, dict.fromkeys(itertools.permutations(range(count), 2), 2))

    def test_a_slow_wait_is_a_small_part_of_a_round(self):
        call, wait = 50e-6, 400e-6
        pace = timing.pace_of(call + wait, call + wait / 20, 20)
        self.assertLess(wait / (pace.calls * call), 0.04)


class Racing(unittest.TestCase):
    """The clock is a fake, which each loop moves on."""

    def setUp(self):
        self.now, self.race = 0.0, timing.Race(lambda: None, "add", "f32", 10, 1)

    def enter(self, contender, seconds, is_right=True, calls_before_failing=math.inf):
        def loop(calls):
            nonlocal calls_before_failing
            self.now += calls * seconds
            calls_before_failing -= calls
            if calls_before_failing < 0:
                raise MemoryError("no room\nand much advice")

        self.race.enter(contender, lambda: loop, lambda _: is_right)

    def outcomes(self):
        with mock.patch("time.perf_counter", lambda: self.now), contextlib.redirect_stdout(io.StringIO()) as output:
            self.race.run(3)
        return json.loads(output.getvalue())["outcomes"]

    def test_the_fastest_idiom_of_each_mode_counts(self):
        for idiom, seconds in enumerate([9e-6, 3e-6, 4e-6]):
            self.enter(Contender("peer", idiom=idiom), seconds)
        self.enter(Contender("peer", "replay"), 8e-6)
        self.assertEqual(self.outcomes(), {"plain": {"peer": 3e-6}, "replay": {"peer": 8e-6}})

    def test_a_contender_that_fails_has_a_reason_and_the_others_have_times(self):
        self.enter(Contender("wrong"), 1e-6, is_right=False)
        self.enter(Contender("late"), 1e-6, calls_before_failing=3000)
        self.race.enter(Contender("unmade"), lambda: 1 / 0, bool)
        self.race.enter(Contender("absent"), lambda: None, bool)
        self.enter(Contender("sound"), 2e-6)
        reasons = {"wrong": "it gave a wrong answer", "late": "MemoryError: no room"}
        reasons["unmade"] = "ZeroDivisionError: division by zero"
        self.assertEqual(self.outcomes(), {"plain": {"sound": 2e-6, **reasons}})

    def test_a_failed_idiom_is_not_hidden_by_one_that_works(self):
        self.enter(Contender("peer"), 2e-6)
        self.enter(Contender("peer", idiom=1), 1e-6, is_right=False)
        self.assertEqual(self.outcomes(), {"plain": {"peer": 2e-6, "peer, idiom 1": "it gave a wrong answer"}})


if __name__ == "__main__":
    unittest.main()
