"""Live files as sources, and the commands that need one."""

import fcntl
import json
import os
import re
import signal
import subprocess
import threading
import time
import unittest
from pathlib import Path
from subprocess import PIPE

from command import ARCHIVE, PROGRAM, STATREG, WATCHED, LiveTest, by_key, rows, script, wait_for

EVERY_KIND = ("counter hits 1", "avg avg 1 2", "stddev stddev 1 5", "histogram histogram 3 900",
              "detailed detailed details=a,b 1:2", "region region 7", "gauge level 3")
WORKERS, DAMAGED = "statreg/serve/workers", "statreg/serve/damaged_files"


def recorded(stats):
    return {key: stat for key, stat in stats.items() if not key.startswith("process_")}


class Sources(LiveTest):
    def stats(self, source):
        return by_key(self.output("show", "-f", "json", source))

    def test_living_workers_have_the_series_of_a_process(self):
        cpu, start = "process_cpu_seconds_total", "process_start_time_seconds"
        first = self.worker("counter hits 1")
        time.sleep(0.02)  # a start is known to the clock tick
        second = self.worker("counter hits 1")
        own = [self.stats(str(worker.process.pid)) for worker in (first, second)]
        self.assertEqual(own[0]["process_open_fds"]["value"],
                         len(os.listdir(f"/proc/{first.process.pid}/fd")))
        self.assertLess(own[0][start]["value"], own[1][start]["value"])
        server = self.serve()
        self.assertEqual(self.shown(start), own[0][start]["value"])
        self.assertEqual(server.values(start, "process_threads"), [own[0][start]["value"], 2])
        before = float(*server.values(cpu))
        first.kill()
        self.assertEqual(server.values(start, "process_threads"), [own[1][start]["value"], 1])
        self.assertGreaterEqual(float(*server.values(cpu)), before)
        self.assertEqual(list(self.stats(Path("run", ARCHIVE))), ["hits"])

    def test_every_source_gives_what_the_process_would_publish(self):
        expected = by_key(Path(self.record("own", *EVERY_KIND)).read_text())
        worker = self.worker(*EVERY_KIND)
        sources = [str(worker.process.pid), worker.live_file, "run"]
        worker.process.send_signal(signal.SIGSTOP)
        for source in sources:
            self.assertEqual(recorded(self.stats(source)), expected)
            self.assertEqual(self.output("diff", "-k", "!process_*", "own", source), "")
            self.assertEqual(by_key(self.output("merge", "own", source))["hits"]["value"], 2)
            self.assertIn('"key":"histogram"', self.output("report", source))
        worker.kill()
        for source in sources[1:]:
            self.assertEqual(self.stats(source), expected)

    def test_a_file_wins_over_a_pid(self):
        pid = str(self.worker("counter hits 1").process.pid)
        self.record(pid, "counter hits 20")
        self.assertEqual(self.stats(pid)["hits"]["value"], 20)

    def test_a_pid_that_leads_nowhere_is_explained(self):
        self.assertIn("no such process", self.refusal("show", "99999999"))
        self.assertRegex(self.refusal("show", str(os.getpid())),
                         "STATREG_LIVE=DIR, where DIR exists|STATREG_LIVE names here")

    def test_a_file_that_is_still_being_made_is_empty(self):
        unmade = Path(f"run/1-{0:016x}.live")
        unmade.touch()
        self.assertEqual(self.stats(unmade), {})
        self.worker("counter hits 1")
        self.assertEqual(self.shown("hits"), 1)
        self.assertEqual(len(self.output("list", "run").splitlines()), 2)
        self.assertEqual(self.serve().values("hits", DAMAGED), [1, 0])
        self.assertTrue(unmade.exists())
        os.utime(unmade, (1, 1))
        self.output("fold", "run")
        self.assertFalse(unmade.exists())

    def test_a_living_workers_damaged_file_gives_no_total(self):
        self.worker("counter hits 1")
        damaged = self.worker("counter hits 20").live_file
        with open(damaged, "r+b") as file:
            file.write(b"scribble")
        self.assertIn(str(damaged), self.refusal("show", "run"))
        self.assertEqual(self.serve().fetch("/metrics")[0], 500)

    def test_a_damaged_file_is_named_and_kept(self):
        self.worker("counter hits 1")
        cut = self.worker("counter hits 20").kill().live_file
        os.truncate(cut, 100)
        for command in "show", "where", "trace", "record":
            self.assertIn(str(cut), self.refusal(command, cut))
        self.assertIn(str(cut), self.statreg("list", "run", status=2).stderr)
        self.assertIn(str(cut), self.statreg("fold", "run", status=2).stderr)
        self.assertEqual(self.serve().values("hits", DAMAGED), [1, 1])
        self.assertTrue(cut.exists())

    def test_the_command_has_no_live_file(self):
        self.serve()
        self.assertEqual(os.listdir("run"), [])


class Directories(LiveTest):
    def test_a_killed_worker_loses_nothing_and_is_folded(self):
        workers = [self.worker(*EVERY_KIND[:-1]) for _ in range(3)]
        server = self.serve()
        expected = recorded(server.stats())
        self.assertEqual([expected[key]["value"] for key in ("hits", WORKERS)], [3, 3])
        for worker, end in zip(workers, ("kill", "stop", "kill")):
            getattr(worker, end)()
            expected[WORKERS]["value"] -= 1
            self.assertEqual(recorded(server.stats()), expected)
            self.assertEqual(recorded(server.stats()), expected)
        self.assertEqual(os.listdir("run"), [ARCHIVE])
        self.assertEqual(os.stat(f"run/{ARCHIVE}").st_mode & 0o777, 0o600)
        self.assertEqual(server.stop(), "")

    def test_the_gauges_of_the_dead_show_only_when_none_lives(self):
        self.worker("gauge level 1", "gauge old 7").kill()
        newest = self.worker("gauge level 20")
        self.assertEqual(rows(self.output("show", "-k", "!process_*", "run"))[1:], ["level 20"])
        newest.kill()
        self.assertEqual(rows(self.output("show", "run"))[1:], ["level 20", "old 7"])
        self.assertEqual(self.serve().values("level", "old"), [None, None])

    def test_reports_and_live_files_mix_and_a_process_with_both_counts_once(self):
        self.variables = ["STATREG_DIRECTORY"]
        self.worker("counter hits 1")
        self.variables = ["STATREG_DIRECTORY", "STATREG_LIVE"]
        both = [self.worker("counter hits 20") for _ in range(2)]
        self.assertEqual(len(list(Path("run").glob("*.json"))), 3)
        server = self.serve()
        self.assertEqual(server.values("hits", WORKERS), [41, 3])
        both[0].kill()
        both[1].stop()
        self.assertEqual(self.shown("hits"), 41)
        for _ in range(2):
            self.assertEqual(server.values("hits", WORKERS), [41, 1])
        self.assertEqual(len(os.listdir("run")), 3)

    def test_fold_clears_the_dead_and_keeps_the_total(self):
        living = self.worker("counter hits 1")
        self.worker("counter hits 20").kill()
        self.assertEqual(self.output("fold", "run"), "")
        self.assertEqual(set(os.listdir("run")), {ARCHIVE, living.live_file.name})
        self.assertEqual(self.shown("hits"), 21)
        self.assertIn("missing", self.refusal("fold", "missing"))

    def test_a_reader_waits_for_a_fold(self):
        self.worker("counter hits 1")
        moved = self.worker("counter hits 20").kill().live_file
        folder = os.open("run", os.O_RDONLY)
        fcntl.flock(folder, fcntl.LOCK_EX)
        moved.rename("aside")
        reader = self.start(STATREG, "show", "run")
        wait_for("the reader", lambda: reader.poll() is not None or re.search(
            rf"-> FLOCK .* {reader.pid} ", Path("/proc/locks").read_text()))
        os.rename("aside", moved)
        os.close(folder)
        self.assertIn("hits 21", rows(reader.stdout.read()))

    def test_a_readers_total_never_falls_while_workers_are_killed_and_folded(self):
        def read():
            while not done.is_set():
                seen.append(self.shown("requests"))

        parent, done, seen = self.watched(), threading.Event(), []
        self.serve("--interval=0.01")
        reader = threading.Thread(target=read)
        reader.start()
        try:
            for _ in range(100):
                os.kill(int(self.order(parent, "fork")), signal.SIGKILL)
        finally:
            done.set()
            reader.join()
        self.assertEqual(seen, sorted(seen))
        self.assertEqual(self.shown("requests"), 100005)
        self.assertLessEqual(seen[-1], 100005)


class Commands(LiveTest):
    def test_list(self):
        os.symlink(PROGRAM, "a\033[2Jb")
        dead, living = self.worker("counter a 1").kill(), self.start("./a\033[2Jb")
        self.order(living, script("counter a 1", "counter b 1") + "flush")
        table = rows(self.output("list", "run", "./run"))
        self.assertEqual(table[0], "pid state age keys command file")
        self.assertRegex(table[1], rf"{dead.process.pid} dead \S+ \w+ 1 cli-program .*run/")
        self.assertRegex(table[2], rf"{living.pid} living \S+ \w+ 2 a\\u001b\[2Jb .*run/")
        self.assertEqual(len(table), 3)
        self.assertIn("missing", self.refusal("list", "missing"))

    def test_where(self):
        process = self.watched()
        self.assertIn("no scope is open", self.output("where", str(process.pid)))
        self.order(process, "stick")
        for state, source in ("living", str(process.pid)), ("dead", "run"):
            text = self.output("where", source)
            self.assertTrue(text.startswith(f"process {process.pid}, {state}: cli-watched\n"), text)
            self.assertRegex(text,
                             rf"  thread {process.pid}\n +\S+ \w+  request\n +\S+ \w+    query\n")
            self.assertRegex(text, r"  thread \d+ writer\n +\S+ \w+  flush\n")
            self.assertNotIn("parse", text)
            process.kill()
            process.wait()

    def test_trace(self):
        process = self.watched()
        self.assertIn("has no events", self.statreg("trace", str(process.pid)).stderr)
        self.order(process, "stick")
        self.watched()
        events = json.loads(self.output("trace", str(process.pid)))["traceEvents"]
        self.assertLessEqual({"parse", "cache miss"}, {event["name"] for event in events})
        self.assertEqual({event["pid"] for event in events}, {process.pid})
        process.kill()
        process.wait()
        self.output("trace", "-o", "trace.json", "run")
        after_death = json.loads(Path("trace.json").read_text())["traceEvents"]
        for trace in events, after_death:
            self.assertCountEqual(
                [event["name"] for event in trace if event.get("args", {}).get("unfinished")],
                ["request", "query", "flush"])
        self.assertEqual(*([(event["name"], event.get("ts")) for event in trace]
                           for trace in (events, after_death)))

        def spans(*options):
            trace = json.loads(self.output("trace", *options, "run"))
            return {event["name"] for event in trace["traceEvents"] if event["ph"] == "X"}

        self.assertEqual(spans("--from=-1000", "--to=1000"), spans())
        self.assertEqual(spans("--from=-1e-12"), {"request", "query", "flush"})
        self.assertNotIn("query", spans("--to=0"))
        self.assertIn("leave nothing", self.refusal("trace", "--from=1000", "run"))
        self.order(self.watched(), "stick")
        self.assertIn("name one of them", self.refusal("trace", "run"))

    def test_what_is_no_live_file_is_refused(self):
        self.record("text", "counter a 1")
        for command in "where", "trace":
            for source in "text", "missing", "run":
                self.assertIn(source, self.refusal(command, source))
        self.assertIn("is not a pid", self.refusal("record", "text"))

    def test_record_ends_with_the_last_figures_of_a_process(self):
        worker = self.worker("counter hits 1", "counter other 1")
        recorder = self.start(STATREG, "record", "-i0.01", "-khits", str(worker.process.pid))
        first = recorder.stdout.readline()
        recorder.send_signal(signal.SIGSTOP)
        os.utime(worker.tell("counter hits 20").kill().live_file, (1, 1))
        recorder.send_signal(signal.SIGCONT)
        Path("log").write_text(first + recorder.stdout.read())
        self.assertEqual(recorder.wait(), 0)
        self.assertEqual(by_key(first)["hits"]["value"], 1)
        times = [json.loads(line)["time_ns"] for line in Path("log").read_text().splitlines()]
        self.assertEqual(times, sorted(times))
        self.assertEqual(rows(self.output("show", "log")), ["key value", "hits 21"])

    def test_record_stops_at_a_count_or_a_signal(self):
        worker = self.worker("counter hits 1")
        self.assertEqual(len(self.output("record", "-i0.01", "-n3", "run").splitlines()), 3)
        recorder = self.start(STATREG, "record", "-i3600", "run")
        first = recorder.stdout.readline()
        os.utime(worker.tell("counter hits 20").kill().live_file, (1, 1))
        recorder.terminate()
        last = recorder.stdout.read()
        self.assertEqual(by_key(last)["hits"]["value"], 21)
        self.assertGreater(json.loads(last)["time_ns"], json.loads(first)["time_ns"])
        self.assertEqual(recorder.wait(), 0)


class Run(LiveTest):
    def setUp(self):
        super().setUp()
        self.environment = {**os.environ, "TMPDIR": "run"}

    def tearDown(self):
        self.assertEqual(os.listdir("run"), [])

    def run_it(self, *arguments, **options):
        return self.statreg("run", *arguments, env=self.environment, **options)

    def test_the_table_and_the_status(self):
        done = self.run_it("--", "sh", "-c", 'cd /; "$0"; exit 7', PROGRAM, status=7,
                           input=script("counter hits 3", "gauge level 4"))
        self.assertEqual((rows(done.stdout), done.stderr), (["key value", "hits 3", "level 4"], ""))

    def test_options_end_at_the_program(self):
        self.run_it("-fjson", "-ostats", "-kreq*", WATCHED, "-x", input="")
        self.assertEqual(by_key(Path("stats").read_text())["requests"]["value"], 5)

    def test_a_signal_to_either_process(self):
        for number, to_program in (signal.SIGKILL, True), (signal.SIGTERM, False):
            with subprocess.Popen([STATREG, "run", WATCHED], text=True, env=self.environment,
                                  stdin=PIPE, stdout=PIPE, stderr=PIPE) as process:
                self.order(process, "nothing")
                [file] = wait_for("the file", lambda: list(Path("run").glob("*/*.live")))
                os.kill(int(file.name.split("-")[0]) if to_program else process.pid, number)
                self.assertEqual(process.wait(), 128 + number)
                self.assertIn("requests 5", rows(process.stdout.read()))
                self.assertIn(f"signal {int(number)}", process.stderr.read())

    def test_a_program_that_cannot_run_or_has_no_stats(self):
        self.assertIn("cannot run missing", self.run_it("missing", status=127).stderr)
        self.assertIn("cannot run /dev/null", self.run_it("/dev/null", status=126).stderr)
        self.assertIn("made no live file", self.run_it("true").stderr)

    def test_the_program_inherits_no_signal_settings_from_the_command(self):
        def masks(*before):
            text = subprocess.run([*before, "cat", "/proc/self/status"], env=self.environment,
                                  capture_output=True, text=True, check=True).stdout
            return re.findall(r"Sig(?:Blk|Ign).*", text)

        self.assertEqual(masks(STATREG, "run"), masks())

    def test_lost_output_hides_no_failure(self):
        with open("/dev/full", "w") as full:
            for own, status in (0, 2), (7, 7):
                self.run_it("sh", "-c", f'"$0"; exit {own}', WATCHED, input="", stdout=full,
                            status=status)


if __name__ == "__main__":
    unittest.main()
