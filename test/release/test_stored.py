"""What a release stored opens whole, and its programs still store the same."""
import csv
import io
import json
import os
import shutil
import subprocess
import unittest
from pathlib import Path

from command import ARCHIVE, DirectoryTest

STORED = Path(__file__).resolve().parent / "1.0/stored"
STORES = [os.environ["STORE_RELEASED"], os.environ["STORE_CURRENT"]]


def stored(name):
    return (STORED / name).read_text()


class Stored(DirectoryTest):
    def assert_holds(self, today, released, where="snapshot"):
        """Later versions may add members, and nothing else."""
        if isinstance(released, dict):
            for name, value in released.items():
                self.assertIn(name, today, where)
                self.assert_holds(today[name], value, f"{where}.{released.get('key', '')}.{name}")
        elif isinstance(released, list):
            self.assertEqual(len(today), len(released), where)
            for pair in zip(today, released):
                self.assert_holds(*pair, where)
        else:
            self.assertEqual(today, released, where)

    def assert_same_stats(self, today, released):
        self.assert_holds(json.loads(today)["stats"], json.loads(released)["stats"])

    def show(self, path, form="json"):
        return self.output("show", "--format", form, path)

    def copy_workers(self):
        shutil.copytree(STORED / "workers", "run", dirs_exist_ok=True)

    def test_snapshot(self):
        released = json.loads(stored("snapshot.json"))
        self.assertEqual({stat["kind"] for stat in released["stats"]},
                         {"counter", "gauge", "real_gauge", "avg", "stddev", "detailed",
                          "histogram", "timer", "region"})
        self.assert_holds(json.loads(self.show(STORED / "snapshot.json")), released)

    def test_real_figures_are_of_kinds_that_the_release_refuses(self):
        """Its loader skips members that it does not know, such as "decimals", but no kind."""
        known = {stat["kind"] for stat in json.loads(stored("snapshot.json"))["stats"]}
        kinds = "real_counter", "real_avg", "real_stddev", "real_histogram"
        name = self.record("real", *(f"{kind} {kind} 1" for kind in kinds))
        written = [stat["kind"] for stat in json.loads(self.show(name))["stats"]]
        self.assertEqual(len(set(written) - known), len(kinds))

    def test_log(self):
        self.assert_holds(json.loads(self.show(STORED / "log.jsonl")),
                          json.loads(stored("shown/log.json")))

    def test_merge(self):
        merged = self.output("merge", STORED / "snapshot.json", STORED / "log.jsonl")
        self.assert_holds(json.loads(merged), json.loads(stored("shown/merged.json")))

    def test_series_keep_their_names_and_values(self):
        for form in "prometheus", "openmetrics", "statsd", "dogstatsd", "folded":
            today = self.show(STORED / "snapshot.json", form).splitlines()
            released = stored(f"shown/snapshot.{form}").splitlines()
            self.assertEqual([line for line in today if line in released], released, form)

    def test_csv_keeps_its_columns(self):
        today = csv.reader(io.StringIO(self.show(STORED / "snapshot.json", "csv")))
        released = list(csv.reader(io.StringIO(stored("shown/snapshot.csv"))))
        self.assertEqual([row[:len(released[0])] for row in today], released)

    def test_timer_tree(self):
        self.assert_holds(json.loads(self.show(STORED / "snapshot.json", "timers-json")),
                          json.loads(stored("shown/snapshot.timers-json")))
        self.assertEqual(self.show(STORED / "shown/snapshot.timers-json", "folded"),
                         stored("shown/snapshot.folded"))

    def test_workers_before_and_after_a_fold(self):
        self.copy_workers()
        self.assert_same_stats(self.show("run"), stored("shown/workers.json"))
        server = self.serve()
        served = server.stats()
        self.assertEqual(server.stop(), "")
        for stat in json.loads(stored("shown/workers.json"))["stats"]:
            self.assert_holds(served[stat["key"]], stat)
        self.assertEqual(os.listdir("run"), [ARCHIVE])
        self.assert_same_stats(self.show("run"), stored("shown/workers.json"))

    def test_workers_whose_server_was_killed_in_a_fold(self):
        self.copy_workers()
        report = min(Path("run").glob("[0-9]*.json"))
        shutil.copy(report, report.with_suffix(".folding"))
        self.assert_same_stats(self.show("run"), stored("shown/workers.json"))
        report.unlink()
        shutil.copy(Path("run", ARCHIVE), "run/statreg-archive.draft")
        self.assert_same_stats(self.show("run"), stored("shown/workers.json"))

    def test_a_program_writes_the_same_snapshot(self):
        for store in STORES:
            self.assert_same_stats(subprocess.check_output([store, "snapshot"]),
                                   stored("snapshot.json"))

    def test_a_program_adds_the_same_lines_to_the_old_log(self):
        released = stored("log.jsonl").splitlines()
        for store in STORES:
            shutil.copyfile(STORED / "log.jsonl", "log")
            subprocess.check_call([store, "log", "log"])
            lines = Path("log").read_text().splitlines()
            self.assertEqual(len(lines), 2 * len(released))
            for pair in zip(lines, 2 * released):
                self.assert_same_stats(*pair)
            self.assertIn("root;step 3000\n", self.show("log", "folded"))

    def test_new_workers_join_the_old_archive(self):
        shutil.copy(STORED / "workers" / ARCHIVE, "run")
        for store, number in zip(STORES, "34"):
            subprocess.check_call([store, "worker", "run", number])
        self.assert_same_stats(self.show("run"), stored("shown/workers.json"))


if __name__ == "__main__":
    unittest.main()
