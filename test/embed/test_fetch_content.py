"""The SQLite example, which CMake builds away from the checkout, from a git URL."""
import os
import re
import shutil
import sys
import tempfile
import unittest
from pathlib import Path

from command import wait_for
from scraping import ScrapingTest
from terminal import TopTest
from toolchain import attempt, run
from user import PARTS, SOURCE, UserTest, commit_sources

EXAMPLE = SOURCE / "docs/examples/sqlite"
ADDRESS = "127.0.0.1:9464"


def configure(project, *options):
    return ["cmake", "-G", "Ninja", "-S", project, "-B", project / "build", "-Werror=dev", *options]


def without_meson(folder):
    """An environment in which the tools of statreg's own build fail."""
    folder.mkdir()
    for name in "meson", "python3", "pkg-config":
        (folder / name).symlink_to(shutil.which("false"))
    return dict(os.environ, PATH=f"{folder}:{os.environ['PATH']}")


def setUpModule():
    global REPOSITORY, PROJECT
    # Meson has pointed it at its own libraries.
    os.environ.pop("LD_LIBRARY_PATH", None)
    directory = tempfile.TemporaryDirectory()
    unittest.addModuleCleanup(directory.cleanup)
    top = Path(directory.name).resolve()
    REPOSITORY = commit_sources(top / "repository")
    PROJECT = shutil.copytree(EXAMPLE, top / "project")
    env = without_meson(top / "bin")
    run(*configure(PROJECT, f"-DSTATREG_URL={REPOSITORY.as_uri()}",
                   f"-DCMAKE_PROJECT_traced_INCLUDE={SOURCE / 'test/embed/programs.cmake'}",
                   "-DCMAKE_C_FLAGS=-Wall -Werror"), env=env)
    run("cmake", "--build", PROJECT / "build", env=env)


class Example(TopTest, ScrapingTest):
    def test_it_reaches_top_and_prometheus(self):
        self.assertLess(len((EXAMPLE / "traced.c").read_text().splitlines()), 30)
        traced = self.start(PROJECT / "build/traced")
        traced.stdin.write("VALUES (1), (2), (3);\n" * 100)
        traced.stdin.flush()

        self.start_prometheus(ADDRESS)
        wait_for("the statements", lambda: self.query("sqlite_latency_seconds_count") == [100])
        self.assertEqual(self.query("sqlite_rows_total"), [300])
        self.assertEqual(self.query("histogram_quantile(0.99, sqlite_latency_seconds_bucket)"
                                    " >= bool 0"), [1])

        self.top(str(traced.pid))
        self.until(lambda screen: re.search(r"db/rows .*\b300\b", screen)
                   and re.search(r"db/latency .*\b100\b", screen))


class Targets(UserTest):
    def test_each_library_is_there_shared_and_static(self):
        self.build = PROJECT / "build"
        self.check_built_programs(PARTS, self.build)

    def test_a_tarball_and_what_is_missing(self):
        project = shutil.copytree(EXAMPLE, self.project / "example")
        tarball = self.project / "statreg.tar"
        run("git", "archive", "--prefix=statreg/", "-o", tarball, "HEAD", cwd=REPOSITORY)
        lists = project / "CMakeLists.txt"
        lists.write_text(re.sub(r"GIT_REPOSITORY.*", f"URL {tarball} DOWNLOAD_EXTRACT_TIMESTAMP ON",
                                lists.read_text()))
        self.assertIn("no statreg::mpi, which needs find_package(MPI)", run(*configure(project)))
        commands = run("ninja", "-C", project / "build", "-t", "commands", "all")
        self.assertEqual(set(re.findall(r"libstatreg[-a-z]*\.(?:a|so)", commands)),
                         {"libstatreg.a", "libstatreg-http.a"})

        for variable, message in {
                "statreg_microhttpd_LIBRARY": "no statreg::http, which needs libmicrohttpd",
                "statreg_xxhash_h_FOLDER": "Not found: xxhash.h"}.items():
            result = attempt(*configure(project, f"-D{variable}="))
            self.assertNotEqual(result.returncode, 0)
            self.assertIn(message, " ".join(result.stdout.split()))


if __name__ == "__main__":
    # A network of its own, in which the example's port is free.
    if not os.environ.get("HAS_OWN_NETWORK"):
        os.execvpe("unshare", [
            "unshare", "-n" if os.geteuid() == 0 else "-rn", "sh", "-c",
            'PATH=$PATH:/usr/sbin:/sbin ip link set lo up && exec "$@"', "sh", sys.executable,
            *sys.argv], dict(os.environ, HAS_OWN_NETWORK="1"))
    unittest.main()
