"""The packages of tools/debs, unpacked in a scratch root."""
import os
import re
import unittest

from toolchain import attempt, run
from user import A_NAME_OF, ADD_ONS, MAJOR, PARTS, QUICKLY, SOURCE, VERSION, UserTest, library

SCRIPT = SOURCE / "tools/debs"


class Debs(UserTest):
    @classmethod
    def setUpClass(cls):
        super().setUpClass()
        run(SCRIPT, "debs", *QUICKLY, cwd=cls.top, umask=0o077,
            env=dict(os.environ, DEB_BUILD_OPTIONS="noopt", DEB_CFLAGS_APPEND="-g1",
                     DPKG_DEB_COMPRESSOR_TYPE="none", DEBFULLNAME="Install test",
                     DEBEMAIL="test@example.invalid"))
        cls.debs = {path.name.split("_")[0]: path for path in (cls.top / "debs").iterdir()}

    def field(self, package, name):
        return run("dpkg-deb", "--field", self.debs[package], name).strip()

    def depends(self, package):
        return {each.split()[0] for each in self.field(package, "Depends").split(",")}

    def unpack(self, *packages):
        """Unpacks them and those of ours that they depend on, as apt would."""
        for package in packages:
            run("dpkg-deb", "--extract", self.debs[package], self.project / "root")
            self.unpack(*self.depends(package) & self.debs.keys())
        return self.project / "root/usr"

    def test_each_library_has_two_packages_and_the_command_one(self):
        names = {f"lib{library(part)}{end}" for part in PARTS for end in (MAJOR, "-dev")}
        self.assertEqual(set(self.debs), names | {"statreg"})
        for package in self.debs:
            self.assertEqual(self.field(package, "Version"), VERSION)
            self.assertEqual(self.field(package, "Maintainer"),
                             "Install test <test@example.invalid>")

    def test_depends_name_what_each_one_links(self):
        core = f"libstatreg{MAJOR}"
        self.assertEqual({re.sub(r"\d.*", "", name) for name in self.depends(core)},
                         {"libc", "libck"})
        for package, stem in ((f"libstatreg-http{MAJOR}", "libmicrohttpd"),
                              (f"libstatreg-load{MAJOR}", "libyajl"),
                              (f"libstatreg-mpi{MAJOR}", "libopenmpi"), ("statreg", "libyajl")):
            with self.subTest(package):
                self.assertRegex(self.field(package, "Depends"), rf"{stem}\S+ \(>= ")
        for name in ADD_ONS:
            self.assertIn(f"{core} (>= {VERSION})",
                          self.field(f"libstatreg-{name}{MAJOR}", "Depends"))

    def test_files_are_roots_are_readable_and_have_one_package(self):
        paths = []
        for deb in self.debs.values():
            for row in run("dpkg-deb", "--contents", deb).splitlines():
                self.assertRegex(row, r"^([-d]rw.r-.r-.|lrwxrwxrwx) root/root ")
                if row[0] != "d":
                    paths.append(row.split()[5])
        self.assertEqual(sorted(paths), sorted(set(paths)))

    def test_the_core_needs_no_add_on(self):
        prefix = self.unpack("libstatreg-dev")
        pages = set(prefix.glob("share/man/man3/*"))
        words = {word for path in set(prefix.rglob("*")) - pages
                 for word in re.split(r"[-_.]", path.name)}
        self.assertEqual(words & {"libstatreg", *ADD_ONS}, {"libstatreg"})
        self.assertEqual([part for part in PARTS
                          if prefix / f"share/man/man3/{A_NAME_OF[part]}.3.gz" in pages],
                         ["statreg"])
        self.check_reference(prefix, "statreg")
        self.check_pkg_config(prefix, "statreg", "shared")
        self.check_pkg_config(prefix, "statreg", "static")

    def test_each_add_on_brings_what_it_needs(self):
        for name in ADD_ONS:
            with self.subTest(name):
                prefix = self.unpack(f"libstatreg-{name}-dev")
                self.check_pkg_config(prefix, name, "shared")
                self.check_reference(prefix, name)

    def test_a_fully_static_program_serves_metrics(self):
        self.check_fully_static_server(self.unpack("libstatreg-http-dev"))

    def test_cmake_finds_it_through_the_link_from_lib_to_usr_lib(self):
        root = self.unpack("libstatreg-dev").parent
        (root / "lib").symlink_to("usr/lib")
        self.check_cmake(root)

    def test_the_command_and_its_man_page(self):
        self.check_command(self.unpack("statreg"))

    def test_no_maintainer_is_made_up(self):
        # GIT_DIR hides the checkout's own configuration.
        result = attempt(SCRIPT, self.build,
                         env=dict(os.environ, DEBFULLNAME="", DEBEMAIL="", GIT_DIR=os.devnull))
        self.assertEqual(result.returncode, 2)
        self.assertIn("set DEBFULLNAME and DEBEMAIL", result.stdout)
        self.assertFalse(self.build.exists())


if __name__ == "__main__":
    unittest.main()
