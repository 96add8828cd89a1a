"""A pre-fork server as Prometheus's parsers see it, and the man page as man does."""

import os
import re
import signal
import subprocess
import unittest
from pathlib import Path

from prometheus_client.openmetrics.parser import text_string_to_metric_families

from command import ARCHIVE, PREFORK, DirectoryTest, wait_for

MAN_PAGE = Path(__file__).resolve().parents[2] / "tools/cli/statreg.1"


class Consumers(DirectoryTest):
    def scrape(self, server):
        page = server.fetch("/metrics")[1]
        subprocess.run(["promtool", "check", "metrics"], input=page, text=True, check=True)
        page = server.fetch("/metrics", Accept="application/openmetrics-text")[1]
        samples = {sample.name: sample.value for family in text_string_to_metric_families(page)
                   for sample in family.samples}
        return samples["requests_total"], samples["statreg_serve_workers"]

    def test_a_parent_and_four_workers_give_4005_whoever_is_killed(self):
        parent, server = self.start(PREFORK), self.serve()
        workers = [int(parent.stdout.readline()) for _ in range(5)][1:]
        self.assertEqual(self.scrape(server), (4005, 5))

        for worker in workers[:2]:
            os.kill(worker, signal.SIGKILL)
        wait_for("the deaths", lambda: server.values("statreg/serve/workers") == [3])
        self.assertEqual(self.scrape(server), (4005, 3))

        server.process.kill()
        server = self.serve()
        self.assertEqual(self.scrape(server), (4005, 3))

        parent.communicate()
        self.assertEqual(parent.returncode, 0)
        self.assertEqual(self.scrape(server), (4005, 0))
        self.assertEqual(os.listdir("run"), [ARCHIVE])

    def test_the_man_page_is_clean_and_has_every_command_and_option(self):
        man = subprocess.run(["man", "--warnings", "--no-hyphenation", "--local-file", MAN_PAGE],
                             capture_output=True, text=True, check=True,
                             env={"PATH": os.environ["PATH"], "LC_ALL": "C", "MANWIDTH": "80"})
        self.assertEqual(man.stderr, "")
        for command in re.findall(r"^  (\w+) ", self.output("--help"), re.M):
            self.assertIn(f"\n   {command}\n", man.stdout)
            for option in re.findall(r"(?:-\w, )?--[\w-]+", self.output(command, "--help")):
                self.assertIn(option, man.stdout, command)


if __name__ == "__main__":
    unittest.main()
