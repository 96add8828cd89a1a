"""Each block of C or C++ in the manual compiles as a whole file. Whole programs link and run."""
import os
import re
import tempfile
import unittest
from pathlib import Path

from manual import PAGES, TOP, tokens
from toolchain import BUILD, LINK, run, strict

COMPILERS = {"c": ["clang", "gcc"], "cpp": ["clang++", "g++"], "c++": ["clang++", "g++"]}
MAIN = re.compile(r"^int main\(", re.MULTILINE)
ENDLESS_LOOP = re.compile(r"^    (for \(;;\)|while \((1|true)\))", re.MULTILINE)


def add_on_flags(code):
    """The flags for compiling, and those for linking."""
    compiling, linking = [], []
    names = re.findall(r"#include <statreg/(\w+)\.h>", code)
    for name in names + ["http"] * ("statreg::Server" in code):
        if (library := BUILD / f"lib/{name}/libstatreg-{name}.so").exists():
            linking += [library, f"-Wl,-rpath,{library.parent}"]
    if uses_mpi(code):
        compiling += [f"-isystem{folder}" for folder in run("mpicc", "--showme:incdirs").split()]
        linking += run("mpicxx", "--showme:link").split()
    return compiling, linking


def uses_mpi(code):
    return re.search(r"#include <(statreg/)?mpi\.h>", code)


def ends_by_itself(code):
    main = code[MAIN.search(code).start():]
    return not ENDLESS_LOOP.search(main) or "break;" in main


def launcher(code):
    """Both give the program a network of its own, so that an example's ports are free."""
    if uses_mpi(code):
        return [TOP / "test/mpi/launch", 2]
    return ["unshare", "-n" if os.geteuid() == 0 else "-rn", "sh", "-c",
            'PATH=$PATH:/usr/sbin:/sbin ip link set lo up && exec "$0"']


def check(page, block, scratch):
    code, source, program = block.content, scratch / "block", scratch / "program"
    source.write_text(f'#line {block.map[0] + 2} "{page.relative_to(TOP)}"\n{code}')
    compiling, linking = add_on_flags(code)
    for compiler in COMPILERS[block.info.strip()]:
        # The last -std counts. Readers will paste the code under their compiler's GNU default.
        dialect = "-std=gnu++20" if "++" in compiler else "-std=gnu11"
        run(*strict(compiler), dialect, *compiling, "-O1", "-c", source, "-o", scratch / "block.o")
    if MAIN.search(code):
        run(compiler, scratch / "block.o", "-o", program, *linking, *LINK, "-lm", "-pthread")
        if ends_by_itself(code):
            run(*launcher(code), program, cwd=scratch, input="", timeout=60)


class Code(unittest.TestCase):
    def test_every_block(self):
        blocks = [(page, token) for page in PAGES for token in tokens(page)
                  if token.type == "fence" and token.info.strip() in COMPILERS]
        self.assertIn(TOP / "README.md", [page for page, _ in blocks])
        for page, block in blocks:
            with self.subTest(f"{page.relative_to(TOP)}:{block.map[0] + 1}"):
                with tempfile.TemporaryDirectory() as scratch:
                    check(page, block, Path(scratch))


if __name__ == "__main__":
    unittest.main()
