"""Reads timers and regions back from each format with its real parser. The argument is script.c."""

import csv
import io
import json
import os
import pathlib
import re
import subprocess
import sys
import time
import tempfile
import unittest
from xml.etree import ElementTree

from prometheus_client import parser as text_parser
from prometheus_client.openmetrics import parser as strict_parser

SCRIPT = sys.argv.pop(1)
FLAMEGRAPH = "/usr/share/perl5/Devel/NYTProf/flamegraph.pl"
(TABLE, JSON, PROMETHEUS, OPENMETRICS, CSV, STATSD, DOGSTATSD,
 TIMERS_FLAT, TIMERS_JSON, FOLDED) = range(10)
SECOND = 10**9
FOO = ["{foo", "+2", *["{bar", "+1", "}"] * 5, "}", "+3"]
# Each name, and how a flame graph spells it if it cannot keep it.
ODD_NAMES = {
    'q"uote': None, "back\\slash": None, "=1+1": None, "$[a],b": None,
    "</script>": "(/script)",  # flamegraph.pl's own doing
    "9lives": None, "a/b": None, "100%2F": None, "a{b}": None, "naïve 日本": None, "7": None,
    "new\nline": "new\\nline", "\x1b[31m": "\\u001b[31m", "a;b": "a\\u003bb",
    "phase 2": "phase #2", "v 1.5": "v #1.5", "段\u30002": "段\u3000#2",
}
ODD_SCOPES = [word for name in ODD_NAMES for word in ("{" + name, "+1", "}")]


def written(form, *script, **environment):
    return subprocess.check_output([SCRIPT, *(word.encode() for word in script), f"W{form}"],
                                   env={**os.environ, **environment}).decode()


def timers(*script):
    """Without the wall times, once they are found to span the root."""
    root = json.loads(written(TIMERS_JSON, *script))
    start, end = (int(root["metadata"].pop(edge + "_time_seconds")) for edge in ("start", "end"))
    assert abs(end - time.time()) < 600 and 0 <= end - start <= root["total"] + 1, (start, end)
    return root


def path_of(name):
    return "/" + name.replace("%", "%25").replace("/", "%2F")


class TimersJson(unittest.TestCase):
    def test_nesting(self):
        self.assertEqual(timers(*FOO), {
            "name": "root", "gauges": {}, "metadata": {"timer_format_version": "0.1.0"},
            "total": 10, "count": 1, "self": 3, "children": {
                "foo": {"total": 7, "count": 1, "self": 2, "children": {
                    "bar": {"total": 5, "count": 5, "self": 5}}}}})

    def test_a_reset_leaves_the_root_alone(self):
        root = timers(*FOO, "0", "+4")
        self.assertNotIn("children", root)
        self.assertEqual((root["total"], root["count"], root["self"]), (4, 1, 4))

    def test_an_open_scope_shows_its_time(self):
        self.assertEqual(timers(*FOO, "{open", "+2")["children"]["open"],
                         {"total": 2, "count": 0, "self": 2})

    def test_gauges_need_no_timers(self):
        root = timers("Glevel", "=0", "=1", "=2", "=3", "=4")
        self.assertEqual(root["gauges"], {"level": {"value": 4, "min": 0, "max": 4, "count": 5}})
        self.assertEqual(root["count"], 1)

    def test_odd_names(self):
        root = timers(*ODD_SCOPES, *("M" + name for name in ODD_NAMES))
        self.assertCountEqual(root["children"], ODD_NAMES)
        self.assertEqual(root["gauges"], {})
        self.assertEqual(root["metadata"],
                         {"timer_format_version": "0.1.0", **{name: name for name in ODD_NAMES}})

    def test_the_deepest_path(self):
        sys.setrecursionlimit(20000)
        node, depth = timers("Ttimer" + "/f" * 2000), 0
        while "children" in node:
            node, depth = node["children"]["f"], depth + 1
        self.assertEqual((depth, node["self"]), (2000, 1))


class Tables(unittest.TestCase):
    def test_recursion_counts_once(self):
        rows = written(TIMERS_FLAT, *["{f"] * 10, "+1", *["}"] * 10).splitlines()
        self.assertEqual(re.split("  +", rows[2]),
                         ["f", "1 s", "100.0%", "1 s", "100.0%", "10", "1 s", "1 s"])

    def test_deep_nodes_are_numbered(self):
        rows = written(TABLE, "Ttimer" + "/f" * 2000).splitlines()
        self.assertEqual(rows[-1].split()[:2], ["[2000]", "f"])
        self.assertLess(max(map(len, rows)), 140)

    def test_odd_names_keep_to_their_rows(self):
        for form in TABLE, TIMERS_FLAT:
            text = written(form, *ODD_SCOPES)
            self.assertEqual(len(text.splitlines()), 2 + len(ODD_NAMES))
            self.assertNotRegex(text, "[\0-\t\v-\x1f]")
            self.assertIn("100%2F ", text)


class FlameGraph(unittest.TestCase):
    maxDiff = None

    def frames(self, *script):
        result = subprocess.run(["perl", FLAMEGRAPH], input=written(FOLDED, *script).encode(),
                                capture_output=True, check=True)
        self.assertEqual(result.stderr, b"")
        titles = ElementTree.fromstring(result.stdout).findall(".//{*}title")
        found = [re.fullmatch(r"(.*) \(([\d,]+) samples, [\d.]+%\)", one.text) for one in titles]
        return {match[1]: int(match[2].replace(",", "")) / SECOND for match in found}

    def test_widths_are_totals(self):
        self.assertEqual(self.frames(*FOO), {"all": 10, "root": 10, "foo": 7, "bar": 5})

    def test_odd_names(self):
        self.assertEqual(self.frames(*ODD_SCOPES), {
            "all": len(ODD_NAMES), "root": len(ODD_NAMES),
            **{folded or name: 1 for name, folded in ODD_NAMES.items()}})

    def test_names_that_are_spelt_alike_stay_apart(self):
        names = ["phase #2", "phase 2", "a\\u003bb", "a;b", ";\\n", "\\u003b\n"]
        frames = self.frames(*(word for seconds, name in enumerate(names, 1)
                               for word in ("{" + name, "{in", f"+{seconds}", "}", "}")))
        self.assertEqual((frames["phase #2"], frames["a\\u003bb"]), (1, 3))
        self.assertCountEqual([frames[name] for name in frames.keys() - {"all", "root", "in"}],
                              range(1, 7))


class Exporters(unittest.TestCase):
    maxDiff = None
    script = [*FOO, "{open", "+2", "Rsolve"]

    def samples(self, *script):
        text, strict = written(PROMETHEUS, *script), written(OPENMETRICS, *script)
        subprocess.run(["promtool", "check", "metrics"], input=text.encode(), check=True)
        self.assertNotIn("untyped", text)
        self.assertNotIn("unknown", strict)
        self.assertEqual(text.count("# TYPE statreg_timer"), 3)
        first, second = (
            {(sample.name, *sample.labels.values()): sample.value
             for family in parser.text_string_to_metric_families(page)
             for sample in family.samples if sample.value == sample.value}
            for parser, page in [(text_parser, text), (strict_parser, strict)])
        self.assertEqual(first, second)
        return first

    def test_prometheus(self):
        expected = {
            ("statreg_timer_seconds_sum", "/"): 12, ("statreg_timer_seconds_sum", "/foo/bar"): 5,
            ("statreg_timer_seconds_count", "/foo/bar"): 5,
            ("statreg_timer_min_seconds", "/foo"): 7, ("statreg_timer_max_seconds", "/foo"): 7,
            ("statreg_timer_seconds_sum", "/open"): 2, ("statreg_timer_seconds_count", "/open"): 0,
            ("solve_seconds_sum",): 4, ("solve_seconds_count",): 2, ("solve_min_seconds",): 1,
            ("solve_max_seconds",): 3, ("solve_warmups_total",): 1, ("solve_work_total",): 100}
        samples = self.samples(*self.script)
        self.assertEqual({key: samples.get(key) for key in expected}, expected)

    def test_json_and_csv(self):
        stats = {stat["key"]: stat for stat in json.loads(written(JSON, *self.script))["stats"]}
        selves = {key: stat["self"] / SECOND for key, stat in stats.items() if "self" in stat}
        self.assertEqual(selves, {"timer": 3, "timer/foo": 2, "timer/foo/bar": 5, "timer/open": 2})
        rows = list(csv.DictReader(io.StringIO(written(CSV, *self.script))))
        self.assertEqual([row["key"] for row in rows], list(stats))
        for row in rows:
            for column in "count sum min max self parallel warmups work rate".split():
                self.assertEqual(json.loads(row[column] or "null"), stats[row["key"]].get(column))

    def test_statsd(self):
        for form in STATSD, DOGSTATSD:
            self.assertLessEqual({
                "timer.foo.bar__sum:5000000000|c", "timer.foo.bar__count:5|c",
                "timer.foo__max:7000000000|g", "timer.open__sum:2000000000|c",
                "solve__min:1000000000|g", "solve__warmups:1|c", "solve__work:100|c",
            }, set(written(form, *self.script).splitlines()))

    def test_odd_names(self):
        paths = [path_of(name) for name in ODD_NAMES]
        keys = ["timer", *("timer" + path for path in paths)]
        self.assertCountEqual([path for name, path in self.samples(*ODD_SCOPES)
                               if name == "statreg_timer_seconds_sum"], ["/", *paths])
        rows = csv.DictReader(io.StringIO(written(CSV, *ODD_SCOPES), newline=""))
        self.assertCountEqual([row["key"] for row in rows], keys)
        stats = json.loads(written(JSON, *ODD_SCOPES))["stats"]
        self.assertCountEqual([stat["key"] for stat in stats], keys)
        names = {re.fullmatch(r"([\w.]+):\d+\|[cg]", line, re.ASCII)[1]
                 for line in written(STATSD, *ODD_SCOPES).splitlines()}
        self.assertEqual(len(names), 4 * len(keys))

    def test_the_reporter_writes_each_format(self):
        for name in "TABLE", "TIMERS_FLAT", "TIMERS_JSON", "FOLDED":
            with self.subTest(name), tempfile.TemporaryDirectory() as directory:
                file = pathlib.Path(directory, "out")
                text = written(globals()[name], *FOO, **{f"STATREG_{name}_FILE": str(file)})
                self.assertIn("bar", text)
                # The table starts with the reporter's own stats.
                self.assertEqual(file.read_text().split("\n\n")[-1], text)


if __name__ == "__main__":
    unittest.main()
