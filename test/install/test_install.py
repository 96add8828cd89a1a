"""The release tarball, and what `meson install` makes of it for pkg-config and CMake."""
import os
import re
import shutil
import unittest

from toolchain import INCLUDE, attempt, oldest, run
from user import (ADD_ONS, LINKAGES, MAJOR, PARTS, QUICKLY, SOURCE, VERSION, UserTest,
                  commit_sources, library, pkg_config)


def headers_in(folder):
    return sorted(path.relative_to(folder) for path in folder.rglob("*.h*"))


def install(source, build, prefix, *options):
    run("meson", "setup", build, source, "--buildtype=plain", f"--prefix={prefix}", "--werror",
        *QUICKLY, *options, env=dict(os.environ, CC=oldest("gcc")))
    run("meson", "install", "-C", build)
    shutil.rmtree(build)


class FromTheTarball(UserTest):
    @classmethod
    def setUpClass(cls):
        super().setUpClass()
        repository = commit_sources(cls.top / "repository")
        run("meson", "setup", "build", "-Dauto_features=disabled", cwd=repository)
        run("meson", "dist", "-C", "build", "--no-tests", "--formats=gztar", cwd=repository)
        run("tar", "-xf", repository / f"build/meson-dist/statreg-{VERSION}.tar.gz", cwd=cls.top)
        shutil.rmtree(repository)

        unpacked = cls.top / f"statreg-{VERSION}"
        cls.prefix = cls.top / "prefix"
        install(unpacked, cls.top / "build", cls.prefix, "-Dauto_features=enabled",
                "-Dtests=disabled", "-Dbench=disabled")
        shutil.rmtree(unpacked)

    def test_every_header_is_installed(self):
        self.assertEqual(headers_in(self.prefix / "include"), headers_in(INCLUDE))

    def test_libraries_are_versioned_and_hide_their_internals(self):
        for name in map(library, PARTS):
            with self.subTest(name):
                self.assertEqual(pkg_config(self.prefix, "--modversion", name), [VERSION])
                path = next(self.prefix.rglob(f"lib{name}.so")).resolve()
                self.assertEqual(path.name, f"lib{name}.so.{VERSION}")
                dynamic = run("readelf", "--dynamic", path)
                self.assertIn(f"soname: [lib{name}.so.{MAJOR}]", dynamic)
                self.assertNotRegex(dynamic, "RPATH|RUNPATH")

                rows = [row.split() for row in run("nm", "-D", "--defined-only", path).splitlines()]
                # Type A is the name of a symbol version.
                exported = [symbol for _, kind, symbol in rows if kind != "A"]
                self.assertGreater(len(exported), 0)
                for symbol in exported:
                    self.assertRegex(symbol, rf"^statreg_\w+@@STATREG_{MAJOR}(\.\d+)?$")

    def test_the_command_and_its_man_page(self):
        self.check_command(self.prefix)

    def test_the_man_pages_of_each_library(self):
        for part in PARTS:
            self.check_reference(self.prefix, part)

    def test_pkg_config(self):
        for part in PARTS:
            for linkage in LINKAGES:
                with self.subTest(part=part, linkage=linkage):
                    self.check_pkg_config(self.prefix, part, linkage)

    def test_a_fully_static_program_serves_metrics(self):
        self.check_fully_static_server(self.prefix)

    def test_the_stand_in_for_gnutls_refuses_tls(self):
        program = self.project / "tls"
        run("cc", "-static", self.project / "tls.c", "-o", program,
            *pkg_config(self.prefix, "--static", "--libs", "statreg-http-notls"))
        result = attempt(program, cwd=self.project)
        self.assertNotEqual(result.returncode, 0)
        self.assertIn("cannot use TLS", result.stdout)

    def test_cmake(self):
        self.check_cmake(self.prefix, ADD_ONS)

    def test_cmake_in_a_project_that_has_only_cpp(self):
        self.check_cmake(self.prefix, ["mpi"], language="CXX")

    def test_cmake_after_the_prefix_has_moved(self):
        moved = self.prefix.rename(self.top / "moved away")
        self.addCleanup(moved.rename, self.prefix)
        self.check_cmake(moved, ["load"])

    def test_cmake_checks_the_version(self):
        major, minor, _ = map(int, VERSION.split("."))
        suits = {f"{major}": True, f"{VERSION};EXACT": True, f"{major}.{minor + 1}": False,
                 f"{major + 1}": False, f"{major - 1}.9": False, f"{major - 1}.9...{VERSION}": True,
                 f"{major - 1}.9...<{VERSION}": False, f"{major}...<{major + 1}": True}
        for wanted, expected in suits.items():
            with self.subTest(wanted):
                result = attempt(*self.cmake(self.prefix, wanted=wanted))
                self.assertEqual(result.returncode == 0, expected, result.stdout)
                if not expected:
                    self.assertIn(f"statreg-config.cmake, version: {VERSION}", result.stdout)


class WithNoFeatures(UserTest):
    @classmethod
    def setUpClass(cls):
        super().setUpClass()
        cls.prefix = cls.top / "prefix"
        install(SOURCE, cls.top / "build", cls.prefix, "-Dauto_features=disabled", "--libdir=lib")

    def test_the_core_stands_alone(self):
        self.assertEqual({path.name for path in self.prefix.glob("lib/*.so")}, {"libstatreg.so"})
        self.assertFalse((self.prefix / "bin").exists())
        needed = re.findall(r"Shared library: \[lib(\w+)",
                            run("readelf", "--dynamic", self.prefix / "lib/libstatreg.so"))
        self.assertEqual(set(needed) - {"pthread"}, {"c", "ck", "m"})
        self.check_pkg_config(self.prefix, "statreg", "shared")

    def test_cmake_names_a_missing_component(self):
        result = attempt(*self.cmake(self.prefix, ["http"]))
        self.assertNotEqual(result.returncode, 0)
        self.assertIn("The component http is missing", result.stdout)


if __name__ == "__main__":
    unittest.main()
