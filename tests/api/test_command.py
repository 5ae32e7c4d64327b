"""The gpuvec command, run as a user would. usage: test_command.py PATH_TO_GPUVEC"""

import json
import os
import subprocess
import sys
import unittest

COMMAND = sys.argv.pop(1)


def gpuvec(*arguments, **environment):
    return subprocess.run(
        [COMMAND, *arguments], capture_output=True, encoding="utf-8", env={**os.environ, **environment}, check=False
    )


class Command(unittest.TestCase):
    def test_help_and_version(self):
        self.assertIn("usage: gpuvec", gpuvec("--help").stdout)
        self.assertIn("usage: gpuvec", gpuvec("bench", "-h").stdout)
        self.assertRegex(gpuvec("--version").stdout, r"^gpuvec \d+\.\d+\.\d+\n$")

    def test_usage_errors_name_the_word(self):
        for arguments in (
            ["infos"],
            ["info", "--yaml"],
            ["bench", "--max", "9"],
            ["bench", "--dtype", "i8"],
            ["explain"],
            ["explain", "x = 1", "x:f33"],
            *(["explain", "x = 1", f"x:f32:{shape}"] for shape in ("", "2x", "x2", "-2", "2,3", "1x" * 8 + "1")),
        ):
            done = gpuvec(*arguments)
            self.assertEqual((done.returncode, done.stdout), (2, ""))
            self.assertIn(f"'{arguments[-1]}'", done.stderr)
        self.assertEqual(gpuvec().returncode, 2)

    def test_table_and_json_agree(self):
        table, info = gpuvec("info").stdout, json.loads(gpuvec("info", "--json").stdout)
        self.assertEqual(info["devices"][0]["device"], -1)
        self.assertRegex(table, rf"threads +{info['devices'][0]['cpu_threads']}\n")
        for device in info["devices"]:
            self.assertIn(device["name"], table)

    def test_info_says_why_there_is_no_gpu(self):
        hidden = {"CUDA_VISIBLE_DEVICES": '"\\', "GV_DEVICE": ""}
        info = json.loads(gpuvec("info", "--json", **hidden).stdout)
        self.assertEqual(info["default_device"], "cpu")
        self.assertRegex(info["gpu_problem"], "be used: .*; ")
        self.assertIn(info["gpu_problem"], gpuvec("info", **hidden).stdout)

    def test_a_wrong_device_fails(self):
        info, bench = gpuvec("info", "--json", GV_DEVICE='t"pü\udcff'), gpuvec("bench", GV_DEVICE="tpu")
        self.assertEqual((info.returncode, bench.returncode), (1, 1))
        self.assertIn('t"pü\\xff', json.loads(info.stdout)["default_problem"])
        self.assertIn("write cpu, gpu or gpu:N", bench.stderr)

    def test_explain_shows_types_passes_and_traffic(self):
        source = "secret = a*x / s; y = secret + 12345.5; r = sum(y*k)"
        bindings = ["x:f32", "y:bf16", "a:float", "k:int", "s:f32:1", "r:f64:out"]
        text = gpuvec("explain", source, *bindings).stdout
        for phrase in ("secret: f32, one for each element", "reads x, s", "writes y, r", "1 pass, 6 bytes"):
            self.assertIn(phrase, text)
        cuda = gpuvec("explain", "--cuda", source, *bindings).stdout.removeprefix(text)
        self.assertIn("gvi_div_f32(", cuda)
        self.assertNotRegex(cuda, "secret|12345")

    def test_explain_takes_shapes(self):
        text = gpuvec("explain", "--cuda", "y = x + b", "y:f16", "x:f32:64x4096", "b:f32:4096").stdout
        for phrase in ("y: f16, shape (64, 4096)", "a map over 262144 elements", "1 pass, 1589248 bytes", "flat_map"):
            self.assertIn(phrase, text)
        done = gpuvec("explain", "x += b", "x:f32:64x4096", "b:f32:64")
        self.assertEqual(done.returncode, 1)
        self.assertIn("x has shape (64, 4096), but b has shape (64,)", done.stderr)

    def test_explain_shows_the_single_block_kernel(self):
        text = gpuvec("explain", "--cuda", "x = x - max(x)", "x:f32").stdout
        self.assertIn("__syncthreads", text.split("// Passes 1 to 2 in a single block")[1])

    def test_explain_points_out_f64_work(self):
        self.assertIn("uses f64 in to_f64, sqrt, to_f32,", gpuvec("explain", "y = sqrt(k)", "k:u8", "y:f32").stdout)
        softmax = gpuvec("explain", "x = x / sum(x)", "x:f32").stdout.split("Pass 2")
        self.assertEqual(["uses f64" in text for text in softmax], [True, False])

    def test_the_log_escapes_a_setting(self):
        done = gpuvec("info", GV_CPU_THREADS="4\x1b[0m\n\udcff")
        self.assertIn(r"GV_CPU_THREADS=4\x1b[0m\x0a\xff;", done.stderr)

    def test_explain_reports_a_bad_source(self):
        done = gpuvec("explain", "y = x^2", "x:f32", "y:f32")
        self.assertEqual((done.returncode, done.stdout), (1, ""))
        self.assertIn("write **\n    y = x^2\n         ^", done.stderr)

    def test_bench_refuses_more_than_fits(self):
        done = gpuvec("bench", "--max", "40")
        self.assertEqual((done.returncode, done.stdout), (1, ""))
        self.assertRegex(done.stderr, r"--max 40 needs more .* the most that fits is \d+")

    def test_bench_lists_each_size(self):
        done = gpuvec("bench", "--max", "17", "--dtype", "f64")
        self.assertEqual(done.returncode, 0, done.stderr)
        sizes = [line.split()[0] for line in done.stdout.splitlines() if "2^" in line]
        self.assertEqual(sizes, ["2^10", "2^12", "2^14", "2^16", "2^17"])


if __name__ == "__main__":
    unittest.main()
