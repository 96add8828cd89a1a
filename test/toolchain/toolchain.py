"""Builds and runs programs as a user of the library would."""
import os
import re
import subprocess
import tempfile
import unittest
from pathlib import Path

HERE = Path(__file__).resolve().parent
INCLUDE = HERE.parents[1] / "include"
BUILD = Path(os.environ["STATREG_BUILD"])
LINK = [f"-L{BUILD / 'lib'}", f"-Wl,-rpath,{BUILD / 'lib'}", "-lstatreg"]
COMPILERS = {
    "gcc": ["-xc", "-std=c11"],
    "clang": ["-xc", "-std=c11"],
    "g++": ["-xc++", "-std=c++17"],
    "clang++": ["-xc++", "-std=c++17"],
}


def oldest(compiler):
    """The command of the oldest version that the README promises, such as g++-11 for g++."""
    maker = "clang" if compiler.startswith("clang") else "gcc"
    version = re.search(rf"\b{maker}\s+(\d+)", (INCLUDE.parent / "README.md").read_text("utf-8"))
    return f"{compiler}-{version[1]}"


def attempt(*command, **options):
    return subprocess.run([str(word) for word in command], stdout=subprocess.PIPE,
                          stderr=subprocess.STDOUT, text=True, check=False, **options)


def run(*command, **options):
    result = attempt(*command, **options)
    if result.returncode:
        raise AssertionError(f"{' '.join(result.args)} gave {result.returncode}:\n{result.stdout}")
    return result.stdout


def strict(compiler):
    """The start of a command that compiles in the compiler's language and allows no warning."""
    return [compiler, *COMPILERS[compiler], "-Wall", "-Wextra", "-Werror", f"-I{INCLUDE}"]


class ScratchTest(unittest.TestCase):
    def setUp(self):
        directory = tempfile.TemporaryDirectory()
        self.addCleanup(directory.cleanup)
        self.scratch = Path(directory.name)
        self.program = self.scratch / "program"
