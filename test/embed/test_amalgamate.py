"""What tools/amalgamate writes, as its user sees it. The core's tests try the code itself."""
import unittest
from collections import Counter

from toolchain import BUILD, ScratchTest, attempt, run
from user import SOURCE, VERSION

AMALGAMATE = SOURCE / "tools/amalgamate"
APP = """
#include "vendor/statreg/statreg.h"

STAT_GROUP(shop, STAT_EXPORTED(orders));
static STAT_GLOBAL(shop, stats, "north");

int main(void)
{
    STAT_EVENT(stats, orders, 42);
    statreg_snapshot *snapshot = statreg_snapshot_new();
    puts(statreg_version());
    return statreg_publish(statreg_global(), snapshot, 0) ||
           statreg_snapshot_write(snapshot, STATREG_PROMETHEUS, stdout);
}
"""


class Amalgamate(ScratchTest):
    def test_a_program_needs_no_flags(self):
        vendor = self.scratch / "vendor"
        run(AMALGAMATE, vendor)
        # So the build's object can stand for it.
        self.assertEqual((vendor / "statreg.c").read_bytes(),
                         (BUILD / "test/statreg.c").read_bytes())
        (self.scratch / "app.c").write_text(APP)
        run("cc", "app.c", BUILD / "test/embed/libamalgamated.a", "-lck", "-lm", cwd=self.scratch)
        lines = run(self.scratch / "a.out").splitlines()
        self.assertEqual(lines[0], VERSION)
        self.assertIn('shop_orders_total{group="north"} 42', lines)

        # An installed copy of another version must not fill a gap.
        for file in [vendor / "statreg.c", *vendor.rglob("*.h"), *vendor.rglob("*.hpp")]:
            self.assertNotRegex(file.read_text(), r"(?m)^\s*#.*<statreg/", file)

    def test_no_two_files_have_a_variable_of_one_name(self):
        """The compiler refuses other clashes, but makes one variable of two `static int x;`."""
        symbols = map(str.split, run("nm", "--portability", BUILD / "lib/libstatreg.a").split("\n"))
        counts = Counter(words[0] for words in symbols
                         if words[1:2] in (["b"], ["d"]) and words[0].isidentifier())
        self.assertIn("fork_depth", counts)
        self.assertEqual([name for name, count in counts.items() if count > 1], [])

    def test_it_does_not_write_over_its_sources(self):
        copy = self.scratch / "copy"
        copy.mkdir()
        run("cp", "-r", *(SOURCE / name for name in ("include", "lib", "tools", "meson.build")),
            copy)
        result = attempt(copy / "tools/amalgamate", copy / "include")
        self.assertEqual(result.returncode, 2)
        self.assertIn("holds the sources", result.stdout)
        run("diff", "-r", SOURCE / "include", copy / "include")


if __name__ == "__main__":
    unittest.main()
