"""STATREG_DISABLE: with any compiler and no library, and beside files that keep their stats."""
import re
import unittest
from itertools import product

from toolchain import BUILD, COMPILERS, HERE, INCLUDE, LINK, ScratchTest, run, strict

PLAIN, NO_LIBRARY = "-DSTATREG_DISABLE", "-DSTATREG_DISABLE=2"
ARCHIVE = [BUILD / "lib/libstatreg.a", "-lck", "-lm"]
SOURCES = [HERE / name for name in ("no_library.c", "every_macro.c", "families.c")]
HEADERS = sorted((INCLUDE / "statreg").glob("*.h"))
# All that the headers and these programs may take from a C library, beyond a freestanding one.
SMALL_LIBC = {
    "errno.h": "enum { ENOENT = 2, EBADF = 9, ENODATA = 61 };",
    "stdio.h": "#include <stddef.h>\ntypedef struct file FILE; extern FILE *stdout;\n"
               "int printf(const char *, ...); int snprintf(char *, size_t, const char *, ...);",
    "string.h": "#include <stddef.h>\nvoid *memset(void *, int, size_t);",
    "time.h": "long time(long *); long clock(void); enum { CLOCKS_PER_SEC = 1000 };",
    "mpi.h": "typedef int MPI_Comm;",
}


class Disabled(ScratchTest):
    def small_libc(self, *names):
        for name in names or SMALL_LIBC:
            (self.scratch / name).write_text(f"#pragma once\n{SMALL_LIBC[name]}\n")
        return f"-I{self.scratch}"

    def source(self, name, *lines):
        source = self.scratch / name
        source.write_text("\n".join(lines) + "\n")
        return source

    def test_a_program_runs_without_the_library(self):
        for compiler, switch in zip(COMPILERS, (PLAIN, NO_LIBRARY, NO_LIBRARY, PLAIN)):
            with self.subTest(compiler, switch=switch):
                run(*strict(compiler), switch, SOURCES[0], "-o", self.program)
                self.assertEqual(run(self.program, timeout=60), "")

    def test_a_compiler_that_is_neither_gcc_nor_clang(self):
        for source in SOURCES:
            with self.subTest(source.name):
                run("tcc", "-std=c11", "-Wall", "-Werror", f"-I{INCLUDE}", "-DSTATREG_DISABLE",
                    source, "-o", self.program)
                self.assertEqual(run(self.program, timeout=60), "")

    def test_no_function_is_left_without_a_body(self):
        declared = {name for header in HEADERS for name in
                    re.findall(r"^STATREG_API [^;(]*\b(statreg_\w+)\(", header.read_text(), re.M)}
        listed = re.findall(r"\b(statreg_\w*[^_\W]);",
                            (INCLUDE.parent / "lib/statreg.map").read_text())
        exported = re.findall(r" T (statreg_\w*[^_\W])\b",
                              run("nm", "--dynamic", BUILD / "lib/libstatreg.so"))
        self.assertIn("statreg_publish", exported)
        names = sorted({*declared, *listed, *exported} - {"statreg_choose_live_directory"})
        source = self.source(
            "all.c", *(f"#include <statreg/{header.name}>" for header in HEADERS),
            "typedef void any(void); any *all[] = {", *(f"(any *){name}," for name in names), "};",
            "int main(void) { return 0; }")
        run(*strict("gcc"), "-pedantic", self.small_libc("mpi.h"), PLAIN, source, "-c", "-o",
            self.scratch / "all.o")
        run("gcc", self.scratch / "all.o", "-o", self.program)

        # Each is also a weak reference, which only an anchor draws out of an archive.
        weak = set(re.findall(r" w (statreg_\w+)", run("nm", self.scratch / "all.o")))
        self.assertEqual(weak, set(names))
        anchored = {name for anchor in INCLUDE.parent.glob("lib/*/anchor.c")
                    for name in re.findall(r"\(any \*\)(\w+),", anchor.read_text())}
        self.assertEqual(weak - anchored, set(), "missing from an anchor.c")

    def test_each_header_stands_alone(self):
        sources = [self.source(f"{header.stem}.c", f"#include <statreg/{header.name}>")
                   for header in HEADERS]
        run(*strict("gcc"), self.small_libc(), NO_LIBRARY, "-fsyntax-only", *sources)

    def test_other_targets(self):
        for target, switch in (("i686-linux-gnu", "-DSTATREG_DISABLE"),
                               ("armv7m-none-eabi", "-DSTATREG_DISABLE"),
                               ("x86_64-windows-gnu", "-DSTATREG_DISABLE"),
                               ("x86_64-windows-msvc", "-DSTATREG_DISABLE"),
                               ("arm64-apple-macos11", "-DSTATREG_DISABLE")):
            with self.subTest(target):
                run(*strict("clang"), f"--target={target}", "-ffreestanding", "-nostdlibinc",
                    self.small_libc(), switch, "-c", *SOURCES, cwd=self.scratch)

    def test_other_compilers_see_only_standard_c(self):
        text = run(*strict("clang"), "-U__GNUC__", "-U__clang__", "-ffreestanding", "-nostdlibinc",
                   self.small_libc(), "-DSTATREG_DISABLE", "-E", *SOURCES)
        ours = "".join(part for part in re.split(r'^# \d+ "', text, flags=re.M)
                       if part.startswith(str(INCLUDE.parent)))
        self.assertIn("statreg_publish", ours)
        self.assertEqual(re.findall(r"\b__\w+|\(\{|#pragma GCC.*", ours), [])

    def test_calls_reach_the_library_if_it_is_linked(self):
        libraries = ([], "0 0 0 0"), (LINK, "1 2 3 4"), (ARCHIVE, "1 2 3 4")
        for compiler, flags, linkers in (("gcc", [], ("bfd", "gold", "lld", "mold")),
                                         ("clang++", ["-O2"], ("bfd", "lld")),
                                         ("gcc", ["-O2", "-flto"], ("bfd",)),
                                         ("clang", ["-O2", "-flto"], ("lld",))):
            objects = [self.scratch / "either.o", self.scratch / "other.o"]
            for output, extra in zip(objects, ([], ["-Dmain=other"])):
                run(*strict(compiler), *flags, *extra, PLAIN, "-c", HERE / "either.c", "-o", output)
            for linker, (library, expected) in product(linkers, libraries):
                with self.subTest(compiler, flags=flags, linker=linker, library=library):
                    self.assertEqual(run(compiler, *flags, f"-fuse-ld={linker}", *objects,
                                         "-Wl,--as-needed,--gc-sections", *library,
                                         "-o", self.program), "")
                    self.assertEqual(run(self.program), expected)

    def test_an_archive_that_is_itself_optimised_at_link_time(self):
        members = [self.source("code.c", "int statreg_last_error_code(void) { return 7; }"),
                   self.source("anchor.c", "int statreg_last_error_code(void);",
                               "const void *statreg_core_anchor_(void)",
                               "{ return statreg_last_error_code; }")]
        main = self.source("main.c", "#include <statreg/base.h>",
                           "int main(void) { return statreg_last_error_code() != 7; }")
        for compiler, linker in ("gcc", "bfd"), ("clang", "lld"):
            with self.subTest(compiler):
                run(compiler, "-O2", "-flto", "-c", *members, cwd=self.scratch)
                run("ar", "rc", f"{compiler}.a", "code.o", "anchor.o", cwd=self.scratch)
                run(*strict(compiler), "-O2", "-flto", f"-fuse-ld={linker}", PLAIN, main, "-xnone",
                    self.scratch / f"{compiler}.a", "-o", self.program)
                run(self.program)

    def test_level_2_ignores_a_library_that_is_linked(self):
        run(*strict("gcc"), NO_LIBRARY, HERE / "either.c", "-o", self.program,
            "-Wl,--no-as-needed", *LINK)
        self.assertEqual(run(self.program), "0 0 0 0")

    def test_a_file_that_calls_nothing_asks_for_nothing(self):
        source = self.source("quiet.c", "#include <statreg/statreg.h>",
                             "STAT_GROUP(work, STAT_EXPORTED(runs)); struct work stats;",
                             'void run(void) { work_init(&stats, "w"); STAT_EVENT(stats, runs); }')
        run(*strict("gcc"), PLAIN, "-c", source, "-o", self.program)
        self.assertNotIn("statreg", run("nm", "--undefined-only", self.program))

    def test_a_file_without_macros_still_publishes_those_of_others(self):
        group = "#include <statreg/statreg.h>", "STAT_GROUP(work, STAT_EXPORTED(runs));"
        counting = self.source("counting.c", *group, 'STAT_GLOBAL(work, stats, "work");',
                               "void count(void) { STAT_EVENT(stats, runs, 7); }")
        for value in "", "1", "ON":
            main = self.source(
                "main.c", f"#define STATREG_DISABLE {value}", *group,
                "extern struct work stats; void count(void);",
                "int main(void) { statreg_snapshot *s = statreg_snapshot_new(); int64_t n = 0;",
                "count(); STAT_EVENT(stats, runs, 100); statreg_counter_add(&stats.runs, 1);",
                "statreg_publish(statreg_global(), s, 0);",
                'statreg_snapshot_get(s, "work/runs", &n);',
                'printf("%d", (int)n); }')
            with self.subTest(value):
                run(*strict("gcc"), "-Wundef", main, counting, "-o", self.program, *LINK)
                self.assertEqual(run(self.program), "8")


if __name__ == "__main__":
    unittest.main()
