#!/usr/bin/env python3
"""Two machines record the same samples alike, and each loads the other's snapshot whole.

Usage: exchange.py OWN_PROGRAMS OTHER_PROGRAMS EMULATOR...
"""
import json
import subprocess
import sys
import tempfile
import unittest

OWN, OTHER = [sys.argv[1]], [*sys.argv[3:], sys.argv[2]]


def run(machine, program, *arguments):
    return subprocess.check_output([*machine[:-1], f"{machine[-1]}/{program}", *arguments])


class Exchange(unittest.TestCase):
    def assert_passes(self, writer, reader):
        written = run(writer, "load-sample")
        with tempfile.NamedTemporaryFile(suffix=".json") as file:
            file.write(written)
            file.flush()
            self.assertEqual(run(reader, "load-convert", file.name), written)

    def test_to_the_other(self):
        self.assert_passes(OWN, OTHER)

    def test_from_the_other(self):
        self.assert_passes(OTHER, OWN)

    def test_both_have_the_same_figures(self):
        own, other = (json.loads(run(each, "load-sample"))["stats"] for each in (OWN, OTHER))
        self.assertGreater(len(own), 10)
        self.assertEqual(own, other)


if __name__ == "__main__":
    unittest.main(argv=sys.argv[:1])
