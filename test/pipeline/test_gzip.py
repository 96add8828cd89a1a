"""Runs the parallel gzip, which is the argument."""

import os
import pathlib
import random
import re
import subprocess
import sys
import tempfile
import unittest

PROGRAM = str(pathlib.Path(sys.argv.pop(1)).resolve())
BLOCK = 256 << 10
# After an error the program exits without joining its threads.
os.environ["TSAN_OPTIONS"] = os.environ.get("TSAN_OPTIONS", "") + " report_thread_leaks=0"


def text(size):
    return random.Random(size).randbytes(size // 2 + 1).hex().encode()[:size]


def gunzip(packed):
    return subprocess.check_output(["gzip", "-dc"], input=packed)


class Gzip(unittest.TestCase):
    def setUp(self):
        self.folder = pathlib.Path(self.enterContext(tempfile.TemporaryDirectory()))
        self.input = self.folder / "in"

    def run_program(self, *arguments, **options):
        return subprocess.run(
            [PROGRAM, *arguments], cwd=self.folder, capture_output=True, timeout=100, **options)

    def compress(self, data):
        self.input.write_bytes(data)
        result = self.run_program("in", "out.gz")
        self.assertEqual((result.returncode, result.stderr), (0, b""))
        self.assertTrue(gunzip((self.folder / "out.gz").read_bytes()) == data)
        return result.stdout.decode()

    def test_gzip_restores_the_input(self):
        for size in 0, 1, BLOCK - 1, BLOCK, BLOCK + 1:
            with self.subTest(size):
                self.compress(text(size))

    def test_data_that_does_not_compress(self):
        self.compress(random.Random(1).randbytes(3 * BLOCK))

    def test_the_report_counts_every_block_and_names_a_bottleneck(self):
        report = self.compress(text(40 * BLOCK + 7))
        rows = re.findall(r"^(\w+) +(\d+) +(\d+) +(\d+) .*%", report, re.MULTILINE)
        self.assertEqual(rows, [(node, "41", "41", "0") for node in ("read", "compress", "write")])
        self.assertRegex(report, r"\nbottleneck: (read|compress|write)\n\Z")

    def test_pipes(self):
        data = text(2 * BLOCK + 5)
        result = self.run_program("/dev/stdin", "/dev/stdout", input=data)
        self.assertTrue(gunzip(result.stdout) == data)
        self.assertIn(b"bottleneck: ", result.stderr)

    def test_bad_paths(self):
        data = text(2 * BLOCK)
        self.input.write_bytes(data)
        (self.folder / "link").symlink_to("in")
        (self.folder / "kept").write_text("kept")
        for arguments, error in [
            (["missing", "kept"], "missing: No such file or directory"),
            (["\x1b[2J", "kept"], "\\u001b[2J: No such file or directory"),
            ([".", "kept"], ".: Is a directory"),
            (["in", "no/out"], "no/out: No such file or directory"),
            (["in", "/dev/full"], "/dev/full: No space left on device"),
            (["in", "link"], "link: one file is named twice"),
            (["--trace", "in", "in", "kept"], "in: one file is named twice"),
            (["--trace", "kept", "in", "kept"], "kept: one file is named twice"),
            (["--trace", "kept", "in", "no/out"], "no/out: No such file or directory"),
            (["--trace", "no/trace", "in", "kept"], "no/trace: No such file or directory"),
            (["--trace", "/dev/full", "in", "out"], "/dev/full: No space left on device"),
        ]:
            with self.subTest(arguments):
                result = self.run_program(*arguments, text=True)
                self.assertEqual((result.returncode, result.stderr), (1, f"pipeline: {error}\n"))
                self.assertTrue(self.input.read_bytes() == data)
                self.assertEqual((self.folder / "kept").read_text(), "kept")

    def test_a_longer_output_is_replaced(self):
        self.compress(text(BLOCK))
        self.compress(b"short")

    def test_usage(self):
        for arguments in [], ["in"], ["a", "b", "c"], ["--fast", "a", "b"], ["a", "b", "--trace"]:
            result = self.run_program(*arguments, text=True)
            self.assertEqual(result.returncode, 2)
            self.assertIn("usage: pipeline [--trace FILE] INPUT OUTPUT", result.stderr)


if __name__ == "__main__":
    unittest.main()
