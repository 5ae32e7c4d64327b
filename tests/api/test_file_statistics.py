"""Runs examples/file_statistics as a user would. usage: test_file_statistics.py PROGRAM"""

import array
import os
import pty
import signal
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path

PROGRAM = os.path.abspath(sys.argv.pop(1))


class FileStatistics(unittest.TestCase):
    def setUp(self):
        folder = tempfile.TemporaryDirectory()
        self.addCleanup(folder.cleanup)
        self.folder = Path(folder.name)

    def run_program(self, *arguments):
        return subprocess.run([PROGRAM, *arguments], cwd=self.folder, capture_output=True, text=True, check=False)

    def test_statistics_and_scaled_copy(self):
        values = array.array("h", [10, 30] * 3_000_000)
        (self.folder / "in").write_bytes(values.tobytes())
        done = self.run_program("i16", "in", "out")
        self.assertEqual((done.returncode, done.stderr), (0, ""))
        self.assertEqual(done.stdout, "values 6000000\nmin 10\nmax 30 at 1\nmean 20\nstd 10\n")
        self.assertTrue((self.folder / "out").read_bytes() == array.array("f", [-1, 1] * 3_000_000).tobytes())

    def test_output_may_replace_the_input(self):
        (self.folder / "in").write_bytes(array.array("d", [5, 5]).tobytes())
        self.assertEqual(self.run_program("f64", "in", "in").returncode, 0)
        self.assertEqual((self.folder / "in").read_bytes(), bytes(8))

    def test_bad_files_are_named(self):
        for name, size in ("ragged", 10), ("empty", 0), ("good", 8):
            (self.folder / name).write_bytes(bytes(size))
        os.mkfifo(self.folder / "pipe")
        for arguments, status, phrase in [
            (["f32", "missing"], 1, "missing: No such file"),
            (["f32", "ragged"], 1, "its 10 bytes are not a whole number of 4-byte f32 values"),
            (["f32", "empty"], 1, "it is empty"),
            (["f32", "."], 1, "not a regular file"),
            (["f32", "good", "nowhere/out"], 1, "nowhere/out: No such file"),
            (["f32", "good", "pipe"], 1, "pipe: it is not a regular file"),
            (["float", "good"], 2, "usage:"),
            ([], 2, "usage:"),
        ]:
            done = self.run_program(*arguments)
            self.assertEqual(done.returncode, status, arguments)
            self.assertIn(phrase, done.stderr)

    def test_lost_statistics_are_a_failure(self):
        (self.folder / "in").write_bytes(bytes(8))
        with open("/dev/full", "wb") as full:
            done = subprocess.run(
                [PROGRAM, "f32", "in"], cwd=self.folder, stdout=full, stderr=subprocess.PIPE, text=True, check=False
            )
        self.assertEqual(done.returncode, 1)
        self.assertIn("standard output: No space", done.stderr)

    def test_a_terminal_gets_a_bar_and_ctrl_c_leaves_the_old_output(self):
        with open(self.folder / "in", "wb") as sparse:
            sparse.truncate(1 << 34)
        (self.folder / "out").write_text("old")
        ours, theirs = pty.openpty()
        with subprocess.Popen([PROGRAM, "f32", "in", "out"], cwd=self.folder, stderr=theirs) as process:
            os.close(theirs)
            shown = b""
            while b"%" not in shown:
                shown += os.read(ours, 4096)
            process.send_signal(signal.SIGINT)
            while b"written" not in shown:
                shown += os.read(ours, 4096)
        os.close(ours)
        self.assertRegex(shown, rb"reading +\[ +\] +0%")
        self.assertEqual(process.returncode, 130)
        self.assertEqual(sorted(path.name for path in self.folder.iterdir()), ["in", "out"])
        self.assertEqual((self.folder / "out").read_text(), "old")


unittest.main()
