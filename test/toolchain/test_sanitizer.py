"""A program is built with ThreadSanitizer, and the library is not."""
import unittest

from toolchain import HERE, LINK, ScratchTest, attempt, run, strict

PARTS = ["by_name", "regions", "members", "churn", "groups", "catalogs", "details", "events",
         "scopes", "timelines", "last_holder"]


class Sanitizer(ScratchTest):
    def check(self, compiler):
        run(*strict(compiler), "-O1", "-g", "-fsanitize=thread", "-pthread", HERE / "sanitized.c",
            "-o", self.program, *LINK)
        self.assertIn("ThreadSanitizer: data race", attempt(self.program, "race").stdout)
        for part in PARTS:
            with self.subTest(part):
                self.assertEqual(run(self.program, part), "")

    def test_gcc_reports_only_the_programs_own_race(self):
        self.check("gcc")

    def test_clang_reports_only_the_programs_own_race(self):
        self.check("clang")


if __name__ == "__main__":
    unittest.main()
