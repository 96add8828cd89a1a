"""What all commands share: help, mistakes, inputs and outputs."""

import os
import re
import unittest
from pathlib import Path

from command import CommandTest, rows

ESCAPE = "\033]0;title\a\n"
ESCAPED = r"\u001b]0;title\u0007\n"


class Frame(CommandTest):
    def test_version(self):
        self.assertRegex(self.output("--version"), r"\Astatreg \d+\.\d+\.\d+\n\Z")

    def test_every_command_has_help_that_fits_a_terminal(self):
        overview = self.output("--help")
        commands = re.findall(r"^  (\w+) ", overview, re.M)
        self.assertLessEqual({"show", "diff", "merge", "serve"}, set(commands))
        for command in commands:
            text = self.output(command, "--help")
            self.assertTrue(text.startswith(f"Usage: statreg {command} "), text)
            self.assertLess(max(map(len, (text + overview).splitlines())), 80)

    def test_a_mistake_is_named(self):
        for arguments, message in {
            "": "a command is missing",
            "shwo": "there is no command 'shwo'",
            "--verbose": "the option '--verbose' is unknown",
            "show": "a file is missing",
            "show a b": "'b' is one file too many",
            "show --reverse -xr a": "the option '-x' is unknown",
            "show a --format": "--format needs a value",
            "show a -k": "--key needs a value",
            "show --reverse=yes a": "--reverse takes no value",
            "show -f xml a": "--format takes one of table, json, .*, folded; not 'xml'",
            "show -s p95 a": "--sort takes one of value, .*, key; not 'p95'",
            "show -n 0 a": "--limit takes a whole number from 1 .*, not '0'",
            "show -n 3x a": "not '3x'",
            "show -f csv -s p99 a": "are for the table, not for csv",
            "diff a": "a file is missing",
            "diff - -": "standard input can be read only once",
            "diff -t 1,5 a b": "--threshold takes a number .*, not '1,5'",
            "diff -t nan a b": "not 'nan'",
            "diff -t -1 a b": "not '-1'",
            "diff -f mean, a b": "--figure takes one of .*; not ''",
            "diff --allow a b": "the option '--allow' is unknown or ambiguous",
            "merge": "a file is missing",
            "merge -g mean a": "--gauges takes one of sum, min, max, last; not 'mean'",
            "serve": "a directory is missing",
            "serve -p 65536 .": "--port takes a whole number from 0 to 65535",
        }.items():
            with self.subTest(arguments):
                self.assertRegex(self.refusal(*arguments.split()),
                                 message + r".*\nTry 'statreg (\w+ )?--help'\.\n\Z")

    def test_arguments_and_file_names_stay_text(self):
        Path(ESCAPE + "cut").write_text('{"format":')
        os.mkdir(ESCAPE + "empty")
        for arguments in ([ESCAPE], ["--" + ESCAPE], ["show", "-f", ESCAPE], ["show", ESCAPE],
                          ["show", ESCAPE + "cut"], ["show", ESCAPE + "empty"], ["serve", ESCAPE]):
            message = self.refusal(*arguments)
            self.assertIn(ESCAPED, message)
            self.assertNotIn("\033", message)
        self.assertIn(r"'-\u001b'", self.refusal("show", "-\033"))
        self.assertIn(r"a\ufffd", self.refusal("show", b"a\xff"))

    def test_a_bad_file_is_named(self):
        whole = Path(self.record("whole", "counter a 1")).read_text()
        for name, text in {"empty": "", "cut": whole[:-9], "foreign": "a,b\n1,2\n"}.items():
            Path(name).write_text(text)
        for name in "empty", "cut", "foreign", "missing":
            for command in ["show"], ["diff", "whole"], ["merge", "whole"]:
                self.assertIn(name, self.refusal(*command, name))
        self.assertIn("(standard input)", self.refusal("show", "-", input="[]"))

    def test_a_dash_is_standard_input(self):
        text = Path(self.record("a", "counter hits 3")).read_text()
        self.assertEqual(rows(self.output("show", "-", input=text)), ["key value", "hits 3"])
        self.assertEqual(self.output("diff", "a", "-", input=text), "")
        self.assertEqual(self.output("merge", "-", input=text), text)

    def test_a_log_is_its_total_and_a_cut_line_costs_only_itself(self):
        log = Path(self.record("log", "counter hits 1", "interval", "counter hits 20", "interval",
                               "counter hits 300", last="interval"))
        self.assertEqual(rows(self.output("show", log))[1], "hits 321")
        log.write_text(log.read_text()[:-9])
        done = self.statreg("show", log)
        self.assertEqual(rows(done.stdout)[1], "hits 21")
        self.assertRegex(done.stderr, r"\Astatreg: warning: log:3:.*\n\Z")

    def test_a_log_that_a_crash_has_cut_gives_every_whole_snapshot(self):
        line = Path(self.record("one", "counter hits 1", last="interval")).read_text()
        self.record("two", "counter hits 2")
        for seam in "", "\n":
            Path("log").write_text(line + line[:-9] + seam + line)
            for command, text in ((["show"], "hits 2"), (["merge"], '"value":2'),
                                  (["diff", "two"], ""), (["report"], '"value":2')):
                done = self.statreg(*command, "log")
                self.assertIn(text, " ".join(done.stdout.split()))
                self.assertRegex(done.stderr, r"\Astatreg: warning: log:2:.*\n\Z")

    def test_lost_output_is_trouble(self):
        self.record("few", "counter a 1")
        self.record("many", *(f"counter key{i} 1" for i in range(2000)))
        self.record("other", "counter a 2")
        for arguments in ("--help", "--version", "show --help", "show few", "show many",
                          "show -r many", "merge few", "diff few other", "diff few many",
                          "serve -p 0 ."):
            with self.subTest(arguments):
                with open("/dev/full", "w") as full:
                    self.assertEqual(self.refusal(*arguments.split(), stdout=full),
                                     "statreg: cannot write the output: No space left on device\n")
                reader, writer = os.pipe()
                os.close(reader)
                with open(writer) as closed:
                    done = self.statreg(*arguments.split(), stdout=closed, status=2)
                self.assertEqual(done.stderr, "")


if __name__ == "__main__":
    unittest.main()
