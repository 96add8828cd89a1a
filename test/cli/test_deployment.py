"""The descriptors, mounts, links and permissions that operators give to the command."""

import os
import socket
import subprocess
import unittest
from pathlib import Path

from command import ARCHIVE, PATIENCE, STATREG, DirectoryTest

# Without its capabilities, root obeys a file's mode as any owner does.
UNPRIVILEGED = ["setpriv", "--bounding-set=-all", "--inh-caps=-all"] if os.getuid() == 0 else []
# Only root can give a file away.
OWNER = (12345, 54321) if os.getuid() == 0 else (os.getuid(), os.getgid())


def after(commands):
    return ["sh", "-ec", commands + '; exec "$@"', "sh"]


def mounted(commands):
    return ["unshare", "--map-root-user", "--mount", *after(commands)]


def owner_and_mode(path):
    status = os.stat(path)
    return (status.st_uid, status.st_gid), status.st_mode & 0o777


class DeploymentTest(DirectoryTest):
    def run_under(self, under, *arguments):
        done = subprocess.run([*under, STATREG, *arguments], text=True, capture_output=True,
                              timeout=PATIENCE)
        return done.returncode, done.stderr

    def restrict(self, path, mode):
        self.addCleanup(os.chmod, path, 0o700)
        os.chmod(path, mode)


class Inputs(DeploymentTest):
    def test_standard_input_that_is_a_socket(self):
        text = Path(self.record("s", "counter hits 1")).read_text()
        for name in "-", "/dev/stdin", "/dev/fd/0":
            ours, theirs = socket.socketpair()
            with ours, theirs:
                ours.sendall(text.encode())
                ours.shutdown(socket.SHUT_WR)
                self.assertEqual(self.output("merge", name, stdin=theirs), text)

    def test_standard_input_that_is_closed(self):
        self.assertEqual(self.run_under(after("exec <&-"), "show", "-"),
                         (2, "statreg: (standard input): Bad file descriptor\n"))

    def test_a_message_is_one_write(self):
        ours, theirs = socket.socketpair(type=socket.SOCK_SEQPACKET)
        with ours, theirs:
            self.statreg("show", "missing", status=2, stderr=theirs)
            self.assertEqual(ours.recv(999), b"statreg: missing: No such file or directory\n")


class Pages(DeploymentTest):
    def setUp(self):
        super().setUp()
        self.page = self.output("report", self.record("s", "counter hits 1"))
        Path("run/page").write_text("old" * len(self.page))

    def check_written(self, under=(), path="run/page"):
        self.assertEqual(self.run_under(under, "report", "s", "-o", "run/page"), (0, ""))
        self.assertEqual(Path(path).read_text(), self.page)
        self.assertEqual(os.listdir("run"), ["page"])

    def test_standard_output_that_is_appended_to(self):
        for name in "/dev/stdout", "/dev/fd/1", "/proc/self/fd/1":
            Path("log").write_text("before\n")
            with open("log", "a") as log:
                self.output("report", "s", "-o", name, stdout=log)
                log.write("after\n")
            self.assertEqual(Path("log").read_text(), f"before\n{self.page}after\n")

    def test_standard_output_that_is_a_socket(self):
        ours, theirs = socket.socketpair()
        with ours, subprocess.Popen([STATREG, "report", "s", "-o/dev/stdout"], stdout=theirs):
            theirs.close()
            with ours.makefile(encoding="utf-8") as stream:
                self.assertEqual(stream.read(), self.page)

    def test_a_fifo(self):
        os.mkfifo("fifo")
        with subprocess.Popen([STATREG, "report", "s", "-o", "fifo"]):
            self.assertEqual(Path("fifo").read_text(), self.page)

    def test_the_owner_is_kept(self):
        os.chown("run/page", *OWNER)
        os.chmod("run/page", 0o606)
        for under in (), UNPRIVILEGED:
            self.check_written(under)
            self.assertEqual(owner_and_mode("run/page"), (OWNER, 0o606))

    def test_a_link_to_a_file_that_is_yet_to_be_made(self):
        os.remove("run/page")
        os.symlink("../target", "run/page")
        self.check_written(path="target")

    def test_a_hard_link(self):
        os.link("run/page", "twin")
        self.check_written(path="twin")

    def test_a_directory_that_cannot_be_written(self):
        self.restrict("run", 0o500)
        self.check_written(UNPRIVILEGED)

    def test_a_mounted_file(self):
        for first in "true", "mount --bind -o ro run run":
            Path("outside").write_text("old")
            self.check_written(mounted(f"{first}; mount --bind outside run/page"), "outside")

    def test_what_cannot_be_written_is_refused_before_the_input_is_read(self):
        os.mkfifo("silent")
        os.symlink("loop", "loop")
        self.restrict("run/page", 0o400)
        for under, path, cause in (
            (UNPRIVILEGED, "run/page", "Permission denied"),
            (mounted("mount --bind -o ro run run"), "run/new", "Read-only file system"),
            (after("exec >&-"), "/dev/stdout", "Bad file descriptor"),
            ((), "run", "Is a directory"),
            ((), "loop", "Too many levels of symbolic links"),
        ):
            self.assertEqual(self.run_under(under, "report", "silent", "-o", path),
                             (2, f"statreg: cannot write {path}: {cause}\n"))


class Serving(DeploymentTest):
    def setUp(self):
        super().setUp()
        self.worker("counter hits 1").kill()
        self.serve().stop()
        for _ in range(2):
            self.worker("counter hits 10").kill()

    def check_unfolded(self, cause, under=()):
        server = self.serve(under=under)
        for _ in range(2):
            self.assertEqual(server.values("hits"), [21])
        [message] = server.stop().splitlines()
        self.assertIn(cause, message)
        self.assertEqual(self.shown("hits"), 21)

    def test_a_directory_that_cannot_be_read_is_refused(self):
        for mode in 0o300, 0o600:
            self.restrict("run", mode)
            self.assertEqual(self.run_under(UNPRIVILEGED, "serve", "-p0", "run"),
                             (2, "statreg: cannot read run: Permission denied\n"))

    def test_a_directory_that_cannot_be_written(self):
        self.check_unfolded("Read-only file system", mounted("mount --bind -o ro run run"))
        self.restrict("run", 0o500)
        self.check_unfolded("Permission denied", UNPRIVILEGED)

    def test_an_archive_that_is_a_link_stays_one(self):
        os.rename(f"run/{ARCHIVE}", "kept")
        os.symlink("../kept", f"run/{ARCHIVE}")
        self.check_unfolded("symbolic link")
        self.assertTrue(os.path.islink(f"run/{ARCHIVE}"))

    def test_a_mounted_archive(self):
        self.check_unfolded("busy", mounted(f"mount --bind run/{ARCHIVE} run/{ARCHIVE}"))

    def test_the_archive_keeps_its_owner_and_mode(self):
        os.chown(f"run/{ARCHIVE}", *OWNER)
        os.chmod(f"run/{ARCHIVE}", 0o664)
        self.assertEqual(self.serve(under=after("umask 077")).stop(), "")
        self.assertEqual(os.listdir("run"), [ARCHIVE])
        self.assertEqual(owner_and_mode(f"run/{ARCHIVE}"), (OWNER, 0o664))

    def test_a_closed_standard_output_is_not_mistaken_for_the_socket(self):
        self.assertEqual(self.run_under(after("exec >&-"), "serve", "-p0", "run"),
                         (2, "statreg: cannot write the output: Bad file descriptor\n"))


if __name__ == "__main__":
    unittest.main()
