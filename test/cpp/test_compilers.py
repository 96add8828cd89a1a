"""The C++ header under each compiler, as C++17."""
import re
import subprocess
import unittest
import urllib.request
from pathlib import Path

from toolchain import BUILD, LINK, ScratchTest, attempt, run, strict

HERE = Path(__file__).resolve().parent
HTTP = [BUILD / "lib/http/libstatreg-http.so", f"-Wl,-rpath,{BUILD / 'lib/http'}"]
BARE = ["-fno-exceptions", "-fno-rtti"]
VERBS = {"counter": "add", "avg": "record", "stddev": "record", "histogram": "record",
         "gauge": "set"}
UPDATES = [*VERBS.items(), *((f"real_{kind}", verb) for kind, verb in VERBS.items()),
           ("gauge", "add"), ("detailed", "add"), ("region", "record")]

SERVER = """
#include <statreg/statreg.hpp>
STAT_GROUP(served, STAT_EXPORTED(runs));
int main()
{
    using namespace statreg;
    Group<served> group("group");
    Family<RealHistogram> waits("wait", {"route"}, Options().round_bounds());
    Watch watch("depth", [] { return 4; });
    Reporter reporter({Sink::callback([](SnapshotRef) {})}), quiet = Reporter::from_env();
    Server server(0, ServerOptions().address("127.0.0.1").timeout(std::chrono::minutes(1)));
    STAT_EVENT(group, runs, 3);
    waits.in("/").time().stop();
    Span("span").stop();
    Counter("gone").add(std::chrono::seconds(1));
    if (!group || !waits || !watch || !reporter || !quiet || !server || !publish())
        return 1;
    std::printf("%d %zu\\n", server.port(), publish().size());
    std::fflush(stdout);
    return std::getchar() != EOF;
}
"""


def cpp(compiler):
    return [*strict(compiler), "-std=c++17"]


def unmirrored(code):
    """gcc and g++ may turn a comparison round: a < b for b > a."""
    return re.sub(r"cmp( +)(%\w+),(\w*\(%\w+\))(\n.*\t)j([lg]) ",
                  lambda m: f"cmp{m[1]}{m[3]},{m[2]}{m[4]}j{'g' if m[5] == 'l' else 'l'} ", code)


def updates(in_cpp):
    """A function for each update, and one for a group's."""
    lines = ["STAT_GROUP(group, STAT_EXPORTED(runs));"]
    group = "statreg::Group<group>" if in_cpp else "struct group"
    functions = [f"void event(const {group} *s) {{ STAT_EVENT(*s, runs); }}"]
    for kind, verb in UPDATES:
        value = "double" if "real" in kind else "int64_t"
        more = ", i" if kind == "detailed" else ""
        owner, call = f"statreg_{kind}", f"statreg_{kind}_{verb}(s, v{more})"
        if in_cpp:
            owner, call = "statreg::" + kind.title().replace("_", ""), f"s->{verb}(v{more})"
        functions.append(f"void {kind}_{verb}(const {owner} *s, {value} v, size_t i)"
                         f" {{ (void)i; {call}; }}")
    lines += [('extern "C" ' if in_cpp else "") + function for function in functions]
    return "\n".join([f"#include <statreg/statreg.{'hpp' if in_cpp else 'h'}>", *lines, ""])


class Compilers(ScratchTest):
    def source(self, text):
        path = self.scratch / "source"
        path.write_text(text)
        return path

    def instructions(self, command, text):
        run(*command, "-O2", "-ffunction-sections", "-c", self.source(text), "-o", self.program)
        listing = run("objdump", "-d", "--no-show-raw-insn", self.program)
        found = re.findall(r"^0+ <(\S+)>:\n((?:.+\n)+)", listing, re.MULTILINE)
        return {name: unmirrored(re.sub(" <.*>", "", code)) for name, code in found}

    def test_updates_are_the_instructions_of_c(self):
        self.maxDiff = None
        for c_compiler, compiler in ("gcc", "g++"), ("clang", "clang++"):
            in_c = self.instructions(strict(c_compiler), updates(False))
            in_cpp = self.instructions(cpp(compiler), updates(True))
            self.assertGreater(len(in_c), len(UPDATES))
            for name, code in in_c.items():
                with self.subTest(compiler, function=name):
                    self.assertEqual(code, in_cpp[name])

    def test_the_owners_need_no_exceptions_rtti_or_add_on(self):
        run(*cpp("clang++"), *BARE, "-Wshadow", "-Wconversion", HERE / "owners.cpp", "-o",
            self.program, *LINK, "-lcmocka", "-pthread")
        run(self.program)

    def test_a_server_serves_until_its_end(self):
        run(*cpp("g++"), *BARE, self.source(SERVER), "-o", self.program, "-xnone", *HTTP, *LINK)
        with subprocess.Popen([self.program], stdin=subprocess.PIPE, stdout=subprocess.PIPE) as app:
            port = int(app.stdout.readline().split()[0])
            direct = urllib.request.build_opener(urllib.request.ProxyHandler({}))
            with direct.open(f"http://127.0.0.1:{port}/metrics", timeout=60) as reply:
                page = reply.read().decode()
        self.assertEqual(app.returncode, 0)
        for line in "depth 4", 'wait_count{route="/"} 1':
            self.assertIn(line, page.splitlines())
        self.assertRegex(page, r"runs_total\S* 3\n")

    def test_disabled_it_needs_no_library(self):
        for compiler, switch in ("g++", "-DSTATREG_DISABLE"), ("clang++", "-DSTATREG_DISABLE=2"):
            with self.subTest(compiler):
                run(*cpp(compiler), switch, self.source(SERVER), "-o", self.program)
                self.assertEqual(run(self.program, input=""), "0 0\n")

    def test_disabled_it_still_calls_a_library_that_is_linked(self):
        source = self.source('#include <statreg/statreg.hpp>\n#include <iostream>\n'
                             'int main() { statreg::Counter runs("runs"); runs.add(731);\n'
                             'std::cout << statreg::publish(); }\n')
        run(*cpp("clang++"), "-DSTATREG_DISABLE", source, "-o", self.program, "-xnone", *LINK)
        self.assertRegex(run(self.program), r"runs.*731")

    def test_mistakes_do_not_compile(self):
        source = self.source("#include <statreg/statreg.hpp>\n"
                             'void f() { statreg::Counter("a").add(0.5); }\n'
                             'auto timer = statreg::Avg("b").time();\n')
        output = attempt(*cpp("clang++"), "-fsyntax-only", source).stdout
        self.assertRegex(output, "error: .*this stat keeps integers")
        self.assertRegex(output, "error: .*deleted member function 'time'")


if __name__ == "__main__":
    unittest.main()
