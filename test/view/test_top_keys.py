"""What statreg top draws, what its keys do, and how it treats the terminal."""

import contextlib
import os
import signal
import unicodedata
import unittest
from pathlib import Path

from command import wait_for
from snapshots import append, cache, detailed, gauge, histogram, interval, replace, snapshot
from terminal import TopTest


def width(text):
    return sum(0 if unicodedata.combining(letter) else
               2 if unicodedata.east_asian_width(letter) == "W" else 1 for letter in text)


def is_open_as(descriptor, path):
    with contextlib.suppress(FileNotFoundError):
        return descriptor.samefile(path)


class Table(TopTest):
    def test_figures(self):
        self.record("s", "histogram wait unit=ms " + " ".join(map(str, range(1, 101))),
                    "counter read unit=bytes 3565159", "real_gauge load 0.25",
                    "counter huge 9223372036854775807", "real_gauge void nan")
        self.top("s", width=160)
        self.see("key↑ value rate trend count mean p50 p90 p99 max", "huge 9.2234e+18", "load 0.25",
                 "read 3.4 MiB", "void NaN", "wait 5.05 s 100 50.5 ms 50 ms 90 ms 99 ms 100 ms")

    def test_ratios_come_first_and_are_of_the_window(self):
        replace("s", interval(0, 1, cache(1, 0)) + interval(1, 2, cache(9, 90)))
        self.top("s", width=160)
        self.see("rate 0.1 █▂")
        self.press("W")
        self.see("rate 0.0909091")
        self.press("w")
        self.see_names("rate", "hits", "misses")
        self.press("/", "rat", "Enter")
        self.see_names("rate")
        self.see("rate 0.1")

    def test_sorting(self):
        replace("s", interval(0, 1, {"b": 500, "c": 1})
                + interval(1, 2, {"a": 5, "b": 1, "c": 30, "d": gauge(40)}))
        self.top("s")
        for key, heading, names in [("", "key↑", "abcd"), ("r", "key↓", "dcba"),
                                    ("s", "value↓", "bdca"), (">", "rate↓", "bcad"),
                                    ("r", "rate↑", "acbd"), ("<", "value↓", "bdca")]:
            self.press(key)
            self.see(heading)
            self.see_names(*names)

    def test_filtering(self):
        replace("s", snapshot(0, 1, {"io/read": 1, "io/日本": 2, "net/read": 3, "hidden": 4}))
        self.top("-k", "!hidden", "s")
        self.see_names("io/read", "io/日本", "net/read")
        self.press("/", "readq")
        self.see("nothing to list /readq")
        self.press("BSpace")
        self.see_names("io/read", "net/read")
        self.press("C-u", "i*日語", "BSpace")
        self.see_names("io/日本")
        self.press("C-u", "!io", "Enter")
        self.see_names("net/read")
        self.press("Escape")
        self.see("1-3 of 3")

    def test_details_follow_their_stat(self):
        replace("s", snapshot(0, 2, {"a": 1, "errors": detailed(denied=4, gone=6)}))
        self.top("s")
        self.press("s")
        self.see("errors 10 5/s █\ndenied 4 2/s █\ngone 6 3/s █\na 1 0.5/s")

    def test_timers(self):
        self.record("s", "timer load/parse 1000", "timer step/solve 6000", "timer step/parse 2000",
                    "timer step 1000")
        self.top("s")
        self.press("Tab")
        screen = self.see_names("root", "step", "solve", "parse", "load", "parse")
        self.assertIn("\n    solve ", screen)
        self.see("timer tree", "step 9 us 90.0% 1 us 10.0% 3 6 us")
        self.press("S")
        self.see_names("root", "load", "parse", "step", "parse", "solve")
        self.press("/", "solve", "Enter")
        self.see_names("root", "step", "solve")
        self.press("/", "C-u", "Enter", "t")
        self.see_names("root", "solve", "parse", "step", "load")
        self.see("timers by name", "parse 3 us 30.0% 3 us 30.0% 2")

    def test_names_stay_text_and_columns_stay_aligned(self):
        names = ["\x1b[2J\x1b]0;title\x07", "%s%n", "a\nb\u202e", "e\u0301" * 70, "plain",
                 "日本語" * 20 + "end", "x" + "日本語" * 20]
        replace("s\x1b[2J", snapshot(0, 1, dict.fromkeys(names, 7)))
        self.top("s\x1b[2J", width=80, before="LC_ALL=C")
        screen = self.see(r"s\u001b[2J", r"\u001b[2J", "%s%n", r"a\nb\u202e", "1-7 of 7")
        lines = screen.splitlines()[3:10]
        self.assertEqual(len({width(line[:line.index("7/s")]) for line in lines}), 1, screen)
        self.assertRegex(screen, "\n日本語[日本語]*…")
        self.press(*["Right"] * 13)
        self.see("語end 7")
        self.press(*["Left"] * 13)
        self.see("\nplain 7")

    def test_scrolling_and_resizing_with_many_stats(self):
        replace("s", snapshot(0, 1, {f"k{i:05}": i for i in range(100000)}))
        self.top("s")
        for keys, text in [([""], "1-20 of 100000"), (["Down", "j"], "3-22 of"),
                           (["NPage"], "23-42 of"), (["End", "Down", "Up"], "99980-99999 of"),
                           (["PPage"], "99960-99979 of"), (["s"], "\nk99999 99999 99999/s"),
                           (["/", "k1234", "Enter"], "1-10 of 10 /k1234")]:
            self.press(*keys)
            self.see(text)
        for columns, lines, text in [(44, 8, "1-4 of 10"), (12, 3, "Too small"), (200, 9, "p90")]:
            self.tmux("resize-window", f"-x{columns}", f"-y{lines}")
            self.see(text)

    def test_help(self):
        replace("s", snapshot(0, 1, {"a": 1}))
        self.top("s", width=80)
        self.press("?")
        self.see("r reverse the order", "a second as its rate.")
        self.press("q")
        self.see_names("a")

    def test_pausing(self):
        replace("s", snapshot(0, 1, {"a": 1}))
        self.top("s")
        self.see("a 1 1/s")
        self.press("p")
        self.see("PAUSED")
        replace("s", snapshot(0, 2, {"a": 4}))
        descriptors = Path("/proc", Path("pid").read_text().strip(), "fd")
        wait_for("the new file to be opened", lambda: any(
            is_open_as(descriptor, "s") for descriptor in descriptors.iterdir()))
        self.press("s")
        self.see("value↓", "a 1 1/s")
        self.press("p")
        self.see("live", "a 4 2/s")


class Windows(TopTest):
    def write_a_slowdown(self):
        replace("s", "".join(
            snapshot(0, i, {"wait": histogram(100 * min(i, 90), 0, max(i - 90, 0))})
            for i in range(1, 101)))

    def test_every_figure_is_of_the_window_that_is_named(self):
        self.write_a_slowdown()
        self.top("s", width=80)
        self.see("last 10 s", "[10s]", "wait 10 s 1/s █▂▂▂▂▂▂▂▂▂▂ 1 s 1 s\n")
        for key, texts in [("w", ["last 60 s", "wait 60 s 83.5/s", "10 ms 10 ms"]),
                           ("w", ["last 100 s", "[5m]"]), ("w", ["whole run, 100 s", "90.1/s"]),
                           ("w", ["last 1 s", "wait 1 s 1/s"]), ("p", ["PAUSED"]),
                           ("W", ["whole run", "wait 100 s"])]:
            self.press(key)
            self.see(*texts)

    def test_timers_are_of_the_window_too(self):
        def step(ns):
            return {"timer/step": {"kind": "timer", "count": 1, "sum": ns, "min": ns, "max": ns}}
        replace("s", interval(0, 10, step(9000)) + interval(10, 20, step(2000)))
        self.top("s")
        self.press("Tab")
        self.see("step 2 us 100.0%")

    def test_a_histogram_s_history_and_distribution(self):
        self.write_a_slowdown()
        self.top("s", width=80)
        self.see("wait")
        self.press("Enter")
        self.see("─ wait ─", "count 10 mean 1 s", "\np99 1 s ┤", "\np50 1 s ┤", "≤ 1 s 100.0% █",
                 "rate 100/s ┤" + "▄" * 18 + "\n", "history of 28 s")
        self.press("w")
        self.see("≤ 10 ms 99.8% █", "≤ 100 ms\n", "≤ 1 s 0.2% ▏")
        for columns, lines, text in [(40, 13, "history of 21 s"), (25, 6, "1-1 of 1")]:
            self.tmux("resize-window", f"-x{columns}", f"-y{lines}")
            self.see(text)

    def test_the_selection_moves_and_stays_with_its_key(self):
        replace("s", interval(0, 1, {"a": 9, "b": detailed(x=1, y=3), **cache(1, 1)}))
        self.top("s")
        self.see("misses")
        self.press("s", "Enter")
        self.see("─ rate ─", "ratio 0.5 numerator 1 denominator 2")
        self.press("j", "Down")
        self.see("─ b ─", "y 75.0% █", "x 25.0% █")
        append("s", interval(1, 2, {"a": 0, "b": detailed(x=20, y=0), **cache(1, 1)}))
        self.see("─ b ─", "x 87.5% █")
        self.press("j")
        self.see("─ b/x ─", "rate 20/s ┤")
        self.press("Escape")
        self.see_names("rate", "b", "x", "y", "a", "hits", "misses")

    def test_keys_that_differ_only_in_a_label_are_told_apart(self):
        replace("s", snapshot(0, 1, {
            f'http_server/requests_completed{{code="{code}",service="checkout-frontend",'
            f'zone="europe-west1-{zone}"}}': {
                "kind": "counter", "value": 1, "name": "http_server/requests_completed", "labels": {
                    "code": code, "service": "checkout-frontend", "zone": f"europe-west1-{zone}"}}
            for code in ("200", "201") for zone in "bc"}))
        self.top("s", width=80)
        self.assertRegex(self.see("1-4 of 4"), "".join(
            rf"\nhttp\S*{code}\S*west1-{zone}.*" for code in (200, 201) for zone in "bc"))


class Terminal(TopTest):
    def check_restored(self, end, status):
        self.top("missing")
        self.assertNotIn("text from before", self.see("MISSING"))
        end()
        self.assertEqual(self.ending(), (status, ""))
        self.see("text from before")
        self.assertEqual(Path("modes-after").read_text(), Path("modes-before").read_text())
        self.assertEqual(self.tmux("display", "-p", "#{cursor_flag} #{alternate_on}"), "1 0\n")

    def test_quitting(self):
        self.check_restored(lambda: self.press("q"), 0)

    def test_an_interrupt(self):
        self.check_restored(lambda: self.press("C-c"), 128 + signal.SIGINT)

    def test_a_termination(self):
        self.check_restored(lambda: os.kill(int(Path("pid").read_text()), signal.SIGTERM),
                            128 + signal.SIGTERM)

    def test_no_colour(self):
        self.top("missing", before="NO_COLOR=1")
        self.see("MISSING")
        self.assertNotRegex(self.tmux("capture-pane", "-pe"), r"\x1b\[3[1-6]m")

    def test_colour(self):
        self.top("missing", before="NO_COLOR=")
        self.see("MISSING")
        self.assertIn("\x1b[31m", self.tmux("capture-pane", "-pe"))

    def test_no_terminal(self):
        self.assertIn("top needs a terminal", self.refusal("top", "s"))

    def check_refused(self, message, *arguments, **options):
        self.top(*arguments, **options)
        status, messages = self.ending()
        self.assertEqual(status, 2)
        self.assertIn(message, messages)

    def test_an_unknown_terminal(self):
        self.check_refused("TERM='unheard-of'", "s", before="TERM=unheard-of")

    def test_a_dumb_terminal(self):
        self.check_refused("needs to move the cursor", "s", before="TERM=dumb")

    def test_the_keyboard_is_no_input(self):
        self.check_refused("standard input is the keyboard", "-")


if __name__ == "__main__":
    unittest.main()
