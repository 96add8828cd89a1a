"""Reads pipelines' traces with Perfetto. The arguments are the parallel gzip and the fixture."""

import collections
import pathlib
import random
import subprocess
import sys
import tempfile
import unittest

import perfetto

GZIP, FIXTURE = sys.argv.pop(1), sys.argv.pop(1)


def tally(items, *keys):
    return collections.Counter(tuple(item[key] for key in keys) for item in items)


class Viewer(unittest.TestCase):
    @classmethod
    def setUpClass(cls):
        cls.viewer = cls.enterClassContext(perfetto.viewer())

    def read(self, text):
        model = self.viewer.read(text)
        self.assertEqual(model["warnings"], [])
        return model

    def test_the_parallel_gzip(self):
        folder = pathlib.Path(self.enterContext(tempfile.TemporaryDirectory()))
        trace, packed = folder / "trace.json", folder / "out.gz"
        subprocess.check_output([GZIP, "--trace", trace, "/dev/stdin", packed],
                                input=random.Random(1).randbytes(3_000_000))
        model, blocks = self.read(trace.read_text()), 12

        slices = tally(model["slices"], "thread", "name")
        workers = slices["worker", "compress (open)"]
        self.assertEqual(slices, {
            ("reader", "read"): blocks, ("worker", "compress"): blocks, ("writer", "write"): blocks,
            ("worker", "compress (open)"): workers, ("worker", "compress (close)"): workers,
            ("writer", "write (close)"): 1})
        self.assertEqual(tally(model["flows"], "name", "from", "to"), {
            ("blocks", "read", "compress"): blocks, ("members", "compress", "write"): blocks})
        written = model["counters"]["bytes written"]
        self.assertEqual((len(written), written[-1]), (blocks, packed.stat().st_size))

    def test_every_consumer_gets_an_arrow(self):
        model = self.read(subprocess.check_output(FIXTURE, text=True))
        self.assertEqual(tally(model["flows"], "name", "from", "to"), {
            ("in", "in", "left"): 2, ("in", "in", "right"): 2, ("l", "left", "join"): 2,
            ("r", "right", "join"): 2, ("loop", "join", "join"): 1})
        self.assertEqual(tally(model["slices"], "name", "duration", "parent"), {
            ("in", 2, None): 2, **{(node, 10000, None): 2 for node in ("left", "right", "join")}})
        self.assertEqual(tally(model["async"], "name", "duration"), {("join (close)", 5000): 1})


if __name__ == "__main__":
    unittest.main()
