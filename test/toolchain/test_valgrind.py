"""A program that is clean under Valgrind stays so with the library in it."""
import unittest

from toolchain import HERE, LINK, ScratchTest, run, strict


class Valgrind(ScratchTest):
    def test_no_error_and_no_leak(self):
        for source in "careful.c", "service.c":
            with self.subTest(source):
                run(*strict("gcc"), "-O2", HERE / source, "-o", self.program, *LINK)
                said = run("valgrind", "--quiet", "--leak-check=full", self.program)
                self.assertFalse(said, said)


if __name__ == "__main__":
    unittest.main()
