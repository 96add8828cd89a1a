import fcntl
import json
import os
import random
import resource
import shutil
import socket
import threading
import unittest
from pathlib import Path
from subprocess import PIPE, run

from command import ARCHIVE, STATREG, DirectoryTest, Server, wait_for

WORKERS, DAMAGED, MISMATCHED = (
    "statreg/serve/" + name for name in ("workers", "damaged_files", "mismatched_stats"))
EVERY_KIND = ("counter hits 1", "avg avg 1 2", "stddev stddev 1 5", "histogram histogram 3 900",
              "detailed detailed details=a,b 1:2", "region region 7", "timer outer/inner 9")


class Serve(DirectoryTest):
    def test_it_listens_on_loopback_and_starts_empty(self):
        server = self.serve()
        self.assertEqual(server.url.hostname, "127.0.0.1")
        self.assertIn(f" 0100007F:{server.url.port:04X} 00000000:0000 0A ",
                      Path("/proc/net/tcp").read_text())
        self.assertEqual(server.values(WORKERS), [0])
        self.assertIn("the port is in use", self.refusal("serve", f"-p{server.url.port}", "run"))
        self.assertIn("not a numeric", self.refusal("serve", "-p0", "-a", "1.2.3", "run"))
        self.assertIn("missing: No such file", self.refusal("serve", "-p0", "missing"))
        self.assertIn("not a directory", self.refusal("serve", "-p0", self.record("file")))
        self.assertEqual(server.stop(), "")

    def test_a_window_counts_through_the_end_of_a_worker(self):
        worker = self.worker("counter hits 1")
        server = self.serve()

        def recent_hits(window):
            stats = json.loads(server.fetch(f"/metrics.json?window={window}")[1])["stats"]
            return next(stat["value"] for stat in stats if stat["key"] == "hits")

        self.assertEqual(recent_hits("1h"), 1)
        worker.tell("counter hits 20").kill()
        self.worker("counter hits 300")
        self.assertEqual(recent_hits("1h"), 321)
        self.assertEqual(recent_hits("1ms"), 0)
        self.assertIn(">hits<", server.fetch("/")[1])

    def test_it_takes_the_socket_that_systemd_gives(self):
        self.worker("counter hits 7")
        with socket.create_server(("127.0.0.1", 0)) as listener:
            def activated(count):
                return ("sh", "-c", f'LISTEN_PID=$$ LISTEN_FDS={count} exec "$@" 3<&0', "sh",
                        STATREG, "serve", "-p0", "run")

            server = Server(self.start(*activated(1), stdin=listener, stderr=PIPE))
            self.assertEqual(server.url.port, listener.getsockname()[1])
            self.assertEqual(server.values("hits"), [7])
            self.assertEqual(server.stop(), "")
            refused = run(activated(2), stdin=listener, capture_output=True, text=True)
            self.assertIn("one socket", refused.stderr)

    def test_no_figure_changes_as_workers_end(self):
        workers = [self.worker(*EVERY_KIND) for _ in range(3)]
        server = self.serve()
        expected = server.stats()
        self.assertEqual(expected["histogram"]["count"], 6)
        for worker, end in zip(workers, ("kill", "stop", "kill")):
            getattr(worker, end)()
            expected[WORKERS]["value"] -= 1
            self.assertEqual(server.stats(), expected)
            self.assertEqual(server.stats(), expected)
        self.assertEqual(os.listdir("run"), [ARCHIVE])
        self.assertEqual(server.stop(), "")
        self.assertEqual(self.serve().stats(), expected)

    def test_a_killed_worker_loses_only_what_it_had_not_reported(self):
        killed, stopped = self.worker("counter hits 1"), self.worker("counter hits 20")
        for worker, hits in (killed, 300), (stopped, 4000):
            worker.process.stdin.write(f"counter\thits\t{hits}\nwrite\n")
            worker.process.stdin.flush()
            worker.process.stdout.readline()
        killed.kill()
        stopped.stop()
        self.assertEqual(self.serve().values("hits"), [4021])

    def test_a_pid_that_is_used_again_is_another_worker(self):
        server, worker = self.serve(), self.worker()
        worker.tell("counter hits 100", last="exec")
        worker.tell("counter hits 1")
        self.assertEqual(server.values("hits", WORKERS), [101, 1])

    def test_gauges_are_of_the_living(self):
        first, second = (
            self.worker(f"gauge busy {n}", f"gauge limit {n}", f"gauge queue range 90{n} {n}",
                        f"real_gauge load {n / 4}") for n in (2, 5))
        server = self.serve("--gauges", "max:lim*")
        keys = "busy", "limit", "queue", "load"
        self.assertEqual(server.values(*keys), [7, 5, 7, 1.75])
        second.kill()
        self.assertEqual(server.values(*keys), [2, 2, 2, 0.5])
        self.assertEqual(self.shown("queue"), 2)
        first.stop()
        for _ in range(2):
            self.assertEqual(server.values(*keys), [None, None, 0, None])
            self.assertEqual([server.stats()["queue"][name] for name in ("count", "min", "max")],
                             [4, 2, 905])

    def test_the_folder_stays_small_without_a_scrape(self):
        self.serve("--interval=0.01")
        for i in range(10):
            worker = self.worker("counter hits 1", f"gauge started label={i} 1")
            Path(f"{worker.report}.{i:016x}.tmp").write_text("{")
            worker.kill()
        Path(f"run/1-{0:016x}.lock").touch()
        wait_for("the folder to empty", lambda: os.listdir("run") == [ARCHIVE])
        self.assertEqual(self.shown("hits"), 10)
        self.assertNotIn("started", Path("run", ARCHIVE).read_text())

    def test_other_files_are_left_alone(self):
        worker = self.worker("counter hits 1")
        names = ["notes.json", "1-abc.json", "a.tmp", "a.lock", f"1-{0:016x}.json.bak",
                 f"{worker.report.name}.{0:016x}.tmp"]
        for name in names:
            shutil.copy(worker.report, Path("run", name))
        self.worker("counter hits 20").kill()
        self.assertEqual(self.serve().values("hits"), [21])
        self.assertLess(set(names), set(os.listdir("run")))

    def test_show_reads_the_folder_and_changes_nothing(self):
        self.worker("counter hits 1").kill()
        self.worker("counter hits 20")
        files = sorted(os.listdir("run"))
        self.assertEqual(self.shown("hits"), 21)
        self.assertEqual(sorted(os.listdir("run")), files)

    def test_a_reader_that_is_stuck_only_delays_folding(self):
        self.worker("counter hits 1").kill()
        folder = os.open("run", os.O_RDONLY)
        fcntl.flock(folder, fcntl.LOCK_SH)
        server = self.serve()
        self.assertEqual(server.values("hits"), [1])
        self.assertNotIn(ARCHIVE, os.listdir("run"))
        os.close(folder)
        self.assertEqual(server.values("hits"), [1])
        self.assertEqual(os.listdir("run"), [ARCHIVE])

    def test_an_ended_workers_damaged_file_is_left_out_and_kept(self):
        self.worker("counter hits 1").kill()
        cut, empty = (self.worker("counter hits 20").kill().report for _ in range(2))
        whole = cut.read_text()
        cut.write_text(whole[:-9])
        empty.write_text("")
        os.mkfifo(f"run/1-{0:016x}.json")
        server = self.serve()
        for _ in range(3):
            self.assertEqual(server.values("hits", DAMAGED), [1, 3])
        cut.write_text(whole)
        self.assertEqual(server.values("hits", DAMAGED), [21, 2])
        messages = server.stop()
        self.assertEqual(messages.count(str(cut)), 1)
        self.assertIn(str(empty), messages)

    def test_a_total_that_would_be_too_low_for_now_is_not_served(self):
        self.worker("counter hits 1").kill()
        living, server = self.worker("counter hits 20"), self.serve()
        self.assertEqual(server.values("hits"), [21])
        self.worker("counter hits 300").kill()
        for path in living.report, Path("run", ARCHIVE):
            whole = path.read_text()
            path.write_text(whole[:-9])
            status, reason = server.fetch("/metrics")
            self.assertEqual(status, 500)
            self.assertIn(str(path), reason)
            self.assertEqual(path.read_text(), whole[:-9])
            path.write_text(whole)
        self.assertEqual(server.values("hits"), [321])

    def test_a_full_disk_only_delays_folding(self):
        server = self.serve()
        limits = resource.prlimit(server.process.pid, resource.RLIMIT_FSIZE)
        resource.prlimit(server.process.pid, resource.RLIMIT_FSIZE, (10, limits[1]))
        for total in 1, 2:
            self.worker("counter hits 1").kill()
            self.assertEqual(server.values("hits"), [total])
        resource.prlimit(server.process.pid, resource.RLIMIT_FSIZE, limits)
        self.assertEqual(server.values("hits"), [2])
        self.assertEqual(os.listdir("run"), [ARCHIVE])
        self.assertEqual(server.stop().count("cannot write"), 1)

    def test_the_newest_worker_defines_a_key(self):
        def state():
            stats = server.stats()
            return (stats["wait"]["bounds"], stats["wait"]["count"], stats["hits"]["value"],
                    stats[MISMATCHED]["value"])

        server = self.serve()
        self.worker("histogram wait bounds=10 1", "counter hits 1").kill()
        old = self.worker("histogram wait bounds=10 1", "counter hits 1")
        os.utime(old.report.with_suffix(".lock"), (1, 1))
        self.assertEqual(state(), ([10], 2, 2, 0))
        new = self.worker("histogram wait bounds=20 1 2 3", "counter hits 1")
        self.assertEqual(state(), ([20], 3, 3, 2))
        old.kill()
        state()
        self.assertEqual(state(), ([20], 3, 3, 0))
        new.kill()
        self.assertEqual(state(), ([20], 3, 3, 0))
        self.assertRegex(server.stop(), f"'wait' has other buckets in run/{ARCHIVE} than in "
                                        f"run/{new.process.pid}-")

    def test_totals_never_fall_while_workers_come_and_go_under_two_servers(self):
        def scrape(server, seen):
            while not done.is_set():
                seen += server.values("hits")
            seen += server.values("hits")

        done, generator = threading.Event(), random.Random(1)
        workers = [self.worker("counter hits 1", interval_ms=1) for _ in range(4)]
        views = {self.serve("--interval=0.01"): [] for _ in range(2)}
        threads = [threading.Thread(target=scrape, args=view) for view in views.items()]
        for thread in threads:
            thread.start()
        try:
            for _ in range(100):
                generator.choice(workers).tell("counter hits 1")
                ending = workers.pop(generator.randrange(len(workers)))
                generator.choice([ending.kill, ending.stop])()
                workers.append(self.worker("counter hits 1", interval_ms=1))
        finally:
            done.set()
            for thread in threads:
                thread.join()
        for server, seen in views.items():
            self.assertEqual(seen, sorted(seen))
            self.assertEqual(seen[-1], 204)
            self.assertEqual(server.stop(), "")


if __name__ == "__main__":
    unittest.main()
