"""A Meson project that fetches statreg from a git URL."""
import json
import os
import unittest

from toolchain import oldest, run
from user import ADD_ONS, PARTS, QUICKLY, UserTest, commit_sources, library


class Wrap(UserTest):
    def wrapped_targets(self):
        targets = json.loads(run("meson", "introspect", "--targets", self.build))
        return {each["name"] for each in targets
                if each["subproject"] and each["type"] != "custom"}

    def test_it_builds_the_core_alone_until_add_ons_are_enabled(self):
        repository = commit_sources(self.top / "repository")
        (self.project / "subprojects").mkdir()
        (self.project / "subprojects/statreg.wrap").write_text(
            f"[wrap-git]\nurl = {repository.as_uri()}\nrevision = head\ndepth = 1\n"
            f"[provide]\ndependency_names = {', '.join(map(library, PARTS))}\n")

        run("meson", "setup", self.build, self.project, "--force-fallback-for=statreg", "--werror",
            "--fatal-meson-warnings", *QUICKLY, env=dict(os.environ, CC=oldest("clang")))
        self.assertEqual(self.wrapped_targets(), {"statreg", "shared-only"})
        run("meson", "compile", "-C", self.build)
        self.check_built_programs(["statreg"], self.build)

        # That these now build shows that their dependencies were there all along.
        run("meson", "configure", self.build, f"-Dadd_ons={','.join(ADD_ONS)}",
            *(f"-Dstatreg:{name}=enabled" for name in ADD_ONS))
        run("meson", "compile", "-C", self.build)
        self.assertEqual(self.wrapped_targets(),
                         {*map(library, PARTS), "shared-only", "statreg-http-notls"})
        self.check_built_programs(ADD_ONS, self.build)


if __name__ == "__main__":
    unittest.main()
