"""Every public name has a man page that describes it. The arguments are the shared libraries."""
import os
import re
import sys
import unittest
from pathlib import Path

from toolchain import INCLUDE, attempt, run

MANUAL = Path(os.environ["STATREG_BUILD"]) / "docs/man"
HEADERS = {path.name: path.read_text("utf-8")
           for path in sorted((INCLUDE / "statreg").glob("*.h"))}
COMMENT = re.compile(r"(?m)^ */\*((?s:.*?))\*/\n(?=(.*))")
LIBRARIES = [Path(argument) for argument in sys.argv[1:]]


def public(names):
    return {name for name in names if not re.search(r"_$|_H$|^STATREG_API$", name)}


def declared(header):
    """Its macros, and its functions, inlined or not."""
    code = re.sub(r"/\*.*?\*/", "", header, flags=re.DOTALL)
    return public(re.findall(r"#define (STAT\w+)", code) + re.findall(r"\b(statreg_\w+)\(", code))


def exported(library):
    return public(re.findall(r" [A-Zi] (statreg_\w+)", run("nm", "-D", "--defined-only", library)))


def letters(text):
    return re.sub(r"[^A-Za-z0-9]", "", text)


def section(page, title):
    return "".join(re.findall(rf"^{title}\n((?: .*\n|\n)*)", page, flags=re.MULTILINE)).strip()


class Pages(unittest.TestCase):
    @classmethod
    def setUpClass(cls):
        """One run of man finds all the pages, and one of groff sets them."""
        names = sorted(set().union(*map(declared, HEADERS.values()), *map(exported, LIBRARIES)))
        found = run("man", "--where", "--match-case", "--sections=3", *names,
                    env=dict(os.environ, MANPATH=str(MANUAL))).splitlines()
        cls.files = [path for path in sorted(MANUAL.glob("man[37]/*"))
                     if not path.read_text().startswith(".so ")]
        text = run("groff", "-man", "-Tutf8", "-P-cbou", *cls.files, encoding="utf-8")
        cls.pages = dict(zip(cls.files, re.split(r"(?m)^(?=NAME$)", text)[1:], strict=True))
        cls.page_of = {name: cls.pages[Path(file)] for name, file in zip(names, found, strict=True)}

    def test_each_name_is_declared_with_its_header(self):
        for header, text in HEADERS.items():
            for name in declared(text):
                synopsis = section(self.page_of[name], "SYNOPSIS")
                self.assertIn(f"#include <statreg/{header}>", synopsis)
                self.assertRegex(synopsis, rf"\b{name}[( ]")

    def test_each_symbol_has_the_flag_of_its_library(self):
        self.assertTrue(LIBRARIES)
        for library in LIBRARIES:
            flag = "-l" + library.name.removeprefix("lib").split(".")[0]
            for name in exported(library):
                self.assertRegex(section(self.page_of[name], "SYNOPSIS"), rf"Link with {flag}[ .]")

    def test_each_page_has_a_description(self):
        self.assertEqual([file.stem for file, page in self.pages.items()
                          if not section(page, "DESCRIPTION")], [], "these need a comment")

    def test_no_comment_is_lost(self):
        """But for those on the stand-ins for errno's names, and on private macros."""
        manual = letters("".join(self.pages.values()))
        for header, text in HEADERS.items():
            for comment, beneath in COMMENT.findall(text):
                if not re.match(r"#ifndef E|#define \w+_ ", beneath):
                    self.assertTrue(letters(comment) in manual, f"{header}: {comment}")

    def test_a_call_shows_the_struct_that_it_takes(self):
        self.assertRegex(section(self.page_of["statreg_reader_new"], "TYPES"),
                         r"(?s)struct statreg_reader_options \{.*bool cumulative;")

    def test_the_index_has_every_name(self):
        index = section(self.pages[MANUAL / "man7/statreg.7"], "INDEX")
        self.assertEqual(self.page_of.keys() - set(re.findall(r"(\w+)\(3\)", index)), set())

    def test_groff_gives_no_warning(self):
        self.assertEqual(run("groff", "-man", "-Tutf8", "-ww", "-z", *self.files), "")

    def test_apropos_can_read_each_page(self):
        lines = attempt("lexgrog", *self.files).stdout.splitlines()
        self.assertEqual({Path(line.split(': "')[0]) for line in lines}, set(self.files))


if __name__ == "__main__":
    unittest.main(argv=sys.argv[:1])
