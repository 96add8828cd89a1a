"""strace kills serve at each system call that touches the folder, or makes that call fail."""

import itertools
import os
import shutil
import signal
import unittest
from pathlib import Path

from command import ARCHIVE, DirectoryTest, by_key

DRAFT = "statreg-archive.draft"
CALLS = "openat", "read", "getdents64", "flock", "write", "fsync", "renameat", "unlinkat"


class Crashes(DirectoryTest):
    def setUp(self):
        super().setUp()
        self.worker("counter hits 1").kill()
        self.serve().stop()
        self.variables = ["STATREG_DIRECTORY", "STATREG_LIVE"]
        self.worker("counter hits 20").kill()
        self.variables = ["STATREG_DIRECTORY"]
        self.worker("counter hits 300").stop()

    def fold_with(self, call, fault, number):
        """Whether there were that many calls. Even when stopped at once, serve folds first."""
        names = {ARCHIVE, DRAFT, *os.listdir("run"), "."}
        only = [f"--trace-path={Path('run', name).resolve()}" for name in names]
        server = self.serve(under=["strace", "-D", "-qq", "-o", "trace", *only, f"--trace={call}",
                                   f"--inject={call}:{fault}:when={number}"])
        server.process.terminate()
        server.process.communicate()
        self.assertIn(server.process.returncode, (0, -signal.SIGKILL))
        return server.process.returncode != 0 or "INJECTED" in Path("trace").read_text()

    def check_every_call(self, fault):
        """Each run starts from the same files, and is followed by another worker and server."""
        shutil.copytree("run", "start")
        late = self.worker("counter hits 4000").stop().report
        late_text = late.read_text()
        struck = set()
        for call in CALLS:
            for number in itertools.count(1):
                shutil.rmtree("run")
                shutil.copytree("start", "run")
                if not self.fold_with(call, fault, number):
                    break
                struck.add(call)
                self.assertEqual(self.shown("hits"), 321, (call, number))
                late.write_text(late_text)
                self.assertEqual(self.serve().stop(), "")
                self.assertEqual(os.listdir("run"), [ARCHIVE], (call, number))
                self.assertEqual(by_key(Path("run", ARCHIVE).read_text())["hits"]["value"], 4321)
        self.assertEqual(struck, set(CALLS))

    def test_a_kill_at_any_call(self):
        self.check_every_call("signal=KILL")

    def test_an_error_from_any_call(self):
        self.check_every_call("error=EIO")

    def test_a_kill_while_recovering_from_one_before_the_commit(self):
        self.assertTrue(self.fold_with("renameat", "signal=KILL", 2))
        self.assertIn(DRAFT, os.listdir("run"))
        self.check_every_call("signal=KILL")

    def test_a_kill_while_recovering_from_one_after_the_commit(self):
        self.assertTrue(self.fold_with("fsync", "signal=KILL", 5))
        self.assertEqual(len(list(Path("run").glob("*.folding"))), 2)
        self.assertNotIn(DRAFT, os.listdir("run"))
        self.worker("counter hits 0").kill()
        self.check_every_call("signal=KILL")


if __name__ == "__main__":
    unittest.main()
