"""An unsupported target is refused with the reason, before anything is built."""
import platform
import unittest

from toolchain import INCLUDE, ScratchTest, attempt


class Targets(ScratchTest):
    def assert_meson_refuses(self, system, family, endian, *flags):
        # With no exe_wrapper Meson only compiles, so the target needs no C library.
        cross_file = self.scratch / "cross.ini"
        cross_file.write_text(
            f"[binaries]\nc = {['gcc', '-ffreestanding', *flags]}\nar = 'ar'\nstrip = 'strip'\n"
            "[properties]\nneeds_exe_wrapper = true\n"
            f"[host_machine]\nsystem = '{system}'\ncpu_family = '{family}'\ncpu = '{family}'\n"
            f"endian = '{endian}'\n")
        result = attempt("meson", "setup", "--cross-file", cross_file, self.scratch / family,
                         INCLUDE.parent)
        self.assertNotEqual(result.returncode, 0)
        self.assertRegex(result.stdout, "ERROR.*needs a 64-bit POSIX system.*since"
                                        f".*This target is.*{system} on {family}")

    def test_32_bit_pointers_on_a_supported_processor(self):
        family = platform.machine()
        flag = {"x86_64": "-mx32", "aarch64": "-mabi=ilp32"}[family]
        self.assert_meson_refuses("linux", family, "little", flag)

    def preprocess(self, target, *flags):
        # The targets have no C library here, and the choice needs none.
        (self.scratch / "errno.h").touch()
        return attempt("clang", f"--target={target}", "-ffreestanding", "-nostdlibinc", "-E",
                       f"-I{INCLUDE}", f"-I{self.scratch}", *flags, "-xc",
                       INCLUDE / "statreg/scope.h")

    def test_the_headers_refuse_too(self):
        for target in "i686-linux-gnu", "x86_64-linux-gnux32", "x86_64-windows-gnu":
            with self.subTest(target):
                result = self.preprocess(target)
                self.assertNotEqual(result.returncode, 0)
                self.assertRegex(result.stdout, "error: .statreg needs a 64-bit POSIX system")

    def test_only_the_tuned_mode_has_assembly_or_a_cycle_counter(self):
        for tuned, target, *flags in (
                (True, "x86_64-linux-gnu"), (True, "aarch64-linux-gnu"),
                (False, "x86_64-linux-gnu", "-DSTATREG_PORTABLE"), (False, "x86_64-freebsd"),
                (False, "aarch64_be-linux-gnu"), (False, "powerpc64le-linux-gnu"),
                (False, "arm64-apple-macos")):
            with self.subTest(target):
                result = self.preprocess(target, *flags)
                self.assertEqual(result.returncode, 0, result.stdout[-2000:])
                self.assertEqual("__asm__" in result.stdout or "rdtsc" in result.stdout, tuned)


if __name__ == "__main__":
    unittest.main()
