"""Checks every state of bank.pml with Spin, as it stands and with each part taken out."""

import pathlib
import re
import subprocess
import tempfile
import unittest

MODEL = pathlib.Path(__file__).resolve().with_name("bank.pml")


def verify(*defines):
    """Returns the verifier's report. Its exit status is 0 whatever it finds."""
    with tempfile.TemporaryDirectory() as folder:
        def run(*command):
            return subprocess.run(
                command, cwd=folder, stdout=subprocess.PIPE, text=True, check=True).stdout

        run("spin", *defines, "-a", MODEL)
        run("gcc", "-w", "-DSAFETY", "-o", "pan", "pan.c")
        return run("./pan", "-w21")


class Model(unittest.TestCase):
    def test_the_protocol_has_no_violation(self):
        report = verify()
        self.assertRegex(report, r"errors: 0\n")
        self.assertNotRegex(report, "depth too small|not completed|out of memory")
        # Only the processor's endless loop leaves a statement unreached: its end.
        self.assertEqual(re.findall(r'state \d+, "(.*)"', report), ["-end-"], report)

    def test_every_part_is_needed(self):
        for part in ["MEMBARRIER", "BUSY", "HINT_CHECK", "RECHECK", "HOLD", "WRITER_FENCE",
                     "PAUSE"]:
            with self.subTest(part):
                report = verify("-DNO_" + part)
                self.assertIn("pan:1: assertion violated", report)
                self.assertRegex(report, r"errors: 1\n")


if __name__ == "__main__":
    unittest.main()
