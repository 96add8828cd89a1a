"""Families as fields, and lookups by arrays, under each compiler."""
import unittest

from toolchain import COMPILERS, HERE, LINK, ScratchTest, attempt, run, strict

SOURCE = HERE / "families.c"


class Families(ScratchTest):
    def test_every_use_is_clean_and_counts(self):
        for compiler in COMPILERS:
            standard = ["-std=c++17"] if "++" in compiler else []
            for flags in ["-DSTATREG_CHECK_HEADERS_", *LINK], ["-DSTATREG_DISABLE"]:
                with self.subTest(compiler, flags=flags):
                    run(*strict(compiler), *standard, SOURCE, "-o", self.program, *flags)
                    run(self.program)

    def test_a_wrong_number_of_values_is_the_first_error(self):
        mistakes = [['-DEVENT_VALUES="GET"'], ['-DDURATION_VALUES="GET", "200"'],
                    ['-DEVENT_VALUES="GET"', "-DSTATREG_DISABLE"]]
        for compiler in COMPILERS:
            for flags in mistakes:
                with self.subTest(compiler, flags=flags):
                    said = attempt(*strict(compiler), "-fsyntax-only", *flags, SOURCE).stdout
                    errors = [line for line in said.splitlines() if "error:" in line]
                    self.assertIn("one value for each label", "".join(errors[:1]), said)


if __name__ == "__main__":
    unittest.main()
