import csv
import json
import unittest
from pathlib import Path

from command import CommandTest, by_key, rows

STATS = (
    "counter io/bytes unit=bytes 3565159",
    "counter io/debug 7",
    "histogram io/read unit=ns 1200000",
    "histogram net/wait unit=ms 2 2",
    "histogram net/size 5 5 5",
    "histogram net/unused",
    "timer step/solve 3000",
)


class Show(CommandTest):
    def setUp(self):
        super().setUp()
        self.record("a", *STATS)

    def keys(self, *options):
        return [row.split()[0] for row in rows(self.output("show", *options, "a"))[1:]]

    def test_the_table_has_units_as_people_read_them_and_the_tree(self):
        table = self.output("show", "a")
        self.assertIn("io/bytes 3565159 (3.4 MiB)", rows(table))
        self.assertIn("io/read 1.2 ms 1" + " 1.2 ms" * 6, rows(table))
        self.assertRegex(table, r"\n  step +3 us.*\n    solve +3 us")

    def test_each_format_is_the_one_named(self):
        self.assertEqual(self.output("show", "-f", "json", "a"), Path("a").read_text())
        self.assertEqual(next(csv.DictReader(self.output("show", "-f", "csv", "a").splitlines()))
                         ["value"], "3565159")
        self.assertIn("step", json.loads(self.output("show", "-ftimers-json", "a"))["children"])
        for name, part in {"prometheus": "# TYPE io_debug_total counter\n",
                           "openmetrics": "# TYPE io_debug counter\n",
                           "statsd": "hits.label__.x:1|c\n",
                           "dogstatsd": "hits:1|c|#label:x\n",
                           "timers-flat": "\nsolve ",
                           "folded": "root;step;solve 3000\n"}.items():
            self.record("b", *STATS, "counter hits label=x 1")
            self.assertIn(part, self.output("show", "--format", name, "b"))

    def test_the_last_pattern_that_matches_decides(self):
        self.assertEqual(self.keys("-k", "io/*", "-k", "!*/debug"), ["io/bytes", "io/read"])
        self.assertEqual(self.keys("-k", "!*/debug", "-k", "io/[bd]*"), ["io/bytes", "io/debug"])
        self.assertEqual(self.keys("-k", "![nt]*"), ["io/bytes", "io/debug", "io/read"])
        for pattern in "nothing", "", b"\xff", "x" * 5000:
            self.assertEqual(self.keys("-k", pattern), [])

    def test_a_filter_changes_nothing_that_it_keeps(self):
        whole = Path("a").read_text()
        self.assertEqual(self.output("show", "-f", "json", "-k", "*", "a"), whole)
        self.assertEqual(by_key(self.output("show", "-f", "json", "-k", "io/read", "a")),
                         {"io/read": by_key(whole)["io/read"]})

    def test_sorting_compares_times_across_units_and_puts_the_undefined_last(self):
        lacking = ["io/bytes", "io/debug", "net/unused"]
        self.assertEqual(self.keys("-k", "!timer*", "--sort", "p99"),
                         ["net/wait", "io/read", "net/size", *lacking])
        self.assertEqual(self.keys("-k", "!timer*", "--sort", "p99", "--reverse"),
                         ["net/size", "io/read", "net/wait", *lacking])
        self.assertEqual(self.keys("-s", "count", "-n", "2"), ["net/size", "net/wait"])
        self.assertEqual(self.keys("-s", "value", "-n", "3"), ["net/wait", "io/bytes", "io/read"])
        self.assertEqual(self.keys("-s", "key", "-rn2"), ["timer/step/solve", "timer/step"])

    def test_sorting_tells_the_largest_totals_apart(self):
        self.record("a", f"counter a {2**63 - 2}", f"counter b {2**63 - 1}", f"counter c {-2**63}")
        self.assertEqual(self.keys("-s", "value"), ["b", "a", "c"])


if __name__ == "__main__":
    unittest.main()
