"""The file that statreg report writes, and the rates in it."""

import json
import os
import pty
import re
import resource
import unittest
from pathlib import Path

from command import CommandTest
from snapshots import START, detailed, gauge, interval, replace, snapshot


def embedded(page, name):
    return json.loads(re.search(f'<script id="{name}".*?>(.*?)</script>', page, re.S)[1])


class Rates(CommandTest):
    def history(self, lines, *options, warning="^$"):
        """Returns the periods' edges, and each key's values."""
        done = self.statreg("report", "-", *options, input="".join(lines))
        self.assertRegex(done.stderr, warning)
        page = done.stdout
        stats, views = embedded(page, "snapshot")["stats"], embedded(page, "views")
        return ([round(ms / 1000 - START, 3) for ms in views["times"]],
                {stats[index]["key"] + (f"#{part}" if part else ""): values
                 for index, part, values in views["series"]})

    def test_intervals(self):
        average = {"kind": "avg", "count": 6, "sum": 600}
        self.assertEqual(self.history([
            interval(0, 1, {"n": 5, "idle": 0, "level": gauge(3), "errors": detailed(a=1, b=0)}),
            interval(1, 3, {"n": -4, "idle": 0, "level": gauge(0), "wait": average}),
            interval(9, 10, {"n": 1, "errors": detailed(a=1, b=2)}),
        ]), ([0, 1, 3, 9, 10], {
            "n": [5, -2, None, 1], "level": [3, 0, None, None], "wait": [0, 3, None, 0],
            "errors": [1, 0, None, 3], "errors#1": [1, 0, None, 1], "errors#2": [0, 0, None, 2]}))

    def test_totals_with_a_restart_and_a_wrap(self):
        self.assertEqual(self.history([
            snapshot(0, 2, {"n": 100}), snapshot(0, 4, {"n": 110}),
            snapshot(4, 5, {"n": 7}), snapshot(4, 6, {"n": 8}),
        ]), ([0, 2, 4, 5, 6], {"n": [50, 5, 7, 1]}))
        wrapped = [snapshot(0, 1, {"n": 2**63 - 1}), snapshot(0, 2, {"n": -2**63 + 2})]
        self.assertEqual(self.history(wrapped)[1]["n"][1], 3)

    def test_a_plot_holds_one_unit(self):
        def run(start, value, **unit):
            return snapshot(start, start + 1, {"level": {**gauge(value), **unit},
                                               "n": {"kind": "counter", "value": value, **unit}})

        self.assertEqual(self.history([run(0, 5, unit="ms"), run(1, 7000, unit="us")],
                                      warning="two units")[1],
                         {"level": [None, 7000], "n": [0, 7000]})
        self.assertEqual(self.history([run(0, 5), run(1, 7, unit="ms")], warning="be in ms")[1],
                         {"level": [5, 7], "n": [5, 7]})

    def test_writers_that_share_a_log_add_up(self):
        for offsets in [0, 0, 0], [0, 0.001, 0.002], [0, 0.15, 0.3], [0, 3, 7], [0, 5, 9.99]:
            lines = [interval(10 * step + offset, 10 * step + offset + 10, {"n": 100})
                     for step in range(8) for offset in offsets]
            rates = self.history(lines)[1]["n"]
            self.assertGreaterEqual(len(rates), 7)
            for rate in rates[1:-2]:
                self.assertAlmostEqual(rate, 30, delta=0.6, msg=(offsets, rates))

    def test_a_long_log_keeps_its_shape_and_its_total(self):
        times, series = self.history(
            interval(i, i + 1, {"n": 3 if i < 10000 else 9}) for i in range(20000))
        rates, lengths = series["n"], [end - start for start, end in zip(times, times[1:])]
        self.assertIn(len(rates), range(200, 513))
        self.assertEqual((times[0], times[-1], rates[0], rates[-1]), (0, 20000, 3, 9))
        self.assertLess(max(lengths), 200)
        self.assertAlmostEqual(sum(a * b for a, b in zip(rates, lengths)), 120000, delta=1)

    def test_a_gap_in_a_long_log_stays_empty(self):
        times, series = self.history(
            interval(i, i + 1, {"n": 1}) for i in [*range(3001), *range(4000, 20000)])
        gap = series["n"].index(None)
        self.assertEqual(times[gap:gap + 2], [3001, 4000])

    def test_many_stats_get_fewer_periods(self):
        lines = [interval(i, i + 1, {"n": 2}) for i in range(400)]
        lines.append(interval(400, 401, {"n": 2, **{f"k{i}": 1 for i in range(9000)}}))
        times, series = self.history(lines)
        self.assertLessEqual(len(times), 129)
        self.assertEqual((len(series), set(series["n"])), (9001, {2}))

    def test_chosen_keys(self):
        lines = [interval(i, i + 1, {"a": 1, "b": 2}) for i in range(2)]
        self.assertEqual(self.history(lines, "-k", "b")[1], {"b": [2, 2]})

    def test_a_log_out_of_order(self):
        done = self.statreg("report", "-", input=interval(5, 6, {}) + interval(0, 1, {"n": 1}))
        self.assertIn("the plots lack 1 of its snapshots", done.stderr)
        self.assertEqual(embedded(done.stdout, "snapshot")["stats"][0]["value"], 1)


class Output(CommandTest):
    def setUp(self):
        super().setUp()
        replace("s", snapshot(0, 1, {"n": 1}))
        Path("page").write_text("old")

    def check_untouched(self):
        self.assertEqual(Path("page").read_text(), "old")
        self.assertCountEqual(os.listdir(), ["s", "page"])

    def test_a_link_and_a_mode_are_kept(self):
        os.symlink("page", "link")
        os.chmod("page", 0o640)
        self.assertEqual(self.output("report", "s", "-o", "link"), "")
        self.assertEqual(Path("page").read_text(), self.output("report", "s"))
        self.assertEqual(os.stat("page").st_mode & 0o777, 0o640)

    def test_a_new_file_follows_the_umask(self):
        self.output("report", os.path.abspath("s"), "-o", "new", umask=0o002)
        self.assertEqual(os.stat("new").st_mode & 0o777, 0o664)
        self.assertNotIn(os.getcwd(), Path("new").read_text())

    def test_a_pipe_is_written_in_place(self):
        self.assertIn("</html>", self.output("report", "s", "-o", "/dev/stdout"))

    def test_a_directory_of_workers(self):
        os.mkdir("run")
        for pid in 1, 2:
            replace(f"run/{pid}-{0:016}.json", snapshot(0, 1, {"n": pid}))
        self.assertEqual(embedded(self.output("report", "run"), "snapshot")["stats"][0]["value"], 3)

    def test_bad_input(self):
        self.assertIn("(standard input):1:", self.refusal("report", "-", "-o", "page", input="[]"))
        self.check_untouched()

    def test_a_write_that_fails(self):
        message = self.refusal("report", "s", "-o", "page", preexec_fn=lambda: resource.setrlimit(
            resource.RLIMIT_FSIZE, (20000, 20000)))
        self.assertIn("cannot write page: File too large", message)
        self.assertIn("No such file", self.refusal("report", "s", "-o", "nowhere/page"))
        self.check_untouched()

    def test_the_input_is_never_replaced(self):
        self.assertIn("its own input", self.refusal("report", "page", "-o", "./page"))
        self.check_untouched()

    def test_a_terminal_gets_no_page(self):
        ends = pty.openpty()
        for end in ends:
            self.addCleanup(os.close, end)
        self.assertIn("--output", self.refusal("report", "s", stdout=ends[1]))


if __name__ == "__main__":
    unittest.main()
