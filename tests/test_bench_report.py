"""Checks what the benchmark makes of its measurements."""

import sys
import tempfile
import unittest
from pathlib import Path

sys.path.insert(0, str(Path(__file__).parent / "bench"))
import publish
import report

PEAK = 4.8e12


def verdict(shares_of_peak, log2=28):
    moved = 12 << log2
    cell = {"group": "grid", "work": "add", "dtype": "f32", "log2": log2, "buffers": "reused", "bytes": moved}
    timings = [{**cell, "who": who, "seconds": moved / (share * PEAK)} for who, share in shares_of_peak.items()]
    return report.slow_card(report.cells_of(timings), PEAK)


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


class Publishing(unittest.TestCase):
    def published(self, former, timings=(), figures=()):
        devices = [
            {"device": -1, "name": "Xeon"},
            {"device": 0, "name": "NVIDIA H100 80GB", "peak_bytes_per_second": PEAK},
        ]
        results = {"machine": {"devices": devices}, "problems": [], "timings": timings, "figures": figures}
        with tempfile.TemporaryDirectory() as docs:
            (Path(docs) / "results.md").write_text(former)
            publish.publish([results], Path(docs))
            return (Path(docs) / "results.md").read_text()

    def test_stalls_alone_replace_only_their_table(self):
        former = "# Results\n\n## Plans\n\nkept\n"
        once = self.published(former, figures=[figure(7)])
        twice = self.published(once, figures=[figure(4), figure(2000, who=report.OTHER)])
        self.assertTrue(twice.startswith(f"{former}\n## Stalls and cliffs\n"))
        self.assertTrue(
            twice.endswith("| Row | Figure | H100 |\n| --- | --- | --- |\n| stalls:add | median | 4 µs |\n")
        )
        self.assertEqual(twice, once.replace("7 µs", "4 µs"))

    def test_a_run_without_stalls_keeps_their_table(self):
        cell = {"group": "grid", "work": "add", "dtype": "f32", "buffers": "reused", "bytes": 1, "seconds": 1}
        timings = [cell | {"log2": log2, "who": who} for log2 in (10, 28) for who in [report.OURS, *publish.COLOURS]]
        page = self.published("outdated\n\n## Stalls and cliffs\n\nkept\n", timings)
        self.assertNotIn("outdated", page)
        self.assertTrue(page.endswith("|\n\n## Stalls and cliffs\n\nkept\n"))


if __name__ == "__main__":
    unittest.main()
