"""gpuvec eval, run as a user would, with NumPy on the other side. usage: test_eval_command.py PATH_TO_GPUVEC"""

import itertools
import os
import pty
import resource
import signal
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path

import numpy as np

COMMAND = os.path.abspath(sys.argv.pop(1))


def npy_with(header, data=b""):
    return b"\x93NUMPY\1\0" + len(header).to_bytes(2, "little") + header.encode() + data


class Eval(unittest.TestCase):
    def setUp(self):
        folder = tempfile.TemporaryDirectory()
        self.addCleanup(folder.cleanup)
        os.chdir(folder.name)
        os.environ["GV_CACHE_DIR"] = "none"

    def prints(self, *arguments, **options):
        done = subprocess.run([COMMAND, "eval", *arguments], capture_output=True, text=True, check=False, **options)
        self.assertEqual((done.returncode, done.stderr), (0, ""))
        return done.stdout

    def refuses(self, phrase, *arguments, **options):
        before = {path: path.is_file() and path.read_bytes() for path in Path().iterdir()}
        done = subprocess.run([COMMAND, "eval", *arguments], capture_output=True, text=True, check=False, **options)
        self.assertIn(done.returncode, (1, 2), done.stderr)
        self.assertIn(phrase, done.stderr)
        self.assertEqual(before, {path: path.is_file() and path.read_bytes() for path in Path().iterdir()})

    def test_columns_are_standardised(self):
        x = np.random.default_rng(1).normal(5, 3, (20_000, 7))
        np.save("in.npy", x)
        self.assertEqual(self.prints("y = (x - mean(x, axis=0)) / std(x, axis=0)", "x=in.npy", "y=out.npy"), "")
        np.testing.assert_allclose(np.load("out.npy"), (x - x.mean(axis=0)) / x.std(axis=0), atol=1e-12)

    def test_it_reads_what_numpy_writes_and_the_reverse(self):
        shapes = itertools.cycle([(), (0,), (5,), (2, 3), (2, 0, 3), (2, 3, 4), (1, 2) * 4])
        codes = ["b1", "i1", "i2", "i4", "i8", "u1", "u2", "u4", "u8", "f2", "f4", "f8", "c8", "c16"]
        for code, version, byte_order, order in itertools.product(codes, (1, 2, 3), "<>", "CF"):
            shape = next(shapes)
            x = np.arange(1, np.prod(shape) + 1).reshape(shape) * (1 + 2j if code[0] == "c" else 1)
            x = np.array(x, byte_order + code, order=order)
            with self.subTest((code, version, byte_order, order, shape)), open("in.npy", "wb") as file:
                np.lib.format.write_array(file, x, (version, 0))
                file.flush()
                self.prints("x", "x=in.npy", "result=out.npy")
                np.testing.assert_array_equal(np.load("out.npy"), x.astype(code), strict=True)

    def test_an_old_header_may_leave_the_data_unaligned(self):
        Path("in.npy").write_bytes(
            npy_with('{"shape":(2L,3L),"fortran_order":True,"descr":"<i2"}\n', np.int16([1, 4, 2, 5, 3, 6]).tobytes())
        )
        self.assertEqual(self.prints("x", "x=in.npy"), "1 2 3\n4 5 6\n")

    def test_results_with_no_file_are_printed(self):
        np.save("in.npy", np.float32([[0.1, 2], [3, -4]]))
        source = "t = min(x); a = x[0]; b = t < k; z = complex(t, s); u = u64(-1 + 0 * i8(f)); m = x; n = nan; big = w"
        printed = self.prints(source, "x=in.npy", "t=-", "k=-3", "s=1e-3", "f=true", "w=18446744073709551615")
        lines = [
            "t = -4",
            "a = 0.1 2",
            "b = true",
            "z = -4+0.001j",
            f"u = {2**64 - 1}",
            "m =",
            "0.1 2",
            "3 -4",
            "n = nan",
            f"big = {2**64 - 1}",
        ]
        self.assertEqual(printed.splitlines(), lines)
        self.assertEqual(self.prints("-f", "-", input="\ufeff# a third\r\n1 / 3\r\n"), f"{1 / 3}\n")

    def test_an_output_has_only_its_last_value(self):
        np.save("in.npy", np.int32([[1, 3], [5, 7]]))
        os.chmod("in.npy", 0o600)
        os.symlink("in.npy", "link.npy")
        self.prints("y = x / 2; y = i32(sum(y, axis=0))", "x=in.npy", "y=link.npy")
        np.testing.assert_array_equal(np.load("in.npy"), np.int32([3, 5]), strict=True)
        self.assertEqual(os.stat("in.npy").st_mode & 0o777, 0o600)

    def test_raw_files_have_the_dtype_that_is_given(self):
        Path("ré sumé=1").write_bytes(bytes(range(6)))
        self.prints("y = x.T; z = w", "x:u8:2x3=ré sumé=1", "w:i16=ré sumé=1", "y:f32=out", "z:f16=out.NPY")
        self.assertEqual(np.fromfile("out", np.float32).tolist(), [0, 3, 1, 4, 2, 5])
        np.testing.assert_array_equal(np.load("out.NPY"), np.float16([256, 770, 1284]), strict=True)

    def test_bad_files_are_named(self):
        header = "{'descr': '<f4', 'fortran_order': False, 'shape': (2,)}"
        whole = npy_with(header, bytes(8))
        for phrase, contents in [
            *(("truncated" if cut >= 6 else "not a .npy file", whole[:cut]) for cut in range(len(whole))),
            ("Python objects", np.array([None])),
            ("record array", np.zeros(2, "i4,f4")),
            ("astype", np.array(["text"])),
            ("astype", np.zeros(2, "M8[s]")),
            ("more than 8 axes", np.zeros((1,) * 9)),
            ("longer than", npy_with(header + " " * 10_000, bytes(8))),
            ("version", whole.replace(b"\1\0", b"\4\0")),
            ("more elements", npy_with(header.replace("2,", "4294967296, 4294967296"))),
            ("more elements", npy_with(header.replace("2,", "9" * 30 + ","))),
            *(
                ("not a dictionary", npy_with(header.replace(*edit), bytes(8)))
                for edit in [("2,", "-2,"), ("2,", "1 2"), ("False", "0"), ("}", ""), ("shape", "descr")]
            ),
        ]:
            with self.subTest(contents):
                Path("in.npy").write_bytes(contents) if isinstance(contents, bytes) else np.save("in.npy", contents)
                self.refuses(phrase, "y = x", "x=in.npy", "y=out.npy")

    def test_mistakes_are_named_and_nothing_is_written(self):
        np.save("in.npy", np.arange(2000.0))
        Path("out.npy").write_text("older")
        Path("ragged").write_bytes(bytes(10))
        os.mkfifo("pipe.npy")
        os.symlink("absent.npy", "link.npy")
        for phrase, *arguments in [
            ("needs a source",),
            ("missing: No such file", "-f", "missing"),
            ("not ASCII or UTF-8", "-f", "ragged"),
            ("65536 bytes", "y = 1" + " " * 70_000),
            ("    y = x^2\n         ^", "y = x^2", "x=in.npy", "y=out.npy"),
            ("'x' is neither bound", "y = x", "y=out.npy"),
            ("'z' is given, but", "y = x", "x=in.npy", "z=out.npy"),
            ("given twice", "y = x", "x=in.npy", "x=2"),
            ("never changed", "x += 1", "x=in.npy"),
            ("give it a file", "y = x", "x=in.npy"),
            ("not a binding", "y = x", "in.npy"),
            ("not a dtype", "y = x", "x:float=ragged"),
            ("not a shape", "y = x", "x:u8:2,5=ragged"),
            ("its own dtype", "y = x", "x:f64=in.npy"),
            ("10 bytes are not a whole number of f32", "y = x", "x:f32=ragged"),
            ("in that shape", "y = x", "x:u8:3x3=ragged"),
            ("not a regular file", "y = x", "x=pipe.npy"),
            ("not a regular file", "y = 1", "y=pipe.npy"),
            ("a link to a file that does not exist", "y = 1", "y=link.npy"),
            ("no scalar such as", "y = a", "a:f32=2.5"),
            ("rename that input", "sum(result)", "result=in.npy"),
            ("name a .npy file", "y = 1", "y=2"),
            ("NumPy has no bf16", "z = 1; y = bf16(1)", "z=new.npy", "y=out.npy"),
            ("nowhere/y.npy: No such file", "z = 1; y = 1", "z=out.npy", "y=nowhere/y.npy"),
            ("two outputs", "z = 1; y = 1", "z=new.npy", "y=./new.npy"),
            ("2000 is outside x", "y = x[i32(x) + 1]", "x=in.npy", "y=out.npy"),
        ]:
            with self.subTest(phrase):
                self.refuses(phrase, *arguments)
        self.refuses(
            "too large",
            "y = x",
            "x=in.npy",
            "y=out.npy",
            preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (999, 999)),
        )

    def test_an_output_may_have_any_name(self):
        longest = "n" * 251 + ".npy"
        self.assertEqual(
            self.prints("y = 1; output0 = 3; output1 = 4 \\", f"y={longest}"), "output0 = 3\noutput1 = 4\n"
        )
        self.assertEqual(np.load(longest), 1)

    def test_the_file_that_is_printed_to_is_not_replaced(self):
        Path("log").write_text("older")
        with open("log", "a") as log:
            done = subprocess.run([COMMAND, "eval", "y = 1", "y:f32=/dev/stdout"], stdout=log, stderr=-1, check=False)
        self.assertIn(b"own output", done.stderr)
        self.assertEqual(Path("log").read_text(), "older")

    def test_lost_printing_is_a_failure(self):
        with open("/dev/full", "wb") as full:
            done = subprocess.run(
                [COMMAND, "eval", "y = 1; 2", "y=y.npy"], stdout=full, stderr=subprocess.PIPE, check=False
            )
        self.assertEqual((done.returncode, os.listdir()), (1, []))
        self.assertIn(b"cannot write", done.stderr)

    def test_a_terminal_gets_a_bar_and_ctrl_c_leaves_the_old_output(self):
        with open("in", "wb") as sparse:
            sparse.truncate(1 << 36)
        Path("out.npy").write_text("older")
        ours, theirs = pty.openpty()
        command = [COMMAND, "eval", "std(x)", "x:f32=in", "result=out.npy"]
        with subprocess.Popen(
            command, stderr=theirs, preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL)
        ) as process:
            os.close(theirs)
            shown = b""
            while b"%" not in shown:
                shown += os.read(ours, 4096)
            process.send_signal(signal.SIGINT)
            while b"nothing was written" not in shown:
                shown += os.read(ours, 4096)
        os.close(ours)
        self.assertRegex(shown, rb"\[ +\] +0%")
        self.assertEqual((process.returncode, sorted(os.listdir())), (-signal.SIGINT, ["in", "out.npy"]))
        self.assertEqual(Path("out.npy").read_text(), "older")


unittest.main()
