"""Checks what the benchmark makes of its measurements."""

import sys
import tempfile
import unittest
from pathlib import Path

sys.path.insert(0, str(Path(__file__).parents[1] / "bench"))
import publish
import raw_results
import report

PEAK = 4.8e12


def cell(work="add", group="grid", log2=10, **outcomes):
    where = {"group": group, "work": work, "dtype": "f32", "log2": log2, "buffers": "reused", "threads": 0}
    return where | {"bytes": 12 << log2, "outcomes": outcomes}


def verdict(shares_of_peak, log2=28):
    times = {who: (12 << log2) / (share * PEAK) for who, share in shares_of_peak.items()}
    return report.slow_card(report.cells_of([cell(log2=log2, plain=times)]), PEAK)


class Pairings(unittest.TestCase):
    def test_each_sets_its_own_modes_against_each_other(self):
        plain, replay = {"gpuvec": 2, "CUB": 6, "JAX": 40}, {"gpuvec": 4, "CUB": 1}
        found = report.Cell(**cell(plain=plain, replay=replay, interpreter={"gpuvec": 8}))
        self.assertEqual(found.ratios(report.PLAIN), {"CUB": 3, "JAX": 20})
        self.assertEqual(found.ratios(report.REPLAY), {"CUB": 0.25})
        self.assertEqual(found.ratios(report.PLAIN_AGAINST_ANY), {"CUB": 3, "JAX": 20, "CUB replayed": 0.5})
        self.assertEqual(found.ratio(report.INTERPRETER), 0.75)

    def test_our_own_failure_gives_no_ratio(self):
        found = report.Cell(**cell(plain={"gpuvec": "it gave a wrong answer", "CUB": 6}))
        self.assertIsNone(found.ratio(report.PLAIN))
        self.assertEqual(found.failures(), ["grid:add f32 2^10, gpuvec, plain: it gave a wrong answer"])


class SlowCard(unittest.TestCase):
    def test_is_reported_when_every_peer_is_slow(self):
        self.assertIn("56% of the peak", verdict({"gpuvec": 0.6, "CUB": 0.39, "PyTorch eager": 0.56}))

    def test_is_not_blamed_for_a_slow_library(self):
        self.assertEqual(verdict({"gpuvec": 0.3, "CUB": 0.9}), "")

    def test_is_not_blamed_for_one_slow_peer(self):
        self.assertEqual(verdict({"gpuvec": 0.9, "CUB": 0.9, "CuPy": 0.3}), "")

    def test_is_not_judged_by_short_calls(self):
        self.assertEqual(verdict({"gpuvec": 0.01, "CUB": 0.01}, log2=10), "")


def line(row, ratio, problems=("", "")):
    """As against.c prints it: the ratio is the second library's time over the first's."""
    return {
        "row": row,
        "dtype": "f32",
        "log2": 10,
        "seconds": [1e-6, ratio * 1e-6],
        "ratio": ratio,
        "problems": problems,
    }


class RaceBetweenBuilds(unittest.TestCase):
    def test_a_faster_build_is_above_one_in_both_orders(self):
        (found,) = report.compare("g", [line("add", 2)], [line("add", 0.5)])
        self.assertEqual(found["ratios"], [2, 2])
        self.assertAlmostEqual(found["seconds"][1] / found["seconds"][0], 2)

    def test_the_gain_of_being_loaded_first_cancels(self):
        table = report.comparison_table(report.compare("g", [line("add", 1.25)], [line("add", 1.25)]))
        self.assertIn("1.000 (1.250 0.800) noisy", table)

    def test_the_summary_has_the_lowest_and_the_mean(self):
        found = report.compare("g", [line("add", 8), line("exp", 0.5)], [line("add", 0.125), line("exp", 2)])
        _, add, exp, lowest, mean = report.comparison_table(found).splitlines()
        self.assertEqual((add.endswith("slower"), exp.endswith("slower")), (False, True))
        self.assertEqual(lowest, "Lowest: 0.500, g:exp f32 2^10")
        self.assertEqual(mean, "Geometric mean: 2.000 (2 cells)")

    def test_a_row_that_the_other_build_lacks_is_named_and_left_out(self):
        first = [line("add", 2), line("sort", 0, ["", "it has no gv_sort"])]
        second = [line("add", 0.5), line("sort", 0, ["it has no gv_sort", ""])]
        found = report.compare("g", first, second)
        self.assertEqual([each["has_failed"] for each in found], [False, False])
        table = report.comparison_table(found)
        self.assertIn("the other build cannot run it: it has no gv_sort", table)
        self.assertIn("2.000 (1 cells)\nNot compared: 1 of 2 cells", table)

    def test_our_own_problem_in_either_order_is_a_failure(self):
        (found,) = report.compare("g", [line("add", 1)], [line("add", 0, ["", "it gave a wrong answer"])])
        self.assertEqual((found["has_failed"], found["ratios"]), (True, []))
        self.assertEqual(found["problem"], "this build cannot run it: it gave a wrong answer")

    def test_only_a_noisy_cell_gives_way_to_a_steadier_repeat(self):
        def cells(*ratios):
            return report.compare("g", list(map(line, "abc", ratios)), [line(row, 1) for row in "abc"])

        kept = report.steadier(cells(4, 1.2, 1.02), cells(0.99, 2, 1))
        self.assertEqual([each["ratios"][0] for each in kept], [0.99, 1.2, 1.02])

    def test_one_order_alone_gives_no_ratio(self):
        (found,) = report.compare("g", [line("add", 2)], [])
        self.assertEqual((found["has_failed"], found["ratios"]), (True, []))


def figure(value, unit="µs", who=report.OURS, label="median"):
    return {"group": "stalls", "row": "add", "who": who, "label": label, "value": value, "unit": unit}


class Stalls(unittest.TestCase):
    def test_amounts_have_their_units(self):
        figures = [figure(3456.7), figure(0.01234, "ms"), figure(12.5, "% of card"), figure(0, "yes/no"), figure(None)]
        self.assertEqual(list(map(report.amount, figures)), ["3457 µs", "0.0123 ms", "12.5% of card", "no", "failed"])

    def test_both_builds_share_a_line(self):
        _, row = report.figure_table([figure(2000, who=report.OTHER), figure(4)]).splitlines()
        self.assertEqual(row.split(), ["stalls:add", "median", "4", "µs", "2000", "µs"])

    def test_a_figure_of_one_build_stays_in_its_column(self):
        rows = report.figure_rows({"ours": [figure(4)], "other": [figure(None, label="stopped")]})
        self.assertEqual(rows, [["stalls:add", "median", "4 µs", ""], ["stalls:add", "stopped", "", "failed"]])


def run(started, cells=(), figures=(), problems=(), card="NVIDIA H100"):
    devices = [
        {"device": -1, "name": "Xeon", "cpu_threads": 16, "instruction_set": "avx512"},
        {"device": 0, "name": card, "peak_bytes_per_second": PEAK},
    ]
    measured = {"cells": list(cells), "figures": list(figures), "problems": list(problems)}
    return raw_results.new({"version": "1", "devices": devices}) | {"started": started} | measured


def published(*runs):
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        for number, results in enumerate(runs):
            raw_results.write(results, folder / f"{number}.json")
        publish.publish(folder, folder)
        return (folder / "results.md").read_text(encoding="utf-8")


class Publishing(unittest.TestCase):
    def test_the_page_is_what_the_committed_results_give(self):
        with tempfile.TemporaryDirectory() as folder:
            publish.publish(publish.HERE / "results", Path(folder))
            for made in Path(folder).iterdir():
                self.assertEqual(made.read_bytes(), (publish.DOCS / made.name).read_bytes(), "run publish.py")
            self.assertTrue((Path(folder) / "results.md").exists())

    def test_the_grid_has_a_table_for_each_pairing(self):
        page = published(run("1", [cell(plain={"gpuvec": 2, "CUB": 6}, replay={"gpuvec": 0.5, "CUB": 1})]))
        rows = [line for line in page.splitlines() if line.startswith("| add")]
        self.assertEqual(rows, [f"| add | f32 | {words} |" for words in ("3.00", "**0.500** CUB replayed", "2.00")])

    def test_a_later_run_replaces_a_whole_cell_and_no_other(self):
        old = [cell(work, plain={"gpuvec": 1, "CUB": 2, "JAX": 3}) for work in ("add", "exp")]
        page = published(run("2", [cell(plain={"gpuvec": 1, "JAX": 7})]), run("1", old))
        self.assertIn("| add | f32 | 7.00 |\n| exp | f32 | 2.00 |\n", page)

    def test_a_later_run_replaces_a_row_of_stalls_and_keeps_the_other_tables(self):
        first = run("1", [cell(plain={"gpuvec": 1, "CUB": 2})], [figure(None, label="stopped")], ["stalls: it hung"])
        page = published(first, run("2", figures=[figure(4), figure(2000, who=report.OTHER)]))
        self.assertIn("| --- |\n| stalls:add | median | 4 µs |\n\n", page)
        self.assertIn("| add | f32 | 2.00 |", page)
        self.assertNotIn("it hung", page)

    def test_failures_are_listed_and_marked(self):
        cells = [cell(plain={"gpuvec": 1, "CUB": "error 2", "JAX": 9})]
        page = published(run("1", cells, problems=["ops: no time was left"]))
        self.assertIn("| ops: no time was left |\n| grid:add f32 2^10, CUB, plain: error 2 |", page)
        self.assertIn("| add | f32 | 9.00 † |", page)

    def test_the_first_call_the_interpreter_and_the_compiled_kernel_are_apart(self):
        first = cell("chain", "first-call", 20, plain={"gpuvec": 5e-4, "JAX": 0.1}, compiling={"gpuvec": 0.3})
        plain = {"gpuvec": 4e-6, "PyTorch eager": 80e-6, "CUB": 6e-6}
        page = published(run("1", [first, cell("chain", log2=20, plain=plain, interpreter={"gpuvec": 8e-6})]))
        self.assertIn("| chain | 500 | 300000 | JAX 200 |", page)
        self.assertIn("| chain | 2^20 | 8.00 | 10.0 | 0.75 | 4.00 | 20.0 | 1.50 |", page)

    def test_a_work_with_indices_has_its_scratch_and_each_peer(self):
        plain = {"gpuvec": 2e-4, "PyTorch deterministic": 3e-3, "Float atomics": 1e-4}
        on_gpu = cell("scatter-add", "indices", plain=plain, interpreter={"gpuvec": 5e-4})
        on_cpu = cell("gather", "cpu-indices", plain={"gpuvec": 4e-3, "C loop": 3e-3}) | {"threads": 1}
        page = published(run("1", [on_gpu | {"launches": 3, "scratch": 5 << 19}, on_cpu]))
        self.assertIn("| scatter-add | 200 | 3 | 3 | 15.0 | 0.50 | 500 |", page)
        self.assertIn("| Work | µs | C loop |\n| --- | --- | --- |\n| gather | 4000 | 0.75 |", page)

    def test_runs_from_two_cards_are_refused(self):
        with self.assertRaisesRegex(SystemExit, "not NVIDIA H100 and NVIDIA H200"):
            published(run("1", [cell()]), run("2", [cell("exp")], card="NVIDIA H200"))


if __name__ == "__main__":
    unittest.main()
