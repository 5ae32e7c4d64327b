"""Checks which architectures get machine code and PTX, for each toolkit and host."""

import subprocess
import sys
import tempfile
import unittest
from pathlib import Path

SCRIPT = Path(__file__).resolve().parents[2] / "tools/architectures.py"
# What `nvcc --list-gpu-arch` names, in its order.
TOOLKITS = {
    "12.0": "50 52 53 60 61 62 70 72 75 80 86 87 89 90",
    "12.8": "50 52 53 60 61 62 70 72 75 80 86 87 89 90 100 101 120",
    "13.0": "75 80 86 87 88 89 90 100 110 103 120 121",
}


def choose(toolkit, cpu_family, *wanted):
    with tempfile.TemporaryDirectory() as folder:
        nvcc = Path(folder, "nvcc")
        nvcc.write_text(f"#!/bin/sh\nprintf 'compute_%s\\n' {TOOLKITS[toolkit]}\n")
        nvcc.chmod(0o755)
        done = subprocess.run([sys.executable, SCRIPT, nvcc, cpu_family, *wanted], capture_output=True, text=True)
    return done.stdout.splitlines() if done.returncode == 0 else done.stderr


class Architectures(unittest.TestCase):
    def test_the_default_has_the_oldest_and_the_newest_ptx(self):
        self.assertEqual(choose("12.0", "x86_64"), ["75 80 90", "75 90"])
        self.assertEqual(choose("12.8", "x86_64"), ["75 80 90 100 120", "75 120"])
        self.assertEqual(choose("13.0", "x86_64"), ["75 80 90 100 120", "75 120"])

    def test_jetsons_have_code_on_aarch64(self):
        self.assertEqual(choose("12.0", "aarch64"), ["75 80 87 90", "75 90"])
        self.assertEqual(choose("12.8", "aarch64"), ["75 80 87 90 100 101 120", "75 120"])
        self.assertEqual(choose("13.0", "aarch64"), ["75 80 87 90 100 110 120", "75 120"])

    def test_a_list_has_the_ptx_of_its_oldest_entry(self):
        self.assertEqual(choose("13.0", "x86_64", "75"), ["75", "75"])
        self.assertEqual(choose("13.0", "aarch64", "100", "SM_90", "8.6", "90"), ["86 90 100", "86"])

    def test_a_wrong_entry_is_named_beside_the_right_ones(self):
        for word in ["70", "100", "hopper", ""]:
            self.assertRegex(choose("12.0", "x86_64", "90", word), f'gpu_arch has "{word}".*: 75 80 86 87 89 90\n')


if __name__ == "__main__":
    unittest.main()
