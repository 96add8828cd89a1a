import pty
import unittest

from command import CommandTest, rows


class Diff(CommandTest):
    def runs(self, before, after):
        self.record("a", *before.split(";"))
        self.record("b", *after.split(";"))

    def changes(self, *options):
        """The rows, whose marks must agree with the exit status and the last line."""
        brief = self.statreg("diff", "-q", *options, "a", "b", status=None)
        found = rows(self.output("diff", *options, "a", "b", status=brief.returncode))
        failing = [row for row in found if row.startswith("!")]
        self.assertEqual(brief.returncode, int(bool(failing)))
        self.assertEqual(rows(brief.stdout)[1:-1], failing)
        if found:
            self.assertRegex(found[-1], f"^{len(found) - 2} changes?, {len(failing)} failing$")
        return found[1:-1]

    def failing(self, *options):
        return [row.split()[1] for row in self.changes(*options) if row.startswith("!")]

    def test_a_real_total_keeps_its_digits(self):
        before = self.record("before", "real_counter a 1234567.000001", "real_counter b -0.05",
                             "real_counter c decimals=2 0.5")
        after = self.record("after", "real_counter a 1234567.000002", "real_counter b 20",
                            "real_counter c 0.5")
        table = self.output("diff", before, after, status=1).splitlines()
        self.assertEqual([row.split()[1:5] for row in table[1:-1]], [
            ["a", "value", "1234567.000001", "1234567.000002"], ["b", "value", "-0.05", "20"]])

    def test_equal_runs_print_nothing(self):
        same = "counter a 1;histogram h;real_gauge g nan;real_gauge i inf;timer t 5"
        self.runs(same, same)
        self.assertEqual(self.output("diff", "--figure=all", "a", "b"), "")

    def test_the_layout(self):
        self.runs("counter hits 1000;avg wait unit=ns 1200000;gauge 旧 1",
                  "counter hits 1020;avg wait unit=ns 1500000;gauge new\033 1")
        self.assertEqual(self.output("diff", "-t5%", "--allow-added", "a", "b", status=1), (
            "  key        figure  before   after   change\n"
            "  hits       value     1000    1020    +2.0%\n"
            "  new\\u001b  kind         -   gauge    added\n"
            "! wait       mean    1.2 ms  1.5 ms   +25.0%\n"
            "! 旧         kind     gauge       -  removed\n"
            "4 changes, 2 failing\n"))

    def test_each_kind_has_its_telling_figures(self):
        kinds = "counter gauge real_gauge avg stddev histogram region timer".split()
        self.runs(*(";".join(f"{kind} {kind} {samples}" for kind in kinds)
                    for samples in ("10", "30 30")))
        self.assertEqual(self.changes("-k", "!timer"), [
            "! avg count 1 2 +100.0%", "! avg mean 10 30 +200.0%",
            "! counter value 10 60 +500.0%", "! gauge value 10 30 +200.0%",
            "! histogram count 1 2 +100.0%", "! histogram mean 10 30 +200.0%",
            "! histogram p50 10 30 +200.0%", "! histogram p99 10 30 +200.0%",
            "! real_gauge value 10 30 +200.0%",
            "! region count 1 2 +100.0%", "! region mean 10 ns 30 ns +200.0%",
            "! region work 10 60 +500.0%",
            "! stddev count 1 2 +100.0%", "! stddev mean 10 30 +200.0%",
            "! timer/timer count 1 2 +100.0%", "! timer/timer sum 10 ns 60 ns +500.0%"])

    def test_other_figures_can_be_chosen(self):
        self.runs("stddev s 10 20 30;counter c 1", "stddev s 0 20 40;counter c 2")
        self.assertEqual(self.changes("-k", "s"), [])
        self.assertEqual(self.changes("-f", "max,mean", "-f", "stddev"),
                         ["! s stddev 10 20 +100.0%", "! s max 30 40 +33.3%"])
        self.assertEqual(self.failing("-f", "all"), ["c", "s", "s", "s"])

    def test_figures_come_in_the_order_of_the_table(self):
        self.runs("histogram h 10", "histogram h 20 30")
        self.assertEqual([row.split()[2] for row in self.changes("-f", "all")],
                         "count sum mean min p50 p90 p99 p999 max".split())

    def test_an_unknown_extreme_is_no_number(self):
        self.runs("stddev s 1 2 7;real_gauge r range 9 1", "stddev s 1 2 7;real_gauge r range 9 1")
        self.forget_max("b")
        self.assertEqual(self.changes("-f", "min,max"),
                         ["! r max 9 - undefined", "! s max 7 - undefined"])
        self.forget_max("a")
        self.assertEqual(self.changes("-f", "all"), [])

    def test_a_unit_that_one_side_leaves_unsaid_is_no_change(self):
        self.runs("avg u 1", "avg u unit=ms 1")
        self.assertEqual(self.changes(), [])

    def test_a_change_of_exactly_the_threshold_passes(self):
        self.runs("counter a 1000;counter b 1000;gauge c -1000",
                  "counter a 1007;counter b 1008;gauge c -1008")
        self.assertEqual(self.failing("-t", "0.7"), ["b", "c"])
        self.assertEqual(self.failing("-t", "0.8"), [])
        self.assertEqual(self.failing("--tolerance", "7"), ["b", "c"])

    def test_the_least_change_to_the_largest_total_is_seen(self):
        self.runs(f"counter a {2**63 - 2}", f"counter a {2**63 - 1}")
        self.assertEqual(self.changes(), [f"! a value {2**63 - 2} {2**63 - 1} +1.1e-17%"])

    def test_numbers_are_rounded_as_printf_does(self):
        self.runs("counter a 16;counter b 16;real_gauge z -0",
                  "counter a 17;counter b 13;real_gauge z 1")
        self.assertEqual(self.changes(), [
            "! a value 16 17 +6.2%", "! b value 16 13 -18.8%", "! z value -0 1 from 0"])

    def test_self_time_tells_which_timer_grew(self):
        self.runs("timer step 1000;timer step/solve 6000", "timer step 1000;timer step/solve 9000")
        self.assertEqual(self.changes("-f", "self"), ["! timer/step/solve self 6 us 9 us +50.0%"])
        self.assertEqual(self.failing("-f", "self,sum", "-k", "timer/step"), ["timer/step"])
        self.assertNotIn("self", "".join(self.changes("-f", "all")))
        self.runs("counter n 1", "counter n 1")
        self.assertIn("has the figure self", self.refusal("diff", "-f", "self", "a", "b"))

    def test_by_name_a_timer_is_followed_to_another_caller(self):
        self.runs("counter n 1;timer load/parse 1000;timer step/parse 2000;timer step/x 10",
                  "counter n 2;timer load/x 10;timer step/parse 1500 2500")
        self.assertEqual(self.changes("--by-name", "-k", "n", "-k", "timer/parse"), [
            "! n value 1 2 +100.0%", "! timer/parse sum 3 us 4 us +33.3%",
            "! timer/parse self 3 us 4 us +33.3%"])
        self.assertEqual(self.changes("-n", "-k", "timer/x"), [])
        self.assertEqual(self.changes("-n", "-f", "max", "-k", "*/parse"),
                         ["! timer/parse max 2 us 2.5 us +25.0%"])

    def test_by_name_recursion_counts_once(self):
        self.runs("timer f 3000", "timer f/f/f 3000")
        self.assertEqual(self.changes("-n", "-k", "timer/*"), ["! timer/f count 1 3 +200.0%"])

    def test_direction(self):
        self.runs("gauge down 10;gauge negative -10;gauge up 10",
                  "gauge down 5;gauge negative -5;gauge up 15")
        self.assertEqual(self.failing("-d", "up"), ["negative", "up"])
        self.assertEqual(self.failing("-d", "down"), ["down"])
        self.assertEqual(self.failing("-d", "both"), ["down", "negative", "up"])

    def test_a_move_from_zero_is_past_any_threshold_but_not_any_tolerance(self):
        self.runs("counter errors 0", "counter errors 2")
        self.assertEqual(self.changes("-t", "1e9"), ["! errors value 0 2 from 0"])
        self.assertEqual(self.failing("-T", "2"), [])
        self.assertEqual(self.failing("-d", "down"), [])

    def test_a_figure_that_becomes_undefined_always_fails(self):
        self.runs("avg a 5;real_gauge g 1;real_gauge i inf",
                  "avg a;real_gauge g nan;real_gauge i 1")
        self.assertEqual(self.changes("-f", "mean,value", "-t", "1000", "-d", "up"), [
            "! a mean 5 - undefined", "! g value 1 NaN undefined", "i value +Inf 1 from +Inf"])

    def test_keys_that_came_or_went(self):
        self.runs("counter both 1;counter went 0", "counter both 1;counter came 0")
        self.assertEqual(self.failing("-t", "50"), ["came", "went"])
        self.assertEqual(self.failing("--allow-added"), ["went"])
        self.assertEqual(self.failing("--allow-removed"), ["came"])
        self.assertEqual(self.changes("-k", "both"), [])

    def test_another_kind_or_unit_cannot_be_compared(self):
        self.runs("counter k 1;avg u unit=ms 1", "gauge k 1;avg u unit=ns 1")
        self.assertEqual(self.changes("-t", "50"),
                         ["! k kind counter gauge changed", "! u unit ms ns changed"])

    def test_details_are_matched_by_name(self):
        self.runs("detailed e details=same,less,gone 0:5 1:4 2:1",
                  "detailed e details=new,less,same 0:3 1:2 2:5")
        self.assertEqual(self.changes(), [
            "! e/gone value 1 0 -100.0%", "! e/less value 4 2 -50.0%", "! e/new value 0 3 from 0"])

    def test_a_check_that_could_never_fail_is_refused(self):
        self.runs("counter hits 1", "counter hits 2")
        for options, message in {"-k hits -k hist": "no key in either file matches 'hist'",
                                 "-k !*": "no key to compare",
                                 "-f value,p99": "has the figure p99"}.items():
            self.assertIn(message, self.refusal("diff", *options.split(), "a", "b"))

    def test_colour_is_only_for_a_terminal_that_wants_it(self):
        def on_terminal(**variables):
            ours, theirs = pty.openpty()
            with open(ours, "rb", 0) as screen, open(theirs) as terminal:
                self.statreg("diff", "a", "b", status=1, stdout=terminal, env=variables)
                return b"".join(screen.readline() for _ in range(3))

        self.runs("counter hits 1", "counter hits 2")
        self.assertRegex(on_terminal(TERM="xterm"), b"\n\033\\[31m! hits .*%\033\\[m\r\n")
        self.assertNotIn(b"\033", on_terminal(TERM="dumb"))
        self.assertNotIn(b"\033", on_terminal(TERM="xterm", NO_COLOR="1"))
        self.assertNotIn("\033", self.output("diff", "a", "b", status=1, env={"TERM": "xterm"}))


if __name__ == "__main__":
    unittest.main()
