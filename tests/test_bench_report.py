"""Checks when the benchmark distrusts the card."""

import sys
import unittest
from pathlib import Path

sys.path.insert(0, str(Path(__file__).parent / "bench"))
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


if __name__ == "__main__":
    unittest.main()
