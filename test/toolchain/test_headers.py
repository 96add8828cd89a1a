"""The headers, under each compiler and each switch."""
import os
import unittest
from pathlib import Path

from toolchain import COMPILERS, HERE, INCLUDE, LINK, ScratchTest, attempt, run, strict

SOURCE = HERE / "every_macro.c"


class Headers(ScratchTest):
    def build_and_run(self, compiler, *flags):
        run(*strict(compiler), "-O2", SOURCE, "-o", self.program, *flags)
        run(self.program)

    def has_probes(self):
        return "Provider: statreg" in run("readelf", "--notes", self.program)

    def test_each_header_stands_alone(self):
        names = [f"statreg/{path.name}" for path in (INCLUDE / "statreg").glob("*.h")]
        self.assertIn("statreg/http.h", names)
        # MPI's own headers are not held to our warnings.
        mpi = [f"-isystem{folder}" for folder in run("mpicc", "--showme:incdirs").split()]
        sources = [self.scratch / name.replace("/", "_") for name in names]
        for source, name in zip(sources, names):
            source.write_text(f"#include <{name}>\n")
        for compiler in COMPILERS:
            with self.subTest(compiler):
                run(*strict(compiler), *mpi, "-fsyntax-only", *sources)

    def test_a_timeline_sink_is_standard_and_may_leave_members_out(self):
        source = self.scratch / "sink"
        source.write_text("#include <statreg/timeline.h>\n"
                          "struct statreg_timeline_sink sink = {.context = &sink};\n")
        for compiler in COMPILERS:
            with self.subTest(compiler):
                designators = ["-std=c++20"] if "++" in compiler else []
                run(*strict(compiler), *designators, "-Wpedantic", "-fsyntax-only", source)

    def test_every_macro_is_clean_and_counts(self):
        for compiler in COMPILERS:
            with self.subTest(compiler):
                self.build_and_run(compiler, "-DSTATREG_CHECK_HEADERS_", *LINK)
                self.assertTrue(self.has_probes())

    def test_a_literal_scope_calls_only_slow_paths(self):
        source = self.scratch / "scopes"
        source.write_text("#include <statreg/scope.h>\n" + "".join(
            f'void f{n}(int *p) {{ STAT_SCOPE("{"abcdefg" * 10:.{n}}"); ++*p; }}\n'
            for n in (1, 2, 3, 5, 7, 8, 13, 23, 47, 64)))
        for compiler in COMPILERS:
            with self.subTest(compiler):
                run(*strict(compiler), "-O2", "-fno-exceptions", "-fno-stack-protector", "-c",
                    source, "-o", self.program)
                needed = run("nm", "--undefined-only", "--just-symbols", self.program).split()
                self.assertEqual(set(needed) - {"_GLOBAL_OFFSET_TABLE_"},
                                 {"statreg_begin_slowly_", "statreg_end_slowly_",
                                  "statreg_now_slowly_", "statreg_trace_scope_", "statreg_clock_",
                                  "statreg_thread_"})

    def test_unoptimised_updates_take_little_stack(self):
        source = self.scratch / "frames"
        source.write_text(
            "#include <statreg/group.h>\n"
            "STAT_GROUP(g, STAT_EXPORTED(runs), STAT_REAL_HISTOGRAM_EXPORTED(wait));\n"
            "void f(struct g *p) { STAT_EVENT(*p, runs); STAT_EVENT(*p, wait, 0.5); }\n"
            "void t(struct g *p) { STAT_DURATION(*p, wait); }\n")
        for compiler in COMPILERS:
            with self.subTest(compiler):
                run(*strict(compiler), "-O0", "-fno-exceptions", "-Wframe-larger-than=1200", "-c",
                    source, "-o", self.program)

    def test_a_misspelt_field_does_not_compile(self):
        for compiler in COMPILERS:
            for macro in "EVENT_FIELD", "DURATION_FIELD":
                for switch in "-USTATREG_DISABLE", "-DSTATREG_DISABLE":
                    with self.subTest(compiler, macro=macro, switch=switch):
                        result = attempt(*strict(compiler), "-fsyntax-only", switch,
                                         f"-D{macro}=rnus", SOURCE)
                        self.assertNotEqual(result.returncode, 0)
                        self.assertRegex(result.stdout, "no member named .rnus")

    def test_disabled_macros_need_no_library(self):
        for compiler in COMPILERS:
            for level in "-O0", "-O2":
                with self.subTest(compiler, level=level):
                    self.build_and_run(compiler, "-DSTATREG_DISABLE", level)
                    self.assertFalse(self.has_probes())

    def test_probes_can_be_left_out(self):
        self.build_and_run("clang++", "-DSTATREG_NO_PROBES", *LINK)
        self.assertFalse(self.has_probes())

    def test_a_system_without_sdt_h(self):
        search = run("gcc", "-xc", "-E", "-v", "/dev/null", env={"PATH": os.environ["PATH"]})
        folders = search.split("<...> search starts here:")[1].split("End of search")[0].split()
        flags = ["-nostdinc"]
        for index, folder in enumerate(map(Path, folders)):
            # The same folder, but for sys/sdt.h.
            mirror = self.scratch / f"include{index}"
            mirror.mkdir()
            for entry in folder.iterdir():
                if entry.name != "sys":
                    (mirror / entry.name).symlink_to(entry)
            (mirror / "sys").mkdir()
            for entry in folder.glob("sys/*"):
                if entry.name != "sdt.h":
                    (mirror / "sys" / entry.name).symlink_to(entry)
            flags += ["-isystem", mirror]
        self.build_and_run("gcc", *flags, *LINK)
        self.assertFalse(self.has_probes())


if __name__ == "__main__":
    unittest.main()
