"""What the compiler says of a mistake with the macros, and that it says nothing otherwise."""
import re
import unittest

from toolchain import COMPILERS, INCLUDE, ScratchTest, attempt, run, strict

GROUP = """#include <statreg/statreg.h>
STAT_GROUP(all, STAT_EXPORTED(runs), STAT_AVG_EXPORTED(rows), STAT_STDDEV_EXPORTED(loss), \
STAT_DETAILED_EXPORTED(errors), STAT_HISTOGRAM_EXPORTED(size), STAT_STATIC(depth), \
STAT_REGION_EXPORTED(solve), STAT_STATIC_REAL(load), STAT_PROBE(mark));
static struct all stats;
"""
TIMED = ('STAT_SCOPE("work")', "STAT_DURATION(stats, rows)", "STAT_REGION(&stats.solve)",
         "STAT_IN_FLIGHT(stats, depth)")

RIGHT = """#include <statreg/statreg.h>
STAT_GROUP(db,
    STAT_EXPORTED(runs),
    STAT_AVG_EXPORTED(rows, .help = "Rows", .unit = "rows"),
    STAT_AVG_EXPORTED(run_ns),
    STAT_EXPORTED(spare),
    STAT_FAMILY(STAT_EXPORTED(replies), "method", "code"));
struct db stats, *pointer;
struct result { int length; } result;
void f(void) {
    STAT_DURATION(stats, run_ns);
    STAT_EVENT(stats, runs);
    STAT_EVENT(stats, rows, result.length);
    STAT_EVENT(stats, STAT_IN(replies, "GET", "200"));
}
"""
# The right text, what is typed in its place, and what the first error must say.
LIKELIEST = [
    ("stats, runs", "stats, rnus", "no member named .rnus"),
    ("stats, run_ns", "stats, rnu_ns", "no member named .rnu_ns"),
    ("STAT_IN(replies", "STAT_IN(replys", "no member named .replys"),
    (".help", ".hlep", "no member named .hlep"),
    ("(runs),", "(runs)", "a comma is missing between two fields"),
    ("STAT_EXPORTED(spare", "STAT_COUNTER(spare", "not a kind of field.*STAT_COUNTER"),
    ("(spare)", "(runs)", "(duplicate member|redeclaration of).*runs"),
    ("stats, runs", "stast, runs", "undeclared.*stast|stast.*(undeclared|not declared)"),
    ("stats, runs", "pointer, runs", r"is a pointer|of pointer type|db \*' is not a struct"),
    ("result.length", "result.lenght", "no member named .lenght"),
    ('"GET", "200"', '"GET"', "one value for each label"),
    ("STAT_IN(replies", "STAT_IN(runs", "no member named .statreg_family_labels_"),
    ('STAT_IN(replies, "GET", "200")', "replies", "a family needs STAT_IN"),
]


class Mistakes(ScratchTest):
    def write(self, *lines):
        source = self.scratch / "source"
        source.write_text(GROUP + "\n".join(lines) + "\n")
        return source

    def test_the_likeliest_mistakes_get_short_answers(self):
        source = self.scratch / "source"
        for compiler in COMPILERS:
            command = [*strict(compiler), "-fsyntax-only", source]
            source.write_text(RIGHT)
            run(*command)
            for right, wrong, cause in LIKELIEST:
                with self.subTest(compiler, wrong=wrong):
                    source.write_text(RIGHT.replace(right, wrong))
                    said = attempt(*command).stdout
                    self.assertRegex("".join(re.findall("error: .*", said)[:1]), cause, said)
                    self.assertLess(len(said.splitlines()), 40, said)

    def test_a_fraction_draws_a_warning_that_stops_no_build(self):
        cut = [f"STAT_EVENT(stats, {field}, real);"
               for field in ("runs", "rows", "loss", "size", "depth", "solve")]
        cut += ["STAT_EVENT(stats, errors, 0.5, 1);", "STAT_EVENT(stats, rows, (float)real);",
                "STAT_EVENT(stats, rows, real * 1.0L);"]
        whole = ["STAT_EVENT(stats, load, real);", "STAT_EVENT(stats, rows, (int64_t)real);",
                 "STAT_EVENT(stats, rows, bits.few);", "STAT_EVENT(stats, mark, &real);"]
        source = self.write("struct bits { int few : 3; }; void f(double real, struct bits bits) {",
                            *cut, *whole, "}")
        for compiler in COMPILERS:
            for flags in [], [f"-isystem{INCLUDE}"]:
                with self.subTest(compiler, flags=flags):
                    said = run(*strict(compiler), *flags, "-fsyntax-only", source)
                    lines = {int(line) for line in re.findall(r"source:(\d+):\d", said)}
                    self.assertEqual(lines, set(range(5, 5 + len(cut))), said)

    def test_a_value_in_cpp_may_be_any_expression(self):
        source = self.write(
            "enum class Colour { red }; struct Count { explicit operator int64_t() { return 1; }",
            "Count() = default; Count(Count &&) = default; void operator&() = delete; };",
            "template <typename T> void f(T value) { STAT_EVENT(stats, rows, value); }",
            "void g() { f(1); f(Colour::red); STAT_EVENT(stats, rows, Count());",
            "STAT_EVENT(stats, rows, [] { return 1; }()); STAT_EVENT(stats, mark, g); }")
        for compiler in "g++", "clang++":
            with self.subTest(compiler):
                self.assertEqual(run(*strict(compiler), "-std=c++17", "-fsyntax-only", source), "")

    def test_only_a_gauge_counts_what_is_in_flight(self):
        source = self.write("void f(void) { STAT_IN_FLIGHT(stats, runs); }")
        for compiler in COMPILERS:
            with self.subTest(compiler):
                said = attempt(*strict(compiler), "-w", "-fsyntax-only", source).stdout
                self.assertRegex(said, "(?s)error: .*statreg_counter")

    def test_a_jump_past_a_timed_declaration_is_refused(self):
        jumps = [f"void f{i}(int n) {{ if (n) goto out; {timed}; out:; }}"
                 for i, timed in enumerate(TIMED)]
        jumps += [f"void g{i}(int n) {{ switch (n) {{ case 0:; {timed}; break; case 1:; }} }}"
                  for i, timed in enumerate(TIMED)]
        source = self.write(*jumps)
        for compiler in COMPILERS:
            with self.subTest(compiler):
                said = attempt(*strict(compiler), "-w", "-fsyntax-only", source).stdout
                lines = {int(line) for line in re.findall(r"source:(\d+):\d+: error.*jump", said)}
                self.assertEqual(lines, set(range(4, 4 + len(jumps))), said)

    def test_other_jumps_and_a_loops_own_scope_are_fine(self):
        source = self.write(
            *(f"void f{i}(int n) {{ if (n) goto out; {{ {timed}; goto out; }} out:; }}"
              for i, timed in enumerate(TIMED)),
            'void g(int n) { for (STAT_SCOPE("loop"); n; n--) continue; }',
            "void h(int n) { for (STAT_REGION(&stats.solve); n; n--) continue; }")
        for compiler in COMPILERS:
            with self.subTest(compiler):
                run(*strict(compiler), "-Wvla", "-fsyntax-only", source)


if __name__ == "__main__":
    unittest.main()
