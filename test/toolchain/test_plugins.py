"""Plugins that hold the archive need no static TLS, and other code finds its lane inline."""
import shutil
import unittest

from toolchain import BUILD, HERE, LINK, ScratchTest, run, strict

ARCHIVE = [BUILD / "lib/libstatreg.a", "-lck", "-lm", "-pthread"]


class Plugins(ScratchTest):
    def check_copies(self, compiler, copies, own_bytes, *link):
        plugin = self.scratch / "plugin.so"
        run(*strict(compiler), "-O2", "-shared", "-fPIC", f"-DOWN_BYTES={own_bytes}",
            HERE / "plugin.c", "-xnone", "-o", plugin, "-Wl,-z,nodelete", *link)
        run("cc", HERE / "plugin_host.c", "-o", self.program, "-ldl", "-pthread")
        paths = [shutil.copy(plugin, self.scratch / f"{n}.so") for n in range(copies)]
        lines = run(self.program, *paths).splitlines()
        self.assertEqual(lines.count('shop_orders_total{group="north"} 300'), copies)
        self.assertEqual(lines.count(f'shop_items_sum{{group="north"}} {3 * 4950}'), copies)

    def test_many_in_one_process(self):
        self.check_copies("gcc", 20, 1, "-Wl,--whole-archive", ARCHIVE[0], "-Wl,--no-whole-archive",
                          *ARCHIVE[1:])

    def test_one_with_a_large_thread_local(self):
        self.check_copies("clang", 1, 1 << 20, *ARCHIVE)

    def test_one_that_links_the_shared_library(self):
        self.check_copies("gcc", 1, 1 << 20, *LINK)

    def test_the_offset_is_known_in_a_program_and_in_the_shared_library(self):
        source = self.scratch / "offset.c"
        source.write_text("#include <statreg/statreg.h>\n"
                          "int main(void) { return !statreg_find_lane_view_() ||\n"
                          "    statreg_known_offset_() != statreg_linked_offset_(); }\n")
        for link in LINK, ARCHIVE, ["-static", *ARCHIVE]:
            with self.subTest(link):
                run(*strict("gcc"), source, "-xnone", "-o", self.program, *link)
                run(self.program)


if __name__ == "__main__":
    unittest.main()
