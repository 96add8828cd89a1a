"""Plays a project that uses statreg, away from the checkout."""
import os
import re
import shutil
import tempfile
import unittest
from pathlib import Path

from toolchain import run

HERE = Path(__file__).resolve().parent
SOURCE = HERE.parents[1]
VERSION = os.environ["STATREG_VERSION"]
MAJOR = VERSION.split(".")[0]
ADD_ONS = ["http", "load", "mpi", "otlp"]
PARTS = ["statreg", *ADD_ONS]
# Each library is then compiled as one file, which is several times quicker.
QUICKLY = ["-Dunity=on", "-Dunity_size=9999"]
LINKAGES = ["shared", "static"]
# The page of an enum's constant is a link to that of the enum.
A_NAME_OF = {"statreg": "STATREG_JSON", "http": "statreg_http_start", "load": "STATREG_FOLD_NEVER",
             "mpi": "statreg_mpi_aggregate", "otlp": "statreg_otlp_options"}

# The caller's git, as under a hook or with signed commits, must not reach the scratch repositories.
for variable in [name for name in os.environ if name.startswith("GIT_")]:
    del os.environ[variable]
os.environ.update(GIT_CONFIG_GLOBAL=os.devnull, GIT_CONFIG_NOSYSTEM="1")


def library(part):
    return part if part == "statreg" else f"statreg-{part}"


def commit_sources(repository):
    """Makes a repository of the files as they are now, whatever state the checkout's git is in."""
    run("git", "init", repository)
    run("git", f"--git-dir={repository / '.git'}", "--work-tree=.", "add", "--all", cwd=SOURCE)
    run("git", "-c", "user.name=test", "-c", "user.email=", "commit", "-m", "Sources",
        cwd=repository)
    run("git", "reset", "--hard", cwd=repository)
    return repository


def pkg_config(prefix, *words):
    folder = next(prefix.rglob("pkgconfig"))
    return run("pkg-config", f"--define-variable=prefix={prefix}", *words,
               env=dict(os.environ, PKG_CONFIG_PATH=str(folder))).split()


class UserTest(unittest.TestCase):
    """The tests of a class share `top`, for the build that they all use."""

    @classmethod
    def setUpClass(cls):
        directory = tempfile.TemporaryDirectory()
        cls.addClassCleanup(directory.cleanup)
        cls.top = Path(directory.name).resolve()

    def setUp(self):
        self.project = shutil.copytree(HERE / "project", self.top / self._testMethodName)
        self.build = self.project / "build"

    def check_program(self, program, part, linkage, within, env=None):
        """It gives the right figures, and loads its libraries from `within` or not at all."""
        loaded = dict(re.findall(r"lib(statreg[-a-z]*)\.so\S* => (.*)",
                                 run("sh", "-c", 'ldd "$0" || true', program, env=env)))
        self.assertEqual(set(loaded), {"statreg", library(part)} if linkage == "shared" else set())
        for path in loaded.values():
            self.assertTrue(path.startswith(f"{within}/"), path)

        ranks = 2 if part == "mpi" else 1
        launch = [SOURCE / "test/mpi/launch", ranks] if part == "mpi" else []
        lines = run(*launch, program, env=env).splitlines()
        self.assertIn(f'shop_orders_total{{group="north"}} {100 * ranks}', lines)
        self.assertIn(f'shop_items_sum{{group="north"}} {4950 * ranks}', lines)

    def check_built_programs(self, parts, within):
        for part in parts:
            for linkage in LINKAGES:
                with self.subTest(part=part, linkage=linkage):
                    self.check_program(self.build / f"{part}-{linkage}", part, linkage, within)

    def check_pkg_config(self, prefix, part, linkage):
        ask = ["--static"] if linkage == "static" else []
        flags = pkg_config(prefix, *ask, "--cflags", "--libs", library(part))
        if linkage == "static" and part in ("http", "mpi", "otlp"):
            # Debian lacks archives of some libraries that GnuTLS and Open MPI need, and
            # libcurl is loaded at run time.
            flags = [re.sub(r"^-l(statreg.*)", r"-l:lib\1.a", flag) for flag in flags]
        elif linkage == "static":
            flags.append("-static")
        program = self.project / f"{part}-{linkage}"
        run("mpicc" if part == "mpi" else "cc", f"-DWITH_{part}", self.project / "program.c",
            "-o", program, *flags)
        libdir, = pkg_config(prefix, "--variable=libdir", "statreg")
        self.check_program(program, part, linkage, prefix, dict(os.environ, LD_LIBRARY_PATH=libdir))

    def check_fully_static_server(self, prefix):
        program = self.project / "fully-static"
        run("cc", "-static", "-DWITH_http", self.project / "program.c", "-o", program,
            *pkg_config(prefix, "--static", "--cflags", "--libs", "statreg-http-notls"))
        self.assertIn("There is no dynamic section", run("readelf", "--dynamic", program))
        self.check_program(program, "http", "static", prefix)

    def cmake(self, prefix, add_ons=(), wanted="", language="C"):
        """The command that configures the project."""
        return ["cmake", "-G", "Ninja", "-S", self.project, "-B", self.build, "-Werror=dev",
                f"-DCMAKE_PREFIX_PATH={prefix}", f"-DADD_ONS={';'.join(add_ons)}",
                f"-DWANTED={wanted}", f"-DLANGUAGE={language}"]

    def check_cmake(self, prefix, add_ons=(), language="C"):
        self.assertIn(f"statreg {VERSION}, absent: FALSE",
                      run(*self.cmake(prefix, add_ons, language=language)))
        run("cmake", "--build", self.build)
        self.check_built_programs(["statreg", *add_ons], prefix)

    def check_command(self, prefix):
        env = dict(os.environ, MANPATH=str(prefix / "share/man"))
        self.assertIn(VERSION, run(prefix / "bin/statreg", "--version"))
        self.assertIn("SYNOPSIS", run("man", "statreg", env=env))

    def check_reference(self, prefix, part):
        env = dict(os.environ, MANPATH=str(prefix / "share/man"))
        page = run("man", "3", A_NAME_OF[part], env=env)
        self.assertIn(A_NAME_OF[part], page)
        self.assertIn(f"-l{library(part)}", page)
        self.assertIn(f"statreg {VERSION}", page)
        self.assertIn(A_NAME_OF[part], run("man", "7", "statreg", env=env))
