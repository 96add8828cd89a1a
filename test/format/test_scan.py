"""Compares the scan example with find(1). The argument is the example program."""

import json
import os
import pathlib
import shlex
import subprocess
import sys
import tempfile
import unittest

# In a cross build, Meson names the emulator here.
EMULATOR = shlex.split(os.environ.get("MESON_EXE_WRAPPER", ""))
SCAN = [*EMULATOR, os.path.abspath(sys.argv.pop(1))]
# Root reads any file unless it gives up these capabilities.
CAPABILITIES = "-dac_override,-dac_read_search"
AS_USER = [] if os.geteuid() else [
    "setpriv", f"--bounding-set={CAPABILITIES}", f"--inh-caps={CAPABILITIES}"]


def make_deep_chain(top):
    """Goes past PATH_MAX, and deeper than the descriptors that the scan is allowed."""
    parent = os.open(top, os.O_RDONLY)
    for _ in range(300):
        os.mkdir("d" * 30, dir_fd=parent)
        child = os.open("d" * 30, os.O_RDONLY, dir_fd=parent)
        os.close(parent)
        parent = child
        leaf = os.open("leaf", os.O_WRONLY | os.O_CREAT, dir_fd=parent)
        os.write(leaf, b"deep")
        os.close(leaf)
    os.close(parent)


def make_awkward_tree(top):
    top.mkdir()
    for size, name in enumerate(["empty", "a b", "new\nline", "-rf", ".hidden", "\udcff", "é"]):
        (top / name).write_bytes(b"x" * size * 30000)
    os.link(top / "a b", top / "hard")
    for name, target in {"to_file": "a b", "loop": ".", "out": "/usr", "broken": "no"}.items():
        (top / name).symlink_to(target)
    os.mkfifo(top / "fifo")
    (top / "secret").write_bytes(b"unreadable")
    (top / "secret").chmod(0)
    (top / "closed").mkdir()
    (top / "closed" / "unseen").write_bytes(b"unseen")
    (top / "closed").chmod(0)
    make_deep_chain(top)


class Scan(unittest.TestCase):
    def setUp(self):
        self.home = pathlib.Path(tempfile.mkdtemp())
        self.addCleanup(subprocess.run, ["rm", "-rf", self.home], check=True)
        self.addCleanup(subprocess.run, ["chmod", "-R", "u+rwx", self.home], check=True)

    def run_here(self, *command):
        return subprocess.run([*AS_USER, "prlimit", "--nofile=64", *command], cwd=self.home,
                              capture_output=True, errors="replace", timeout=100)

    def scan(self, tree):
        result = self.run_here(*SCAN, "--json", tree)
        self.assertEqual(result.returncode, 0, result.stderr)
        self.assertIn("files/s", result.stderr)
        return {stat["key"]: stat for stat in json.loads(result.stdout)["stats"]}

    def test_totals_equal_finds(self):
        make_awkward_tree(self.home / "tree")
        (self.home / "link").symlink_to("tree")
        found = self.run_here("find", "tree", "-type", "f", "-printf", "%s\n")
        sizes = [int(line) for line in found.stdout.split()]
        self.assertEqual(len(sizes), 309, found.stderr)

        for tree in ("tree", self.home / "tree", "link"):
            stats = self.scan(tree)
            self.assertEqual(stats["scan/files"]["value"], len(sizes))
            self.assertEqual(stats["scan/bytes"]["value"], sum(sizes))
            self.assertEqual(stats["scan/file_size"]["max"], max(sizes))
            self.assertEqual(stats["scan/read_time"]["count"], len(sizes) - 1)
            self.assertEqual(stats["scan/errors"]["value"], 2)
            self.assertIn({"name": "denied", "value": 2}, stats["scan/errors"]["details"])

    def test_empty_tree(self):
        self.assertEqual(self.scan(".")["scan/files"]["value"], 0)
        self.assertRegex(self.run_here(*SCAN, ".").stdout, r"(?m)^scan/files +0$")

    def test_bad_roots_are_explained(self):
        (self.home / "file").touch()
        (self.home / "closed").mkdir(mode=0)
        for tree, cause in {"missing": "No such file", "file": "Not a directory",
                            "closed": "Permission denied"}.items():
            result = self.run_here(*SCAN, "--json", tree)
            self.assertEqual((result.returncode, result.stdout), (1, ""))
            self.assertIn(f"{tree}: {cause}", result.stderr)


unittest.main()
