"""tools/rooms, on a small project that breaks one rule at a time."""

import subprocess
import sys
import tempfile
import unittest
from pathlib import Path

ROOMS = Path(__file__).resolve().parents[2] / "tools/rooms"


def calls(*symbols):
    return "".join(f"void {name}(void); __attribute__((used)) static void to_{name}(void) "
                   f"{{ {name}(); }}\n" for name in symbols)


def defines(*symbols):
    return "".join(f"void {name}(void) {{}}\n" for name in symbols)


PROJECT = {
    "meson.build": "project('small', 'c')\n"
                   "paths = include_directories('include', 'lib', 'tools/cli')\n"
                   "subdir('lib')\nsubdir('tools')\n",
    "include/statreg/private/lane.h": "",
    "lib/meson.build": "rooms = [\n  'low',\n  'high',\n]\nadd_ons = ['extra']\n"
                       "static_library('core', 'low/a.c', 'high/a.c', include_directories: paths)\n"
                       "subdir('extra')\n",
    "lib/low/a.h": "#include <statreg/private/lane.h>\n",
    "lib/low/a.c": '#include "a.h"\n' + defines("srg_low", "statreg_low"),
    "lib/high/a.h": "",
    "lib/high/a.c": '#include "low/a.h"\n' + calls("srg_low") + defines("statreg_high"),
    "lib/extra/meson.build": "static_library('extra', 'a.c', include_directories: paths)\n",
    "lib/extra/a.c": calls("statreg_high") + defines("statreg_extra", "srg_extra"),
    "tools/meson.build": "static_library('cli', 'cli/one/a.c', 'cli/two/a.c', 'cli/three/a.c',\n"
                         "               include_directories: paths)\n",
    "tools/cli/one/a.h": "",
    "tools/cli/one/a.c": calls("two", "statreg_extra", "statreg_low") + defines("one"),
    "tools/cli/two/a.c": calls("three") + defines("two"),
    "tools/cli/three/a.c": defines("three"),
}


class Rooms(unittest.TestCase):
    @classmethod
    def setUpClass(cls):
        directory = tempfile.TemporaryDirectory()
        cls.addClassCleanup(directory.cleanup)
        cls.top = Path(directory.name)
        for name, text in PROJECT.items():
            (cls.top / name).parent.mkdir(parents=True, exist_ok=True)
            (cls.top / name).write_text(text)
        subprocess.run(["meson", "setup", "build"], cwd=cls.top, check=True)

    def check(self, name, addition):
        path = self.top / name
        path.parent.mkdir(exist_ok=True)
        path.write_text(PROJECT.get(name, "") + addition)
        try:
            return subprocess.run([sys.executable, ROOMS, self.top / "build"], text=True,
                                  capture_output=True)
        finally:
            path.write_text(PROJECT[name]) if name in PROJECT else path.unlink()

    def assert_fault(self, name, addition, message):
        with self.subTest(name=name, addition=addition):
            result = self.check(name, addition)
            self.assertEqual(result.returncode, 1, result.stderr)
            self.assertIn(message, result.stdout)
            self.assertIn(", 1 faults", result.stdout)

    def test_uses_that_point_down_pass(self):
        result = self.check("lib/low/a.c", "")
        self.assertEqual((result.returncode, result.stdout), (0, "9 files, 0 faults\n"))

    def test_nothing_points_up(self):
        for name, addition, use in [
            ("lib/low/a.h", '#include "high/a.h"\n', "includes lib/high/a.h"),
            ("lib/low/a.c", '#  include "../high/a.h"\n', "includes lib/high/a.h"),
            ("lib/low/a.c", calls("statreg_high"), "links statreg_high of lib/high/a.c"),
            ("lib/high/a.c", calls("statreg_extra"), "links statreg_extra of lib/extra/a.c"),
            ("lib/extra/a.c", calls("three"), "links three of tools/cli/three/a.c"),
        ]:
            self.assert_fault(name, addition, f"{name} {use}, which points up")

    def test_add_ons_and_the_command_use_the_public_api(self):
        for name, addition in [
            ("lib/extra/a.c", '#include "low/a.h"\n'),
            ("lib/extra/a.c", "#include <statreg/private/lane.h>\n"),
            ("lib/extra/a.c", calls("srg_low")),
            ("lib/extra/meson.build", "static_library('copy', '../low/a.c', "
                                      "include_directories: paths)\n"),
            ("tools/cli/two/a.c", calls("srg_low")),
            ("tools/cli/two/a.c", calls("srg_extra")),
        ]:
            self.assert_fault(name, addition, "which is not the public API")

    def test_folders_form_no_cycle(self):
        self.assert_fault("tools/cli/three/a.c", calls("one"),
                          "\n    tools/cli/three/a.c links one of tools/cli/one/a.c")
        self.assert_fault("tools/cli/two/a.c", '#include "one/a.h"\n', "a cycle: tools/cli/")

    def test_no_file_escapes(self):
        for name, cause in [("lib/new/a.h", "is in no room"), ("lib/low/b.c", "does not compile")]:
            result = self.check(name, "")
            self.assertEqual(result.returncode, 2)
            self.assertIn(cause, result.stderr)


if __name__ == "__main__":
    unittest.main()
