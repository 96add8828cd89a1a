"""A second build as a contender. The benchmark stands in, since git history may be absent."""

import json
import os
import subprocess
import tempfile
import unittest
from pathlib import Path

BENCH = os.environ["STATREG_BENCH"]


def run(release, *rows):
    command = [BENCH, "--json", "--threads=1", "--rounds=2", "--time=1", f"--release={release}"]
    return subprocess.run(command + [f"--rows={row}" for row in rows], text=True,
                          capture_output=True)


class Release(unittest.TestCase):
    def test_each_line_has_a_twin_and_goals_compare_them(self):
        rows = json.loads(run(BENCH, "avg/hot", "publish/first").stdout)["rows"]
        self.assertEqual(len(rows), 2)
        for row in rows:
            ours, theirs = ([line for line in row["lines"] if line["contender"] == name]
                            for name in ("statreg", "release"))
            self.assertEqual([(line["variant"], line["totals"]) for line in theirs],
                             [(line["variant"], "exact") for line in ours
                              if line["variant"] != "file"])

        ours, theirs = [line for line in rows[0]["lines"] if not line["variant"]][:2]
        goal, = theirs["goals"]
        self.assertEqual((goal["over"], goal["under"]), ("release", "statreg"))
        self.assertAlmostEqual(goal["ratio"] * ours["median"] / theirs["median"], 1, 3)

    def test_what_an_older_build_lacks_has_no_twin(self):
        with tempfile.TemporaryDirectory() as directory:
            older = Path(directory, "older")
            # It hears of a row that it does not have.
            older.write_text('#!/bin/bash\nexec "$STATREG_BENCH" "${@/#exemplar/absent}"\n')
            older.chmod(0o755)
            result = run(older, "exemplar", "avg/hot")
        self.assertEqual(result.stderr, "")
        twinned = {row["row"]: any(line["contender"] == "release" for line in row["lines"])
                   for row in json.loads(result.stdout)["rows"]}
        self.assertEqual(twinned, {"exemplar": False, "avg/hot": True})

    def test_another_program_is_refused(self):
        for program, cause in [("/absent", "cannot run /absent"), ("true", "is not a build")]:
            result = run(program, "avg/hot")
            self.assertEqual(result.returncode, 2)
            self.assertIn(cause, result.stderr)


if __name__ == "__main__":
    unittest.main()
