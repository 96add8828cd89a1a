"""Reads traces with a real viewer's importer. The argument is the fixture program."""

import json
import os
import pathlib
import random
import subprocess
import sys
import tempfile
import time
import unittest

import perfetto

FIXTURE = sys.argv.pop(1)
ODD_NAMES = [
    'q"uote', "back\\slash", "new\nline\r\t", "\x1b[31m", "</script><!--", "\u202eevil\u2028",
    "naïve 日本 😀", "a" + "😀" * 30, "\x02" * 2000,
]


def traces(*arguments, **environment):
    output = subprocess.check_output(
        [FIXTURE, *(argument.encode() for argument in arguments)],
        env={**os.environ, "LC_ALL": "C", **environment})
    return output.decode().split("\0")[:-1]


def rows(items, *keys):
    return [tuple(item[key] for key in keys) for item in items]


class Viewer(unittest.TestCase):
    @classmethod
    def setUpClass(cls):
        cls.viewer = cls.enterClassContext(perfetto.viewer())

    def read(self, text):
        json.loads(text, parse_constant=self.fail)
        model = self.viewer.read(text)
        self.assertEqual(model["warnings"], [])
        return model

    def test_the_importer_can_warn(self):
        end = {"ph": "s", "cat": "c", "name": "n", "id": 1, "pid": 1, "tid": 1, "ts": 0}
        self.assertTrue(self.viewer.read(json.dumps({"traceEvents": [end]}))["warnings"])

    def check_every_type(self, text):
        model = self.read(text)
        pid = json.loads(text)["traceEvents"][0]["pid"]
        self.assertEqual(model["marks"], [])
        self.assertCountEqual(
            rows(model["slices"], "thread", "name", "start", "duration", "parent"), [
                ("producer", "outer", 0, 3000, None),
                ("producer", "produce", 0, 2007, "outer"),
                ("producer", "mark", 1001, 0, "produce"),
                ("consumer", "idle", 4000, 1000, None),
                ("consumer", "consume", 5000, 2003, None),
                ("gpu", "kernel", 1000, 3000, None)])
        self.assertCountEqual(
            rows(model["async"], "name", "start", "duration", "pid"),
            [("request", 0, 8000, pid), ("copy", 3000, 3000, pid)])
        self.assertEqual(
            rows(model["flows"], "name", "from", "to"),
            [("packet", "produce", "consume"), ("packet", "produce", None)])
        self.assertEqual(model["counters"], {"depth": [1.5, 0.25, -3]})

    def test_every_type_of_event(self):
        self.check_every_type(*traces("types"))

    def test_a_german_locale(self):
        with tempfile.TemporaryDirectory() as directory:
            subprocess.run(
                ["localedef", "-i", "de_DE", "-f", "ISO-8859-1", f"{directory}/de_DE"], check=True)
            self.check_every_type(*traces("types", LOCPATH=directory, LC_ALL="de_DE"))

    def test_two_processes_keep_their_ids_apart(self):
        events = [event for _ in range(2) for event in json.loads(*traces("types"))["traceEvents"]]
        model = self.read(json.dumps({"traceEvents": events}))
        self.assertEqual(len(set(rows(model["async"], "pid", "name", "duration"))), 4)
        self.assertEqual(len(model["flows"]), 4)

    def test_no_length_loses_a_nanosecond(self):
        expected, start = [], 0
        for length in range(1001, 1017):
            expected += [("outer", start, length, None), ("inner", start + length - 1, 1, "outer")]
            start += length
        slices = self.read(*traces("lengths"))["slices"]
        self.assertEqual(rows(slices, "name", "start", "duration", "parent"), expected)

    def test_an_empty_capture(self):
        self.assertEqual(self.read(*traces("names"))["slices"], [])

    def test_awkward_names(self):
        model = self.read(*traces("names", *ODD_NAMES))
        for kind in "async", "flows":
            self.assertCountEqual([item["name"] for item in model[kind]], ODD_NAMES)
        self.assertCountEqual(model["counters"], ODD_NAMES)
        self.assertEqual(model["slices"][0]["thread"], ODD_NAMES[-1])
        self.assertEqual(
            [item["args"] for item in model["slices"] if item["name"] == "text"],
            [{name: name.encode()[:96].decode(errors="ignore")} for name in ODD_NAMES])

    def test_arguments_and_open_scopes(self):
        model = self.read(*traces("arguments"))
        numbers = {"least": -2**63, "real": -0.25}
        self.assertEqual(rows(model["slices"], "name", "start", "duration", "parent", "args"), [
            ("hung", 0, 5000, None, {"file": 'a "b".c', "line": 12, "unfinished": True}),
            ("done", 0, 1000, "hung", {**numbers, "nan": "NaN", "empty": "", "bytes": "a\ufffd"}),
            ("waiting", 1000, 4000, "hung", {"unfinished": True})])
        self.assertEqual(rows(model["async"], "name", "args"), [("request", numbers)])
        self.assertEqual(rows(model["flows"], "from", "to"), [("waiting", "waiting")])

    def test_sources_folds_and_fibers(self):
        model = self.read(*traces("frames"))
        lines = pathlib.Path(__file__).with_name("fixture.c").read_text().splitlines()
        for item in model["slices"]:
            item["args"] = dict(item["args"])  # equal ones are shared
            self.assertEqual(os.path.basename(item["args"].pop("file")), "fixture.c")
            self.assertRegex(lines[item["args"].pop("line") - 1], f'STAT_SCOPE.*"{item["name"]}"')
        self.assertEqual(rows(model["slices"], "name", "start", "duration", "parent", "args"), [
            ("scheduler", 0, 6000, None, {}),
            ("eval", 0, 2000, "scheduler", {"levels": 2}),
            ("eval", 1000, 1000, "eval", {"levels": 1}),
            ("eval", 2000, 2000, "scheduler", {"levels": 2}),
            ("eval", 3000, 1000, "eval", {"levels": 1})])
        self.assertEqual(rows(model["async"], "name", "start", "duration", "args"), [
            ("request", 0, 5000, {"fiber": 0}),
            ("request", 2000, 4000, {"fiber": 1, "unfinished": True})])

    def test_overwritten_and_cut_anywhere(self):
        flows = losses = 0
        for text in traces("cuts"):
            model, trace = self.read(text), json.loads(text)
            self.assertEqual(
                len(model["flows"]), sum(event["ph"] == "f" for event in trace["traceEvents"]))
            lost = trace["otherData"]["lost_events"]
            self.assertEqual(
                [mark["args"] for mark in model["marks"]], [{"lost_events": lost}] if lost else [])
            flows, losses = flows + len(model["flows"]), losses + lost
        self.assertGreater(flows, 300)
        self.assertGreater(losses, 0)

    def kill_while_logging(self, directory, delay):
        """Waits for a write, so that the kill falls among later ones."""
        first = directory / "log.0.json"
        first.unlink(missing_ok=True)
        environment = {
            "STATREG_TRACE_LOG": directory / "log", "STATREG_TRACE_WRITES_PER_FILE": "3",
            "STATREG_TRACE_FILES": "2", "STATREG_TRACE_RING_EVENTS": "256"}
        with subprocess.Popen([FIXTURE, "log"], env=environment) as program:
            while not first.exists() and program.poll() is None:
                time.sleep(0.001)
            time.sleep(delay)
            program.kill()
        self.assertEqual(program.returncode, -9)

    def test_each_file_of_a_killed_log_opens_alone(self):
        directory = pathlib.Path(self.enterContext(tempfile.TemporaryDirectory()))
        for kill in range(100):
            self.kill_while_logging(directory, random.uniform(0, 0.01))
            self.assertLessEqual(
                set(os.listdir(directory)), {"log.0.json", "log.1.json", "log.tmp", "log.lock"})
            for path in directory.glob("*.json"):
                text = path.read_text()
                self.assertIn(len(json.loads(text)["traceEvents"]), range(200, 3 * 2 * 256))
                if kill % 50 == 0:
                    self.assertTrue(self.read(text)["flows"])


if __name__ == "__main__":
    unittest.main()
