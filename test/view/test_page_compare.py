"""Two runs on one page."""

from page import PageTest
from snapshots import gauge, interval, replace, timer


class Compare(PageTest):
    def test_stats(self):
        most = 2**63 - 1
        self.record("old", f"counter big {most - 1}", "counter same 3", "counter gone 4",
                    "counter zero 0", "gauge level -10", "counter turned 1", "avg wait unit=ms 10")
        self.record("new", f"counter big {most}", "counter same 3", "counter fresh 0",
                    "counter zero 2", "gauge level -15", "gauge turned 1", "avg wait unit=ms 40")
        self.open("--baseline", "old", "new")
        self.assertEqual(self.texts("#differences tbody tr"), [
            "zero counter value 0 2 +2 -",
            "wait avg mean 10 ms 40 ms +30 ms +300.0%",
            "level gauge value -10 -15 -5 -50.0%",
            f"big counter value {most - 1} {most} +1 + <0.1%",
            "gone counter value 4 - -4 removed", "turned counter value 1 - -1 removed",
            "fresh counter value - 0 0 added", "turned gauge value - 1 - added"])
        self.open("--baseline", "old", "old")
        self.assertIn("Nothing differs.", self.find("#differences").text)

    def test_runs_of_different_lengths(self):
        replace("old", interval(0, 10, {"steady": 100, "slower": 100, "level": gauge(1)}))
        replace("new", interval(0, 20, {"steady": 200, "slower": 100, "level": gauge(1)}))
        self.open("--baseline", "old", "new")
        self.assertEqual(self.texts("#differences .name"), ["steady"])
        self.find("#per-second").click()
        self.assertEqual(self.texts("#differences tbody tr"),
                         ["slower counter value 10/s 5/s -5/s -50.0%"])

    def test_timers(self):
        replace("old", interval(0, 1, {"timer": timer(100), "timer/a": timer(20),
                                       "timer/b": timer(50), "timer/gone": timer(10)}))
        replace("new", interval(0, 1, {"timer": timer(125), "timer/a": timer(80, count=2),
                                       "timer/b": timer(25)}))
        self.open("--baseline", "old", "new")
        self.assertEqual(self.texts("#timer-differences tbody tr"), [
            "a 20 ns 80 ns +60 ns +300.0% +300.0% +100.0%",
            "b 50 ns 25 ns -25 ns -50.0% -50.0% 0.0%",
            "gone 10 ns - -10 ns removed removed removed",
            "root 20 ns 20 ns 0 ns 0.0% +25.0% 0.0%"])
        frames = "#flame-change .frame"
        drawn = self.each(frames, "[node.ariaLabel, node.classList[1], node.style.width]")
        self.assertEqual(drawn, [
            ["root +25.0%", "same", "100%"], ["a +300.0%", "more", "50%"],
            ["b -50.0%", "less", "31.25%"], ["gone removed", "less", "6.25%"]])
        self.assertEqual(self.tip(self.each(frames, "node")[1]).splitlines(), [
            "a", "total 20 ns → 80 ns (+60 ns, +300.0%)", "self 20 ns → 80 ns (+60 ns, +300.0%)",
            "calls 1 → 2 (+1, +100.0%)"])
