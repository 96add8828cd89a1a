"""How statreg top follows a replaced file, a log, a pipe and a directory of workers."""

import fcntl
import http.server
import os
import re
import subprocess
import threading
import unittest
from pathlib import Path

from command import LiveTest
from snapshots import append, gauge, interval, replace, snapshot
from terminal import TopTest


class Totals(TopTest):
    def test_rates_and_restarts(self):
        replace("s", snapshot(0, 10, {"n": 1000}))
        self.top("-w1s", "s")
        self.see("live", "n 1000 100/s")
        for start, end, value, latest in [
                (0, 12, 1014, "14 7/s"), (0, 14, 1014, "0 0/s"), (0, 16, 1010, "-4 -2/s"),
                (17, 19, 10, "10 5/s"), (17, 21, 14, "4 2/s"), (18, 28, 10, "10 1/s"),
                (-50, -40, 30, "30 3/s")]:
            replace("s", snapshot(start, end, {"n": value}))
            self.see_windows([f"n {latest}"], [f"n {value} "])

    def test_a_real_counter_s_rate_is_in_its_unit(self):
        def joules(value):
            return {"n": {"kind": "real_counter", "value": value, "decimals": 3}}
        replace("s", snapshot(0, 10, joules(2.5)))
        self.top("s")
        self.see("n 2.5 0.25/s")
        replace("s", snapshot(0, 12, joules(3.5)))
        self.see("last 12 s", "n 3.5 0.292/s")

    def test_trouble_and_recovery(self):
        self.top("s")
        self.see("MISSING s: No such file or directory")
        good = snapshot(0, 1, {"n": 1})
        for text, sign in [("", "WAITING"), (good, "n 1 1/s"), ("[1, 2]\n", "UNREADABLE"),
                           (good, "live"), (good[:50], "UNREADABLE"), (good, "live")]:
            replace("s", text)
            self.see(sign)
        os.remove("s")
        self.see("MISSING", "n 1 1/s")
        replace("s", snapshot(0, 2, {"n": 6}))
        self.see("live", "n 6 3/s", "▃█\n")

    def test_a_file_that_is_rewritten_in_place(self):
        Path("s").write_text(snapshot(0, 1, {"n": 1}))
        self.top("s")
        self.see("n 1 1/s")
        Path("s").write_text(snapshot(0, 2, {"n": 1000, "other": 1}))
        self.see("live", "n 1000 500/s")

    def test_staleness_goes_by_the_period(self):
        replace("s", interval(-5000, -4000, {"n": 1}))
        self.top("s")
        self.see("live last report", " min ago")
        replace("s", "".join(interval(i, i + 1, {"n": 1}) for i in range(-4000, -3990)))
        self.see("STALE")

    def test_a_chosen_staleness(self):
        replace("s", interval(-5000, -4000, {"n": 1}))
        self.top("--stale=60", "s")
        self.see("STALE")
        append("s", interval(-4000, 0, {"n": 1}))
        self.see("live")


class Logs(TopTest):
    def test_growth_and_rotation(self):
        for i in range(100):
            append("s", interval(i, i + 1, {"n": i % 8, "level": gauge(7 - i % 8)}))
        self.top("-w1s", "s", width=160)
        self.see_windows(["n 3 3/s ▁▂▃▄▅▆▇█▁▂▃▄▅▆▇█▁▂▃▄\n", "level 4 █▇▆▅▄▃▂▁█▇▆▅▄▃▂▁█▇▆▅\n"],
                         ["n 342 3.42/s"])

        line = interval(100, 102, {"n": 14})
        append("s", line[:30])
        self.see("cut short")
        append("s", line[30:])
        self.assertNotIn("cut short", self.see_windows(["n 14 7/s"], ["n 356 "]))
        append("s", "{nonsense}\n")
        self.see("UNREADABLE", "s:102:")
        append("s", interval(102, 103, {"n": 1}))
        self.see_windows(["live", "s:102:", "n 1 1/s"], ["n 357 "])

        os.rename("s", "s.1")
        append("s", interval(103, 104, {"n": 2}))
        self.assertNotIn("s:102:", self.see("n 2 2/s", "▃▄█▂▃\n"))
        os.truncate("s", 0)
        append("s", interval(104, 105, {"n": 3}))
        self.see("n 3 3/s", "▃▄█▂▃▄\n")

    def test_writers_that_take_turns_in_one_log(self):
        replace("s", "".join(interval(i, i + 10, {"n": 100}) + interval(i + 4, i + 14, {"n": 30})
                             for i in range(0, 50, 10)))
        self.top("s")
        self.see("last 10 s", "n 130 13/s")

    def test_a_silence_ages_what_came_before_it(self):
        replace("s", interval(0, 1, {"n": 500}) + interval(49, 50, {"n": 2}))
        self.top("s")
        self.see("last 1 s", "n 2 2/s")
        self.press("w")
        self.see("last 50 s", "n 502 10/s")

    def test_a_clock_that_is_set_back(self):
        replace("s", interval(500, 501, {"n": 5}) + interval(1, 2, {"n": 2}))
        self.top("-w1s", "s")
        self.see_windows(["n 2 2/s"], ["n 7 "])

    def test_a_key_that_changes_its_kind(self):
        replace("s", interval(0, 1, {"n": 5}) + interval(1, 2, {"n": gauge(9)}))
        self.top("s")
        self.see("has changed its kind", "n 9 █")

    def check_total(self, line, total):
        append("s", line)
        self.see(f"n {total} ")
        self.assertRegex(self.statreg("show", "s").stdout, rf"\nn +{total}\s")

    def test_totals_over_restarts_and_crashes_are_those_of_show(self):
        self.top("-wall", "s")
        self.check_total(snapshot(0, 1, {"n": 5}) + snapshot(0, 2, {"n": 7}), 7)
        self.check_total(snapshot(3, 4, {"n": 10}), 17)
        self.check_total(snapshot(3, 5, {"n": 99})[:-9] + interval(6, 7, {"n": 100}), 117)
        self.see("s:4:")

    def test_only_units_that_differ_start_a_new_total(self):
        self.top("-wall", "s")
        for second, (unit, value, total) in enumerate([
                (None, 1, 1), ("kg", 2, 3), (None, 4, 7), ("t", 8, 8), ("t", 16, 24)]):
            stat = {"kind": "counter", "value": value, **({"unit": unit} if unit else {})}
            self.check_total(interval(second, second + 1, {"n": stat}), total)
        self.see("has changed its kind, unit")

    def test_an_unknown_extreme_is_no_number(self):
        self.forget_max(self.record("s", "timer step 1000 2000 7000"))
        self.top("s", width=200)
        self.assertNotIn("7 us", self.see("timer/step 10 us"))
        for view in "timer tree", "timers by name":
            self.press("Tab")
            self.assertNotIn("7 us", self.see(view, "step 10 us"))

    def test_standard_input(self):
        os.mkfifo("pipe")
        self.top("-", before="cat pipe |")
        with open("pipe", "w", buffering=1) as pipe:
            self.see("WAITING")
            pipe.write(interval(0, 1, {"n": 5}))
            self.see("(standard input)", "n 5 5/s")
            pipe.write(interval(1, 2, {"n": 2}))
            self.see("n 7 3.5/s")


class Workers(TopTest):
    def setUp(self):
        super().setUp()
        os.mkdir("run")

    def lock(self, pid):
        lock = self.enterContext(open(f"run/{pid}-{0:016}.lock", "w"))
        fcntl.flock(lock, fcntl.LOCK_EX)
        return lock

    def report(self, pid, *arguments):
        replace(f"run/{pid}-{0:016}.json", snapshot(*arguments))

    def test_the_rates_of_staggered_workers_add_up(self):
        self.report(9, -900, -800, {"n": 1000, "level": gauge(50)})
        self.top("-wall", "run")
        self.see("ENDED", "n 1000")
        locks = [self.lock(1), self.lock(2)]
        for step in range(1, 5):
            self.report(1, 0, 10 * step, {"n": 100 * step, "level": gauge(1)})
            self.see(f"n {1000 + 130 * step - 30} ")
            self.report(2, 4, 4 + 10 * step, {"n": 30 * step, "level": gauge(2)})
            self.see(f"n {1000 + 130 * step} ")
        self.press("w")
        self.see("2 workers", "live", "level 3", "last 10 s", "n 130 13/s")

        locks[0].close()
        self.see_windows(["1 worker ", "level 2", "n 130 13/s"], ["n 1520 "])
        os.remove(f"run/1-{0:016}.json")
        self.press("W")
        self.see("n 1120 ")
        self.press("w")
        self.see("n 130 13/s")
        locks[1].close()
        self.press("w", "w")
        self.see("ENDED", "last 44 s", "n 520 ")

    def test_a_window_leaves_out_the_workers_that_the_total_does(self):
        self.top("run")
        for pid, unit, value in (1, "kg", 7000), (2, "t", 3):
            self.lock(pid)
            self.report(pid, pid, pid + 1, {"n": {"kind": "counter", "value": value, "unit": unit}})
            self.see(f"last {pid} s", f"n {value} ")

    def test_the_directory_is_left_as_it_was(self):
        self.report(1, 0, 1, {"n": 1})
        self.lock(1).close()
        Path(f"run/1-{0:016}.json.{0:016}.tmp").touch()
        Path(f"run/2-{0:016}.json").write_text("{")

        def state():
            return {path: path.stat().st_ctime_ns for path in [Path("run"), *Path().glob("run/*")]}

        before = state()
        self.top("run")
        self.see("n 1", "/2-0000", "cut short")
        self.quit()
        self.assertEqual(state(), before)

    def test_keys_work_while_a_read_is_stuck(self):
        self.report(1, 0, 1, {"n": 1})
        directory = os.open("run", os.O_RDONLY)
        self.addCleanup(os.close, directory)
        fcntl.flock(directory, fcntl.LOCK_EX)
        self.top("run")
        self.press("Tab")
        self.see("READING", "timer tree")
        self.quit()


class Reporters(TopTest):
    def follow(self, variable, target):
        self.top(target)
        environment = {**os.environ, variable: target, "STATREG_INTERVAL_MS": "30"}
        with subprocess.Popen(os.environ["WORKER"], stdin=subprocess.PIPE, env=environment):
            self.until(lambda screen: re.search(r"ticks +\d+ +[1-9][\d.]*/s +[▁-█]{3}", screen))
        total = self.output("show", target).split()[-1]
        self.press("W", "W")
        self.see("whole run", f"ticks {total} ")

    def test_a_file(self):
        self.follow("STATREG_JSON_FILE", "s")

    def test_a_log(self):
        self.follow("STATREG_JSON_LINES", "s")

    def test_a_directory(self):
        os.mkdir("run")
        self.follow("STATREG_DIRECTORY", "run")
        self.see("ENDED")


class Processes(TopTest, LiveTest):
    def follow(self, source, worker):
        self.top("-wall", source)
        self.see("live", "hits 1 ")
        worker.tell("counter hits 20")
        self.see("hits 21 ")
        self.press("w")
        self.see("hits 0 0/s")
        self.press("W")

    def test_a_pid(self):
        worker = self.worker("counter hits 1")
        self.follow(str(worker.process.pid), worker)
        worker.tell("counter hits 300").kill()
        self.see("ENDED", "the process has ended", "hits 321 ")

    def test_a_directory(self):
        worker = self.worker("counter hits 1")
        self.follow("run", worker)
        worker.tell("counter hits 300").kill()
        self.see("ENDED", "hits 321 ")
        self.press("W")
        self.see("[5m]", "· last ", "hits 321 ")

    def test_a_url(self):
        os.environ["no_proxy"] = "*"
        self.follow(self.serve().url.geturl() + ".json", self.worker("counter hits 1"))

    def test_a_log_at_a_url_counts_once(self):
        class Quiet(http.server.SimpleHTTPRequestHandler):
            def log_message(self, *_):
                pass

        os.environ["no_proxy"] = "*"
        server = self.enterContext(http.server.HTTPServer(("127.0.0.1", 0), Quiet))
        threading.Thread(target=server.serve_forever, args=[0.01]).start()
        self.addCleanup(server.shutdown)
        replace("s", interval(0, 1, {"n": 5}))
        self.top(f"http://127.0.0.1:{server.server_port}/s")
        self.see("n 5 5/s")
        replace("s", interval(0, 1, {"n": 5}) + interval(1, 2, {"n": 1}))
        self.see("last 2 s", "n 6 3/s")


if __name__ == "__main__":
    unittest.main()
