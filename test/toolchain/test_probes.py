"""gdb reads the probes' arguments, however the program was built."""
import re
import unittest

from toolchain import BUILD, COMPILERS, HERE, LINK, ScratchTest, run, strict

MAIN, WORK = HERE / "probed_main.c", HERE / "probed_work.c"
# Both makers and both languages, in half the builds.
ONE_OF_EACH = ["gcc", "clang++"]
FIVE = f"-1 {-2**63} {2**63 - 1} 4 5"
EXPECTED = [
    "runs first 1 1",
    "run_ns first 100 100 1 2 3 4 5",
    "scope_begin outer",
    f"runs first 11 10 {FIVE}",
    "usdt_only first -1 7 8",
    f"run_ns first 350 250 {FIVE}",
    "run_ns first 351 1",
    "scope_begin inner",
    "scope_end inner 20",
    "scope_begin inner",
    "scope_end inner 21",
    "mark 42",
    "scope_end outer 292",
]


class Probes(ScratchTest):
    def trace(self, *flags, shared=False, own_probe=True, compilers=ONE_OF_EACH):
        expected = [line for line in EXPECTED if own_probe or line != "mark 42"]
        for compiler in compilers:
            with self.subTest(compiler):
                command = [*strict(compiler), "-O2", *flags]
                work = [WORK]
                if shared:
                    work = ["-xnone", self.scratch / "libwork.so"]
                    run(*command, "-shared", "-fPIC", WORK, "-o", work[1], *LINK)
                run(*command, MAIN, *work, "-o", self.program, *LINK)
                run(self.program)
                log = run("gdb", "-nx", "-batch", "-x", HERE / "probed.gdb", self.program)
                self.assertEqual(re.findall("^fired (.*)", log, re.MULTILINE), expected, log)

    def test_unoptimised(self):
        self.trace("-O0")

    def test_optimised(self):
        self.trace(compilers=COMPILERS)

    def test_unused_sections_removed(self):
        self.trace("-ffunction-sections", "-fdata-sections", "-Wl,--gc-sections")

    def test_link_time_optimisation(self):
        self.trace("-flto", "-Wl,--gc-sections", compilers=COMPILERS)

    def test_shared_library(self):
        self.trace(shared=True)

    def test_beside_probes_with_semaphores(self):
        self.trace("-D_SDT_HAS_SEMAPHORES")

    def test_before_probes_with_semaphores(self):
        self.trace("-DASK_LATE")

    def test_another_version_of_sdt_h(self):
        """Its private macros have changed over the years, so this one has none."""
        (self.scratch / "sys").mkdir()
        (self.scratch / "sys/sdt.h").write_text("#define STAP_PROBE1(...) (void)0\n")
        self.trace(f"-isystem{self.scratch}", own_probe=False)

    def test_the_librarys_own_functions_fire_as_another_provider(self):
        """bpftrace -p fails on a probe that is both in a program and in one of its libraries."""
        notes = run("readelf", "--notes", BUILD / "lib/libstatreg.so")
        self.assertEqual(set(re.findall(r"Provider: (\w+)\s+Name: (\w+)", notes)),
                         {("libstatreg", "scope_begin"), ("libstatreg", "scope_end")})


if __name__ == "__main__":
    unittest.main()
