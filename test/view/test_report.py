"""The file that statreg report writes, and the periods in it."""

import json
import os
import pty
import re
import resource
import unittest
from pathlib import Path

from command import CommandTest
from snapshots import START, detailed, gauge, interval, replace, sampled, snapshot


def embedded(page, name):
    return json.loads(re.search(f'<script id="{name}".*?>(.*?)</script>', page, re.S)[1])


class Periods(CommandTest):
    def periods(self, lines, *options, warning="^$"):
        """Returns the start and end of each period, and each key's figures in them."""
        done = self.statreg("report", "-", *options, input="".join(lines))
        self.assertRegex(done.stderr, warning)
        stats, views = embedded(done.stdout, "snapshot")["stats"], embedded(done.stdout, "views")
        self.seconds = [period[2] for period in views["periods"]]
        return ([tuple(round(ms / 1000 - START, 3) for ms in period[:2])
                 for period in views["periods"]],
                {stat["key"]: series for stat, series in zip(stats, views["series"]) if series})

    def values(self, *arguments, **options):
        return {key: series["value"]
                for key, series in self.periods(*arguments, **options)[1].items()}

    def test_intervals(self):
        average = {"kind": "avg", "count": 2**10, "sum": 2.0**70, "sum_exact": str(2**70)}
        self.assertEqual(self.periods([
            interval(0, 1, {"n": 5, "idle": 0, "errors": detailed(a=1, b=0)}),
            interval(1, 3, {"n": -4, "idle": 0, "wait": average}),
            interval(9, 10, {"n": 1, "errors": detailed(b=2, a=1)}),
        ]), ([(0, 1), (1, 3), (9, 10)], {
            "n": {"value": [5, -4, 1]},
            "wait": {"count": [None, 2**10, None], "sum": [None, str(2**70), None]},
            "errors": {"value": [1, None, 3], "details": [[1, 0], None, [1, 2]]}}))

    def test_totals_with_a_restart_a_fall_and_a_wrap(self):
        self.assertEqual(self.periods([
            snapshot(0, 2, {"n": 100}), snapshot(0, 4, {"n": 90}),
            snapshot(4, 5, {"n": 7}), snapshot(4, 6, {"n": 8}),
        ]), ([(0, 2), (2, 4), (4, 5), (5, 6)], {"n": {"value": [100, -10, 7, 1]}}))
        wrapped = [snapshot(0, 1, {"n": 2**63 - 1}), snapshot(0, 2, {"n": -2**63 + 2})]
        self.assertEqual(self.values(wrapped)["n"], [str(2**63 - 1), 3])
        moved = [snapshot(0, 1, {"d": detailed(a=5, b=0)}),
                 snapshot(0, 2, {"d": detailed(a=4, b=2)})]
        self.assertEqual(self.periods(moved)[1]["d"]["details"], [[5, 0], [-1, 2]])

    def test_totals_give_only_a_bound_for_an_old_maximum(self):
        self.assertEqual(self.periods([
            snapshot(0, 1, {"h": sampled(1, 5000)}),
            snapshot(0, 2, {"h": sampled(1, 5000, 3, 1001)}),
        ])[1]["h"]["max"], [5000, [1008]])

    def test_a_key_that_is_defined_anew_counts_from_there(self):
        def stats(value, **unit):
            return {"level": {**gauge(value), **unit},
                    "n": {"kind": "counter", "value": value, **unit}}

        first, second = snapshot(0, 1, stats(5, unit="ms")), stats(7000, unit="us")
        expected = {"level": [None, 7000], "n": [None, 7000]}
        self.assertEqual(self.values([first, snapshot(1, 2, second)], warning="two units"),
                         expected)
        self.assertEqual(self.values([first, snapshot(0, 2, second)]), expected)
        self.assertEqual(self.values([first, snapshot(1, 1.1, second)], warning="two units"),
                         {"level": [7000], "n": [7000]})
        self.assertEqual(self.values([snapshot(0, 1, stats(5)), snapshot(1, 1.1, second)],
                                     warning="be in us"), {"level": [7000], "n": [7005]})

    def test_writers_that_share_a_log_add_up(self):
        for offsets in [0, 0, 0], [0, 0.001, 0.002], [0, 0.15, 0.3], [0, 3, 7], [0, 5, 9.99]:
            counts = self.values(interval(10 * step + offset, 10 * step + offset + 10, {"n": 100})
                                 for step in range(8) for offset in offsets)["n"]
            self.assertEqual(sum(counts), 2400)
            for count, seconds in zip(counts[1:7], self.seconds[1:7], strict=True):
                self.assertAlmostEqual(count / seconds, 30, delta=0.1, msg=(offsets, counts))

    def test_a_slow_writer_beside_a_quick_one_makes_no_spike(self):
        lines = []
        for i in range(30):
            lines.append(interval(i, i + 1, {"n": 1}))
            lines += [interval(i - 9, i + 1, {"n": 100})] * (i % 10 == 9)
        self.assertEqual((self.values(lines), self.seconds), ({"n": [110] * 3}, [10] * 3))

    def test_a_long_log_keeps_its_spikes_and_its_counts(self):
        times, series = self.periods(interval(i, i + 1, {
            "n": 3 if i < 2000 else 9, "level": gauge(99 if i == 1234 else 1),
            "h": sampled(7777 if i == 1234 else 5)}) for i in range(5000))
        self.assertEqual((len(times), times[0], times[-1]), (625, (0, 8), (4992, 5000)))
        self.assertEqual(series["n"]["value"], [24] * 250 + [72] * 375)
        self.assertEqual(series["level"]["max"], [1] * 154 + [99] + [1] * 470)
        self.assertEqual(series["h"]["max"], [5] * 154 + [7777] + [5] * 470)
        self.assertEqual(series["h"]["buckets"][153:155], ["Fi", "Fh50Ab"])

    def test_a_gap_in_a_long_log_stays_empty(self):
        times, _ = self.periods(
            interval(i, i + 1, {"n": 1}) for i in [*range(3001), *range(4000, 9000)])
        self.assertEqual([(a[1], b[0]) for a, b in zip(times, times[1:]) if a[1] != b[0]],
                         [(3001, 4000)])

    def test_a_log_that_is_all_gaps_is_joined_too(self):
        counts = self.values(interval(9 * i, 9 * i + 1, {"n": 1}) for i in range(4000))["n"]
        self.assertEqual((counts, self.seconds), ([8] * 500, [8] * 500))

    def test_many_stats_get_fewer_periods(self):
        lines = [interval(i, i + 1, {"n": 2}) for i in range(399)]
        lines.append(interval(399, 400, {"n": 2, **{f"k{i}": 1 for i in range(9000)}}))
        values = self.values(lines)
        self.assertEqual((len(values), values["n"]), (9001, [8] * 100))

    def test_chosen_keys(self):
        lines = [interval(i, i + 1, {"a": 1, "b": 2}) for i in range(2)]
        self.assertEqual(self.values(lines, "-k", "b"), {"b": [2, 2]})

    def test_a_log_out_of_order(self):
        self.assertEqual(self.periods([interval(5, 6, {"n": 2}), interval(0, 1, {"n": 1})]),
                         ([(0, 1), (5, 6)], {"n": {"value": [1, 2]}}))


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
