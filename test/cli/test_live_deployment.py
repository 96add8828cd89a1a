"""Live files under a real Prometheus, in other namespaces and on a full disk."""

import os
import random
import signal
import subprocess
import unittest

from command import ARCHIVE, PATIENCE, STATREG, WATCHED, LiveTest, rows, wait_for
from scraping import ScrapingTest


class Prometheus(ScrapingTest):
    def test_the_total_is_exact_while_workers_are_killed(self):
        parent, server, generator = self.watched(), self.serve(), random.Random(1)
        self.start_prometheus(server.url.netloc)
        workers = [int(self.order(parent, "fork")) for _ in range(4)]
        total = 4005
        for _ in range(8):
            for _ in range(10):
                os.kill(workers.pop(generator.randrange(4)), signal.SIGKILL)
                workers.append(int(self.order(parent, "fork")))
                total += 1000
            wait_for(total, lambda: self.query("requests_total") == [total])
        parent.kill()
        wait_for("the deaths", lambda: self.query("statreg_serve_workers") == [0])
        wait_for("the total", lambda: self.query("requests_total") == [84005])
        for series in "requests_total", "polls_total":
            self.assertEqual(self.query(f"resets({series}[1h])"), [0])
        self.assertEqual(self.query("max_over_time(requests_total[1h])"), [84005])
        self.assertEqual(os.listdir("run"), [ARCHIVE])
        self.assertEqual(server.stop(), "")


class Namespaces(LiveTest):
    def in_own(self, namespaces, commands):
        return subprocess.run(
            ["unshare", "--map-root-user", *namespaces, "sh", "-ec", commands], text=True,
            env={**os.environ, "STATREG": STATREG, "WATCHED": WATCHED}, capture_output=True,
            timeout=PATIENCE, check=True)

    def test_list_finds_the_running_and_tells_them_from_the_dead_of_the_same_pid(self):
        os.mkdir("other")
        alone = "--pid", "--fork", "--mount-proc"
        self.in_own(alone, 'STATREG_LIVE=run "$WATCHED" </dev/null & wait')
        table = rows(self.in_own(alone, """
            STATREG_LIVE=other sh -c 'mkfifo in; exec "$WATCHED" <>in >out' &
            until test -p in; do sleep 0.01; done
            echo >in
            until test -s out; do sleep 0.01; done
            STATREG_LIVE=run "$STATREG" list""").stdout)
        self.assertEqual(len(table), 3, table)
        self.assertRegex(table[1], r"^2 dead .*run/2-")
        self.assertRegex(table[2], r"^2 living .*other/2-")

    def test_an_incomplete_file_is_said_to_be_also_after_a_fold(self):
        done = self.in_own(["--mount"], """
            mount -t tmpfs -o size=1m none run
            echo fill | STATREG_LIVE=run "$WATCHED" >/dev/null
            mount -o remount,size=99m run
            "$STATREG" list run
            for source in run/*.live run; do "$STATREG" show -k requests "$source"; done
            "$STATREG" fold run
            "$STATREG" show -k requests run""")
        self.assertIn(".live (incomplete)", done.stdout)
        self.assertEqual(rows(done.stdout).count("requests 5"), 3)
        self.assertRegex(done.stderr, r"\A(statreg: warning: .*ran out of space.*\n){4}\Z")


if __name__ == "__main__":
    unittest.main()
