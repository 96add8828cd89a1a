"""Reads pipelines' traces with Perfetto. The arguments are the parallel gzip and two fixtures."""

import collections
import pathlib
import random
import subprocess
import sys
import tempfile
import unittest

import perfetto

GZIP, FIXTURE, FRAMES = sys.argv.pop(1), sys.argv.pop(1), sys.argv.pop(1)
DRAW = 'draw "<it>"'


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

    def rows(self, sql):
        return [tuple(row.values()) for row in self.viewer.query(sql)]

    def arguments(self, name, key, value):
        return dict(self.rows(f"""
            select substr(key, 6), coalesce(int_value, real_value, string_value)
            from slice join args using (arg_set_id) where key glob 'args.*' and name = '{name}'
            and extract_arg(arg_set_id, 'args.{key}') = {value!r}"""))

    def test_a_log_of_frames(self):
        folder = pathlib.Path(self.enterContext(tempfile.TemporaryDirectory()))
        subprocess.check_call([FRAMES, folder / "log"])
        self.read((folder / "log.0.json").read_text())

        def follow(timestamp):
            return self.rows(f"""
                select name, dur from slice
                where extract_arg(arg_set_id, 'args.timestamp') = {timestamp} order by ts""")

        with self.subTest("one frame can be followed"):
            detection = [("camera", 2), ("detect (queued)", 0), ("detect", 10000)]
            self.assertEqual(follow(41), detection + [(DRAW, 30000)])
            self.assertEqual(follow(42), detection + [(DRAW, 7940000)])
            self.assertEqual(follow(-5), [("source", 30000), ("sink", 20000)])
            self.assertEqual(follow(41040000), [("clock", 10000)])

        with self.subTest("calls that hang are there, unless paused or of a freed pipeline"):
            hanging = self.rows("""
                select name, extract_arg(arg_set_id, 'args.timestamp') from slice
                where extract_arg(arg_set_id, 'args.unfinished') order by ts""")
            self.assertEqual(hanging, [(DRAW, 42), ("clock", 43)])

        with self.subTest("queued and ready"):
            self.assertEqual(self.arguments("detect (queued)", "timestamp", 42),
                             {"stream": "camera", "length": 2, "timestamp": 42})
            events = self.rows("""
                select name, ts from slice where name glob '* (queued)' or name glob '* (ready)'
                order by ts""")
            self.assertEqual([(name, time - events[0][1]) for name, time in events], [
                ("detect (queued)", 0), ("detect (ready)", 5000),
                ("detect (queued)", 1000000), ("detect (ready)", 1005000)])

        with self.subTest("the topology"):
            self.assertEqual(self.arguments("topology", "id", 1), {
                "pipeline": "p", "id": 1, "streams[0].name": "packets",
                "streams[0].producer": "source", "nodes[0].name": "source",
                "nodes[1].name": "sink", "nodes[1].inputs[0].stream": "packets"})
            topology = self.arguments("topology", "id", 2)
            self.assertEqual(topology["streams[3].producer"], DRAW)
            self.assertNotIn("streams[0].producer", topology)
            self.assertEqual([key for key in topology if key.endswith("back_edge")],
                             ["nodes[2].inputs[0].back_edge"])

        with self.subTest("the profiles"):
            self.assertEqual(self.arguments("profile", "node", "source"), {
                "pipeline": "p", "id": 1, "node": "source", "calls": 2, "dropped": 1, "threads": 1,
                "open_ns": 0, "close_ns": 0, "runtime.count": 1,
                **{f"runtime.{figure}_ns": 30000 for figure in ("mean", "p50", "p99", "max")}})
            draw = self.arguments("profile", "node", DRAW)
            self.assertEqual([draw[f"stream_latencies[{i}].count"] for i in range(4)], [0, 0, 2, 2])
            self.assertEqual(
                [draw[f"{times}.mean_ns"]
                 for times in ("stream_latencies[2]", "input_latency", "output_latency")],
                [30000, 160000, 190000])


if __name__ == "__main__":
    unittest.main()
