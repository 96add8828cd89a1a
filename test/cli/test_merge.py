import json
import random
import re
import unittest
from pathlib import Path

from command import CommandTest, by_key


def every_kind(generator):
    def samples(least, most):
        return " ".join(str(generator.randint(least, most)) for _ in range(20))

    def reals(least, most):
        return " ".join(str(generator.uniform(least, most)) for _ in range(20))

    return [
        f"real_counter joules {reals(-1e11, 1e11)}",
        f"real_avg reward decimals=18 {reals(-9, 9)}",
        f"real_stddev loss decimals=9 unit=ms {reals(-9e9, 9e9)}",
        f"real_histogram score {reals(0, 1)}",
        f"real_histogram wait real_bounds=0.005,0.25,1e12 {reals(0, 1)}",
        f"counter counter {samples(-2**57, 2**57)}",
        f"counter counter label=x {samples(0, 9)}",
        f"gauge gauge range {samples(-2**63, 2**63 - 1)}",
        f"real_gauge real range {generator.random()} {generator.random()}",
        f"avg avg {samples(2**62, 2**63 - 1)}",
        f"stddev stddev unit=ns {samples(-2**63, 2**63 - 1)}",
        f"histogram automatic {samples(0, 2**62)}",
        f"histogram bounded bounds=10,20,50 {samples(0, 99)}",
        f"detailed detailed details=a,b 0:{generator.randrange(99)} 1:5 7:1",
        f"region region {samples(0, 2**40)}",
        f"timer outer/inner {samples(1, 2**40)}",
        f"counter only/{generator.random()} 1",
    ]


class Merge(CommandTest):
    def test_real_figures_add_up_exactly_and_need_the_same_decimals(self):
        tenth = self.record("tenth", "real_counter joules 0.1")
        self.assertIn('"value":0.3,', self.output("merge", tenth, tenth, tenth))
        coarse = self.record("coarse", "real_counter joules decimals=2 0.1")
        self.assertIn("'joules' has 6 decimals in tenth, but 2 in coarse",
                      self.refusal("merge", tenth, coarse))

    def test_real_figures_survive_a_tool_that_keeps_doubles(self):
        name = self.record("run", *every_kind(random.Random(2))[:5], "real_avg tiny 1e-6 0.1")
        shown = self.output("show", "-f", "json", name)
        for spell in repr, "{:.17g}".format, "{:.16E}".format:
            saved = re.sub(r"(?<=[:,[])-?\d+\.\d+(?=[],}])", lambda x: spell(float(x[0])), shown)
            self.assertNotEqual(saved, shown)
            self.assertEqual(self.output("show", "-f", "json", "-", input=saved), shown)

    def test_merging_runs_equals_recording_them_in_one(self):
        generator = random.Random(1)
        runs = [every_kind(generator) for _ in range(3)]
        files = [self.record(f"run{i}", *run) for i, run in enumerate(runs)]
        expected = by_key(Path(self.record("one", *sum(runs, []))).read_text())
        for key in "timer/outer", "timer/outer/inner":
            expected[key]["parallel"] = True
        merged = self.output("merge", *files)
        self.assertEqual(by_key(merged), expected)
        self.assertEqual(self.output("merge", "-", files[2],
                                     input=self.output("merge", *files[:2])), merged)
        self.assertEqual(self.output("merge", files[0]), Path(files[0]).read_text())

    def test_details_are_matched_by_name(self):
        self.record("a", "detailed e details=x,y 0:1 1:20")
        self.record("b", "detailed e details=z,x 0:300 1:4000")
        details = by_key(self.output("merge", "a", "b"))["e"]["details"]
        self.assertEqual({each["name"]: each["value"] for each in details},
                         {"x": 4001, "y": 20, "z": 300})

    def test_the_interval_spans_those_of_the_files(self):
        for name, time, interval, reset in ("a", 1000, 300, True), ("b", 900, 500, False):
            Path(name).write_text(json.dumps({
                "format": "statreg", "version": 1, "time_ns": time, "interval_ns": interval,
                "reset": reset, "stats": []}))
        merged = json.loads(self.output("merge", "a", "b"))
        self.assertEqual([merged[name] for name in ("time_ns", "interval_ns", "reset")],
                         [1000, 600, False])

    def test_gauges_combine_as_asked(self):
        for name, value in ("a", -9), ("b", -1), ("c", -4):
            self.record(name, f"gauge whole {value}", f"real_gauge real {value / 2}")
        for options, expected in {"": [-4, -2], "-g sum": [-14, -7], "-g min": [-9, -4.5],
                                  "-g max": [-1, -0.5], "-g max:r* -g sum": [-14, -0.5],
                                  "-g min:* -g last:whole": [-4, -4.5]}.items():
            stats = by_key(self.output("merge", *options.split(), "a", "b", "c"))
            self.assertEqual([stats["whole"]["value"], stats["real"]["value"]], expected, options)

    def test_a_pattern_of_gauges_excludes_nothing(self):
        self.record("a", "gauge !x 1", "gauge y 1")
        stats = by_key(self.output("merge", "-g", "sum:!x", "a", "a"))
        self.assertEqual([stats["!x"]["value"], stats["y"]["value"]], [2, 1])

    def test_an_unknown_extreme_stays_unknown_until_a_sample_passes_its_bound(self):
        self.forget_max(self.record("a", "stddev passed 1 2 7", "stddev under 1 2 7"))
        self.record("b", "stddev passed 8", "stddev under 6")
        stats = by_key(self.output("merge", "a", "b"))
        self.assertEqual([stats["passed"]["max"], stats["under"].get("max")], [8, None])

    def test_a_mismatch_names_the_key_and_both_files(self):
        self.record("between", "counter other 1")
        for one, another, *cause in (
            ("counter x 1", "avg x 1", "kind"),
            ("gauge x 1", "real_gauge x 1", "kind"),
            ("histogram x bounds=1,2 1", "histogram x bounds=1,3 1", "buckets"),
            ("histogram x 1", "histogram x bounds=1,3 1", "buckets"),
            ("gauge x 1", "gauge x range 1", "range"),
            ("avg x unit=ms 1", "avg x unit=ns 1", "unit", "'ms'", "'ns'"),
            ("avg x unit=ms 1", "avg x 1", "unit"),
            ("avg x 1", "counter x/sum 1", "'x/sum'"),
        ):
            self.record("one.json", one, "counter fine 1")
            self.record("another.json", another, "counter fine 1")
            for files in (["one.json", "between", "another.json"],
                          ["another.json", "between", "one.json"]):
                message = self.refusal("merge", *files)
                for part in "'x'", "one.json", "another.json", *cause:
                    self.assertIn(part, message)
                self.assertEqual(by_key(self.output("merge", "-k", "!x*", *files))["fine"]["value"],
                                 2)

    def test_only_the_first_of_many_mismatches_are_named(self):
        for kind in "counter", "avg":
            self.record(kind, *(f"{kind} key{i} 1" for i in range(50)))
        lines = self.refusal("merge", "counter", "avg").splitlines()
        self.assertEqual(lines[10:], ["statreg: more stats do not match"])


if __name__ == "__main__":
    unittest.main()
