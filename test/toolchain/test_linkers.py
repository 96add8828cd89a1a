"""Every linker leaves probe notes that point where they should: a tracer writes where they say."""
import re
import unittest

from toolchain import COMPILERS, HERE, LINK, ScratchTest, run, strict

SOURCE = HERE / "unused.c"
NOTE = r"Name: (\w+)\s+Location: (\w+), Base: (\w+), Semaphore: (\w+)"


class Linkers(ScratchTest):
    def section(self, name):
        table = run("readelf", "--wide", "--section-headers", self.program)
        start, size = re.search(rf" {name} +\w+ +(\w+) \w+ (\w+)", table).groups()
        return range(int(start, 16), int(start, 16) + int(size, 16))

    def check_notes(self):
        base, probes, text = map(self.section, (".stapsdt.base", ".probes", ".text"))
        symbols = {name: int(address, 16) for address, name in
                   re.findall(r"(\w+) \w statreg_(\w+)_semaphore", run("nm", self.program))}
        notes = re.findall(NOTE, run("readelf", "--notes", self.program))
        self.assertLessEqual({"runs", "run_ns", "shared"}, {note[0] for note in notes})
        for name, *addresses in notes:
            location, noted_base, semaphore = (int(address, 16) for address in addresses)
            self.assertIn(location, text, name)
            self.assertEqual(noted_base, base.start, name)
            self.assertIn(semaphore, probes, name)
            self.assertEqual(semaphore, symbols[name])

    def test_unused_sections_removed(self):
        objects = self.scratch / "unused.o", self.scratch / "main.o"
        for compiler in COMPILERS:
            for output, switch in zip(objects, ("-UWITH_MAIN", "-DWITH_MAIN")):
                run(*strict(compiler), "-O2", "-ffunction-sections", "-fdata-sections", switch,
                    "-c", SOURCE, "-o", output)
            for linker in "bfd", "gold", "lld", "mold":
                with self.subTest(compiler, linker=linker):
                    run(compiler, f"-fuse-ld={linker}", "-Wl,--gc-sections,--fatal-warnings",
                        *objects, "-o", self.program, *LINK)
                    run(self.program)
                    self.check_notes()


if __name__ == "__main__":
    unittest.main()
