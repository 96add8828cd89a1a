"""Checks every state of each model with Spin, as it stands and with each part taken out."""

import pathlib
import re
import subprocess
import tempfile
import unittest

MODELS = sorted(pathlib.Path(__file__).resolve().parent.glob("*.pml"))


def verify(model, *defines):
    """Returns what the verifier prints. Its exit status is 0 whatever it finds."""
    with tempfile.TemporaryDirectory() as folder:
        def run(*command):
            return subprocess.run(
                command, cwd=folder, stdout=subprocess.PIPE, text=True, check=True).stdout

        run("spin", *defines, "-a", model)
        run("gcc", "-w", "-DSAFETY", "-o", "pan", "pan.c")
        return run("./pan", "-w22")


def parts_of(model):
    conditions = "\n".join(re.findall(r"^#(?:el)?if.*", model.read_text(), re.MULTILINE))
    return sorted(set(re.findall(r"\bNO_\w+", conditions)))


class Models(unittest.TestCase):
    def test_there_is_one_for_each_protocol(self):
        self.assertEqual([model.stem for model in MODELS], ["cut", "growth", "spill"])

    def test_no_protocol_has_a_violation(self):
        for model in MODELS:
            with self.subTest(model.name):
                output = verify(model)
                self.assertRegex(output, r"errors: 0\n")
                self.assertNotRegex(output, "depth too small|not completed|out of memory")
                # Only an endless loop leaves a statement unreached: its end.
                self.assertLessEqual(set(re.findall(r'state \d+, "(.*)"', output)), {"-end-"})

    def test_every_part_is_needed(self):
        for model in MODELS:
            self.assertTrue(parts_of(model))
            for part in parts_of(model):
                with self.subTest(model.name, part=part):
                    output = verify(model, "-D" + part)
                    self.assertIn("pan:1: assertion violated", output)
                    self.assertRegex(output, r"errors: 1\n")


if __name__ == "__main__":
    unittest.main()
