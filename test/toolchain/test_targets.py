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
        self.assertRegex(result.stdout, "ERROR.*needs 64-bit little-endian Linux.*since"
                                        f".*This target is.*{system} on {family}")

    def test_another_system(self):
        self.assert_meson_refuses("freebsd", "x86_64", "little")

    def test_another_processor(self):
        self.assert_meson_refuses("linux", "ppc64", "little")

    def test_big_endian(self):
        self.assert_meson_refuses("linux", "aarch64", "big")

    def test_32_bit_pointers_on_a_supported_processor(self):
        family = platform.machine()
        flag = {"x86_64": "-mx32", "aarch64": "-mabi=ilp32"}[family]
        self.assert_meson_refuses("linux", family, "little", flag)

    def test_the_headers_refuse_too(self):
        for target in ("i686-linux-gnu", "x86_64-linux-gnux32", "aarch64_be-linux-gnu",
                       "powerpc64le-linux-gnu", "x86_64-freebsd"):
            with self.subTest(target):
                result = attempt("clang", f"--target={target}", "-ffreestanding", "-fsyntax-only",
                                 f"-I{INCLUDE}", "-xc", INCLUDE / "statreg/handle.h")
                self.assertNotEqual(result.returncode, 0)
                self.assertRegex(result.stdout, "error: .statreg supports 64-bit little-endian")


if __name__ == "__main__":
    unittest.main()
