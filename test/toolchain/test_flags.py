"""The headers under the flags that real projects set."""
import unittest

from toolchain import COMPILERS, HERE, INCLUDE, LINK, ScratchTest, oldest, run, strict

SOURCE = HERE / "careful.c"
WARNINGS = """-pedantic -Wshadow -Wconversion -Wsign-conversion -Wcast-qual -Wcast-align -Wundef
    -Wvla -Walloca -Wdouble-promotion -Wformat=2 -Wnull-dereference -Wredundant-decls
    -Wmissing-declarations -Wswitch-enum -Wswitch-default -Wwrite-strings -Wpointer-arith
    -Wfloat-equal -Wunreachable-code -Wimplicit-fallthrough"""
OF_C = """ -Wstrict-prototypes -Wmissing-prototypes -Wold-style-definition -Wbad-function-cast
    -Wnested-externs -Wc++-compat -Wdeclaration-after-statement"""
OF_CPP = " -Wold-style-cast -Wzero-as-null-pointer-constant -Weffc++ -Wextra-semi"
OF_GCC = """ -Wlogical-op -Wduplicated-cond -Wduplicated-branches -Wcast-align=strict
    -Wstrict-aliasing=2 -Wstrict-overflow=2"""
OF_CLANG = " -Wcomma -Wextra-semi-stmt -Wconditional-uninitialized -Wshadow-all -Wdocumentation"
MORE = {
    "gcc": OF_C + OF_GCC + " -Wjump-misses-init",
    "clang": OF_C + OF_CLANG,
    "g++": OF_CPP + OF_GCC + " -Wuseless-cast",
    "clang++": OF_CPP + OF_CLANG,
}
# Flags that do not bear on each other share a build.
BUILDS = [
    "-O0 -g -fstack-protector-all -ftrapv -fno-common -funsigned-char -fno-pie -no-pie",
    "-Og -fPIC -fvisibility=hidden -fexceptions -fno-builtin -fno-inline -fno-strict-aliasing"
    " -DSTATREG_TRACE_SOURCES",
    "-O2 -D_FORTIFY_SOURCE=2 -fstack-protector-strong -fstack-clash-protection -fno-plt"
    " -fno-omit-frame-pointer -fwrapv -Wl,-z,relro,-z,now",
    "-O3 -ffast-math -march=native -funroll-loops -flto -DNDEBUG",
    "-Os -fno-exceptions -fno-asynchronous-unwind-tables -fsanitize=undefined"
    " -fno-sanitize-recover=all -finstrument-functions",
]


def careful(compiler):
    return [*strict(compiler), *(WARNINGS + MORE[compiler]).split()]


class Flags(ScratchTest):
    def test_each_standard_is_free_of_warnings(self):
        for compiler in COMPILERS:
            names = ("c++11", "c++17", "gnu++2b") if "++" in compiler else ("c99", "c11", "gnu2x")
            for flags in (*([f"-std={name}"] for name in names), ["-DSTATREG_DISABLE"],
                          ["-DSTATREG_NO_PROBES", f"-isystem{INCLUDE}"]):
                with self.subTest(compiler, flags=flags):
                    self.assertEqual(run(*careful(compiler), *flags, "-fsyntax-only", SOURCE), "")

    def test_the_oldest_compilers_are_free_of_warnings_and_count(self):
        for compiler in COMPILERS:
            with self.subTest(compiler):
                run(oldest(compiler), *careful(compiler)[1:], "-O2", SOURCE, "-o", self.program,
                    *LINK)
                run(self.program)

    def test_each_build_is_free_of_warnings_and_counts(self):
        for compiler in COMPILERS:
            for flags in BUILDS:
                with self.subTest(compiler, flags=flags):
                    run(*careful(compiler), *flags.split(), SOURCE, "-o", self.program, *LINK)
                    run(self.program)


if __name__ == "__main__":
    unittest.main()
