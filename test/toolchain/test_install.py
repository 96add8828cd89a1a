"""What `meson install` gives a user."""
import json
import os
import unittest

from toolchain import BUILD, HERE, INCLUDE, ScratchTest, run


def headers_in(folder):
    return sorted(path.relative_to(folder) for path in folder.rglob("*.h"))


class Install(ScratchTest):
    def setUp(self):
        super().setUp()
        run("meson", "install", "-C", BUILD, "--no-rebuild", "--destdir", self.scratch)
        options = json.loads(run("meson", "introspect", "--buildoptions", BUILD))
        option = {each["name"]: each["value"] for each in options}
        self.prefix = self.scratch / option["prefix"].lstrip("/")
        self.lib = self.prefix / option["libdir"]
        self.env = dict(os.environ, PKG_CONFIG_PATH=str(self.lib / "pkgconfig"),
                        LD_LIBRARY_PATH=str(self.lib))

    def pkg_config(self, *words):
        return run("pkg-config", f"--define-variable=prefix={self.prefix}", *words, "statreg",
                   env=self.env).split()

    def test_headers_and_a_versioned_library_with_hidden_internals(self):
        self.assertEqual(headers_in(self.prefix / "include"), headers_in(INCLUDE))
        version = self.pkg_config("--modversion")[0]
        library = (self.lib / "libstatreg.so").resolve()
        self.assertEqual(library.name, f"libstatreg.so.{version}")
        self.assertIn(f"[libstatreg.so.{version.split('.')[0]}]", run("readelf", "-d", library))

        rows = [row.split() for row in run("nm", "-D", "--defined-only", library).splitlines()]
        # Type A is the name of a symbol version.
        exported = [name for _, kind, name in rows if kind != "A"]
        self.assertGreater(len(exported), 0)
        self.assertEqual([name for name in exported if not name.startswith("statreg_")], [])

    def test_pkg_config_builds_a_shared_and_a_static_program(self):
        for ask, flags in ([], []), (["--static"], ["-static"]):
            with self.subTest(flags):
                run("cc", *flags, HERE / "every_macro.c", "-o", self.program,
                    *self.pkg_config("--cflags", "--libs", *ask))
                run(self.program, env=self.env)


if __name__ == "__main__":
    unittest.main()
